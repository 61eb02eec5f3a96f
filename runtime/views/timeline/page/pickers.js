// The pickers and the search field, and the lines that say what the page holds.

let pickersFilledFor = [];

/** For each picker its choices, as pairs of a value and a label. */
function choicesOfPickers() {
  const lanes = [...model.lanes.values()];
  const plain = (names) =>
    distinct(names.filter(Boolean))
      .sort(alphabetically)
      .map((name) => [name, name]);
  const projects = [...pathLabels(distinct(model.checkouts.values()))];
  const kinds = Object.entries(SHOWN_KINDS).map(([value, { name }]) => [value, name]);
  const machines = plain([...model.machines.keys()]).map(([name]) => [MACHINE_PREFIX + name, `Events of: ${name}`]);
  return {
    partner: [["", "All partners"], ...plain(lanes.map((lane) => lane.partner))],
    file: [["", "All files"], ...model.files.map((path) => [path, labelOf(path)])],
    project: [["", "All projects"], ...projects.sort((one, other) => alphabetically(one[1], other[1]))],
    pc: [["", "All PCs"], ...plain([...model.pcLabels.keys()])],
    show: [["", "Everything"], ...kinds, ...machines],
  };
}

function paintPickers() {
  if (pickersFilledFor[0] === view.entries && pickersFilledFor[1] === view.filter) return;
  pickersFilledFor = [view.entries, view.filter];
  for (const [name, choices] of Object.entries(choicesOfPickers())) {
    const [picker, chosen] = [byId(name), view.filter[name]];
    if (!choices.some(([value]) => value === chosen)) choices.push([chosen, `${chosen} (not on this page)`]);
    // Options are only ever added, and an open picker must not lose its place for nothing.
    if (picker.length !== choices.length || picker.options[picker.length - 1].value !== choices.at(-1)[0]) {
      picker.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
    }
    if (picker.value !== chosen) picker.value = chosen;
    picker.classList.toggle("chosen", Boolean(chosen));
  }
  if (byId("search").value !== view.filter.search) byId("search").value = view.filter.search;
}

function summaryParts() {
  const { events, changes, mail, entries, firstTime, lastTime, source } = model;
  const counts = [counted(events.length, "event")];
  if (source.pc) counts.push(counted(changes.size, "change"), counted(mail.length, "message"));
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const parts = [counts.join(", ")];
  if (entries.length) {
    parts.push(`${duration(lastTime - firstTime)} from ${localDay(firstTime)} ${localSeconds(firstTime)} (${zone})`);
  }
  if (source.filters) parts.push(`only ${source.filters}`);
  return parts.map((part) => element("span", {}, part));
}

/** What a written page says of the texts that it holds, or lacks. */
function textsNote() {
  if (isLive || !model.source.pc) return "";
  return model.source.hasTexts
    ? "This page holds diffs, command lines and the text of mail. Mind whom you give it to."
    : "This page holds paths and tasks, but no diffs, command lines or text of mail. For those: bach timeline --diffs";
}

function paintSummary() {
  fill(byId("summary"), summaryParts());
  fill(byId("texts-note"), [textsNote()]);
  fill(byId("omissions"), [distinct([...model.source.omissions, ...model.latestOmissions]).join(" ")]);
  const isEmpty = !model.entries.length;
  byId("empty").hidden = !isEmpty || isLive;
  byId("pickers").hidden = isEmpty && !isLive;
  byId("main").hidden = isEmpty && !isLive;
}

function wirePickers() {
  for (const name of Object.keys(NO_FILTER)) {
    byId(name).addEventListener(name === "search" ? "input" : "change", () => pick({ [name]: byId(name).value }));
  }
  painters.push(paintSummary, paintPickers);
}
