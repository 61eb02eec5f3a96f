// The data that page_data.py wrote, as machines, instances, events, spans and lanes. Nothing here changes later.

const ALARMING = new Set(["lost", "crashed", "failed", "failing", "refused", "dead", "exit1", "torch_lost", "unsure"]);
const ROW_LIMIT = 8;

const pageData = JSON.parse(byId("data").textContent);
const machines = new Map(pageData.machines.map((machine) => [machine.name, machine]));
const edges = pageData.edges.map(edgeOf);
const instances = pageData.instances.map((instance) => ({ ...instance, events: [] }));
const events = readEvents();
const firstTime = events.reduce((time, event) => Math.min(time, event.time), Infinity);
const lastTime = events.reduce((time, event) => Math.max(time, event.time), -Infinity);
const spans = instances.flatMap(spansOf).sort((one, other) => one.from - other.from);
const lanes = readLanes();

/** The declared edge. What another version of bach has logged is added to its machine, or makes a new one. */
function edgeOf([name, source, trigger, dest, guard]) {
  if (!machines.has(name)) machines.set(name, { name, states: [], mainPaths: [], edges: [] });
  const machine = machines.get(name);
  for (const state of [source, dest]) {
    if (machine.states.some((known) => known.name === state)) continue;
    machine.states.push({ name: state, meaning: "This version of bach does not declare this state." });
  }
  const logged = { source, trigger, dest, guard };
  let edge = machine.edges.find((known) => Object.keys(logged).every((part) => known[part] === logged[part]));
  if (!edge) machine.edges.push((edge = { ...logged, effects: [] }));
  return Object.assign(edge, { machine, alarming: ALARMING.has(dest) && dest !== source });
}

function readEvents() {
  let time = pageData.events.find((row) => row[1] !== null)?.[1] ?? 0;
  return pageData.events.map(([id, at, number, edge, ...words], index) => {
    const [sentence, grounds, facts, actor, pc] = words.map((text) => pageData.texts[text]);
    const instance = instances[number];
    time = at ?? time; // a damaged time borrows its neighbour's
    const place = instance.events.length;
    const event = { index, id, time, instance, place, edge: edges[edge], sentence, grounds, facts, actor, pc };
    instance.events.push(event);
    return event;
  });
}

/** `from` and `to` count events. A span that the window cuts has no `opener` or no `closer`. */
function spansOf(instance) {
  if (!instance.hasSpans || !Object.hasOwn(pageData.spans, instance.machine)) return [];
  const kinds = new Map(Object.entries(pageData.spans[instance.machine]));
  const found = [];
  let open = null;
  const enter = (state, opener) => {
    const [from, start] = opener ? [opener.index, opener.time] : [-1, instance.since ?? -Infinity];
    open = kinds.has(state)
      ? { instance, kind: kinds.get(state), opener, from, start, to: Infinity, end: Infinity }
      : null;
    if (open) found.push(open);
  };
  enter(instance.state, null);
  for (const event of instance.events) {
    if (open && open.kind === kinds.get(event.edge.dest)) continue;
    if (open) Object.assign(open, { closer: event, to: event.index, end: event.time });
    enter(event.edge.dest, event);
  }
  return found;
}

/** PCs, then partners. Spans that overlap get rows of their own; past the limit they share the last. */
function readLanes() {
  const named = new Map();
  for (const instance of instances) {
    const name = instance.lane ?? (instance.machine === "daemon" ? "unknown PC" : "unknown");
    const key = `${instance.ofPartner} ${name}`;
    if (!named.has(key)) named.set(key, { name, ofPartner: instance.ofPartner, spans: [], events: [], busyUntil: [] });
    instance.lane = named.get(key);
  }
  for (const event of events) event.instance.lane.events.push(event);
  for (const span of spans) {
    const { lane, row: own } = span.instance;
    lane.spans.push(span);
    if (span.kind === "online") continue;
    const free = lane.busyUntil[own] === span.from ? own : lane.busyUntil.findIndex((to) => to <= span.from);
    span.row = span.instance.row = free >= 0 ? free : Math.min(lane.busyUntil.length, ROW_LIMIT - 1);
    lane.busyUntil[span.row] = Math.max(lane.busyUntil[span.row] ?? 0, span.to);
  }
  const order = new Intl.Collator("en", { numeric: true }).compare;
  const sorted = [...named.values()].sort((one, other) => order(one.name, other.name));
  return [...sorted.filter((lane) => !lane.ofPartner), ...sorted.filter((lane) => lane.ofPartner)];
}
