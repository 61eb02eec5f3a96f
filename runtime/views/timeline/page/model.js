// What has happened, read from the JSON of page_data.py. A written page gets one batch of it, a live one many.
//
// An *entry* is one line of the list: an event, a change, a message, or a presumed ending. It lies on a *lane*, which
// is a partner's or a PC's. An *instance* is one lock, conversation, command or the like, with its events.

const ALARMING = new Set(["lost", "crashed", "failed", "failing", "refused", "dead", "exit1", "torch_lost", "unsure"]);

const writtenData = JSON.parse(byId("data").textContent);
const isLive = writtenData === null;
let model = emptyModel();

function emptyModel() {
  return {
    source: { omissions: [], spans: {} }, // the first batch, for what it says of itself
    latestOmissions: [], // those of the last batch, if that continued another
    machines: new Map(),
    instances: new Map(),
    lanes: new Map(),
    events: [],
    changes: new Map(),
    mail: [],
    endings: [],
    unnoticed: [],
    workplaces: new Map(),
    checkouts: new Map(),
    commands: new Map(),
    diffs: new Map(),
    // These follow from the above, in `derive`.
    entries: [],
    spans: [],
    files: [],
    labels: new Map(),
    pcLabels: new Map(),
    firstTime: 0,
    lastTime: 0,
  };
}

/** Takes a batch in, and says whether it has brought anything new. */
function absorb(batch) {
  if (!batch.isContinuation) {
    const { omissions, spans, filters, pc, hasTexts, isMerged } = batch;
    model = { ...emptyModel(), source: { omissions, spans, filters, pc, hasTexts, isMerged } };
  }
  model.latestOmissions = batch.isContinuation ? batch.omissions : [];
  for (const machine of batch.machines) {
    if (!model.machines.has(machine.name)) model.machines.set(machine.name, machine);
  }
  for (const [name, text] of Object.entries(batch.commands)) model.commands.set(name, text);
  for (const [id, diff] of Object.entries(batch.diffs)) model.diffs.set(Number(id), diff);
  batch.workplaces.forEach(addWorkplace);
  addEvents(batch);
  for (const change of batch.changes) model.changes.set(change.id, changeEntry(change, batch.changedFiles));
  for (const message of batch.mail) model.mail.push(mailEntry(message));
  model.endings = model.endings.concat(batch.endings);
  const hasNewEndings = replaceUnnoticed(batch);
  const added = batch.events.length + batch.changes.length + batch.mail.length;
  const isNews = !batch.isContinuation || added > 0 || hasNewEndings;
  if (isNews) derive();
  return isNews;
}

function addWorkplace([partner, since, project, checkout]) {
  if (!model.workplaces.has(partner)) model.workplaces.set(partner, []);
  model.workplaces.get(partner).push({ since: since ?? -Infinity, project });
  model.checkouts.set(project, project).set(checkout, project);
}

/** A partner's lane, or without a partner the PC's. In merged logs one name on two PCs is two partners. */
function laneOf(partner, pc) {
  if (!partner) return laneNamed({ kind: "pc", name: pc || "unknown PC", pc });
  return laneNamed({ kind: "partner", name: partner, partner, pc: model.source.isMerged ? pc : "" });
}

function laneNamed(lane) {
  const key = `${lane.kind} ${lane.name} ${lane.pc}`;
  if (!model.lanes.has(key)) model.lanes.set(key, { ...lane, key });
  return model.lanes.get(key);
}

function instanceOf(data) {
  if (!model.instances.has(data.key)) {
    const partners = distinct([data.partner, ...(data.others ?? [])].filter(Boolean));
    const lane = laneOf(data.partner, data.pc);
    model.instances.set(data.key, { files: [], ...data, partners, lane, events: [] });
  }
  return model.instances.get(data.key);
}

/** The declared edge. What another version of bach has logged is added to its machine, or makes a new one. */
function edgeOf({ machine: name, kind, ...logged }) {
  if (!model.machines.has(name)) model.machines.set(name, { name, states: [], mainPaths: [], edges: [] });
  const machine = model.machines.get(name);
  for (const state of [logged.source, logged.dest]) {
    if (machine.states.some((known) => known.name === state)) continue;
    machine.states.push({ name: state, meaning: "This version of bach does not declare this state." });
  }
  let edge = machine.edges.find((known) => Object.keys(logged).every((part) => known[part] === logged[part]));
  if (!edge) {
    edge = { ...logged, effects: [] };
    machine.edges.push(edge);
  }
  const isAlarming = kind === "refusal" || (ALARMING.has(logged.dest) && logged.dest !== logged.source);
  return Object.assign(edge, { machine, kind, isAlarming });
}

function addEvents({ events, instances, edges, sentences, texts }) {
  const [knownInstances, knownEdges] = [instances.map(instanceOf), edges.map(edgeOf)];
  let time = model.events.at(-1)?.time ?? events.find(([, at]) => at !== null)?.[1] ?? 0;
  for (const [id, at, instanceNumber, edgeNumber, sentence, grounds, facts, pc, actor] of events) {
    const [instance, edge] = [knownInstances[instanceNumber], knownEdges[edgeNumber]];
    time = at ?? time; // a damaged time borrows its neighbour's
    const event = {
      key: model.source.isMerged ? `${id}@${texts[pc]}` : String(id),
      kind: edge.kind,
      id,
      time,
      words: sentences[sentence],
      path: instance.path,
      files: instance.files,
      partners: instance.partners,
      lane: instance.lane,
      pc: instance.partner ? texts[pc] : instance.pc,
      command: instance.command,
      isAlarming: edge.isAlarming,
      instance,
      edge,
      place: instance.events.length,
      grounds: texts[grounds],
      facts: texts[facts],
      actor: texts[actor],
      loggedOn: texts[pc],
    };
    instance.events.push(event);
    model.events.push(event);
  }
}

function changeEntry({ at, file, ...change }, changedFiles) {
  const { path, word } = changedFiles[file];
  const { partner, candidates = [], undoes } = change;
  return {
    ...change,
    key: `c${change.id}`,
    kind: undoes ? "undo" : "change",
    isChange: true,
    time: at,
    path,
    shellWord: word,
    files: [path],
    partners: partner ? [partner] : candidates,
    lane: partner ? laneOf(partner) : laneNamed({ kind: "nobody", name: "No known author", pc: "" }),
    pc: model.source.pc,
  };
}

function mailEntry({ at, ...message }) {
  const { id, sender, recipient } = message;
  return {
    ...message,
    key: `m${id}`,
    kind: "mail",
    time: at,
    words: [`${sender} sent mail to ${recipient}`],
    files: [],
    partners: [sender, recipient],
    lane: laneOf(sender),
    recipientLane: laneOf(recipient),
    pc: model.source.pc,
  };
}

/** An ending that is known already keeps its time. Says whether there is any difference. */
function replaceUnnoticed({ unnoticed, isContinuation, time }) {
  const keyOf = ({ instance, after, reason }) => `${instance} ${after} ${reason}`;
  const known = new Map(model.unnoticed.map((ending) => [keyOf(ending), ending]));
  const justSeen = (ending) => ({ ...ending, at: ending.at ?? (isContinuation ? time : null) });
  // The server looks after it has read the log, so an ending may follow an event that has yet to come.
  const lastId = isLive ? (model.events.at(-1)?.id ?? Infinity) : Infinity;
  const due = unnoticed.filter((ending) => ending.after <= lastId);
  model.unnoticed = due.map((ending) => known.get(keyOf(ending)) ?? justSeen(ending));
  return due.length !== known.size || due.some((ending) => !known.has(keyOf(ending)));
}

function derive() {
  const others = [...model.changes.values(), ...model.mail];
  const lastRecorded = latestOf(model.events.concat(others));
  linkChanges();
  model.spans = allSpans(lastRecorded);
  const endings = model.spans.filter((span) => span.endingEntry).map((span) => span.endingEntry);
  model.entries = interleaved(model.events, others.concat(endings));
  model.entries.forEach((entry, index) => (entry.index = index));
  model.firstTime = earliestOf(model.entries);
  model.lastTime = latestOf(model.entries);
  const pcs = [model.source.pc, ...Array.from(model.instances.values(), (instance) => instance.pc)];
  model.pcLabels = distinctLabels(distinct(pcs.filter(Boolean)), (name) => name.length <= PC_NAME_LENGTH);
  const files = new Set([...model.instances.values(), ...model.changes.values()].flatMap((each) => each.files));
  if (files.size !== model.files.length) {
    model.labels = pathLabels([...files]);
    model.files = [...files].sort((one, other) => alphabetically(labelOf(one), labelOf(other)));
  }
}

const earliestOf = (entries) => entries.reduce((time, entry) => Math.min(time, entry.time), Infinity);
const latestOf = (entries) => entries.reduce((time, entry) => Math.max(time, entry.time), -Infinity);

/** The events keep the log's order, also where a clock has jumped. The others go between them by their times. */
function interleaved(events, others) {
  others.sort((one, other) => one.time - other.time);
  const entries = [];
  let next = 0;
  for (const event of events) {
    while (next < others.length && others[next].time < event.time) entries.push(others[next++]);
    entries.push(event);
  }
  return entries.concat(others.slice(next));
}

/** Tells each command and undo its changes, and each change which undo has taken it back. */
function linkChanges() {
  const eventsById = new Map(model.events.map((event) => [event.id, event]));
  for (const instance of model.instances.values()) instance.changes = [];
  const changes = [...model.changes.values()];
  for (const change of changes) {
    const event = eventsById.get(change.event);
    const command = change.command && model.instances.get(`command ${change.command} `);
    change.madeBy = command ?? (event?.instance.machine === "undo" ? event.instance : null);
    change.madeBy?.changes.push(change);
    change.pc = event?.pc ?? change.pc;
    change.undoneBy = null;
  }
  for (const change of changes.reverse()) {
    if (change.undoneBy) continue; // an undo that was undone takes nothing back
    for (const id of change.undoes ?? []) if (model.changes.has(id)) model.changes.get(id).undoneBy = change;
  }
}

const labelOf = (path) => model.labels.get(path) ?? fileName(path ?? "");
const sentenceOf = (entry) => entry.words.join(labelOf(entry.path));
const changesOf = (path) => [...model.changes.values()].filter((change) => change.path === path);
const commandLineOf = ({ command }) => model.commands.get(command);

/** The innermost checkout that holds the path, if one is known. */
function checkoutOf(path) {
  for (let end = path.length; end > 0; end -= 1) {
    const isFolder = end === path.length || "/\\".includes(path[end]);
    if (isFolder && model.checkouts.has(path.slice(0, end))) return path.slice(0, end);
  }
  return null;
}

const projectOfPath = (path) => model.checkouts.get(checkoutOf(path));

/** Where the partner was working at that time, or else where it was first seen. */
function projectOfPartner(partner, time) {
  const places = model.workplaces.get(partner) ?? [];
  return (places.findLast((place) => place.since <= time) ?? places[0])?.project;
}
