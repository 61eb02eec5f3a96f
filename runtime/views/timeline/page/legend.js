// What explains the lanes: their names, which are buttons that filter by them, and the legend.

/** The filter that shows only this lane. Changes without an author have none. */
function filterOfLane({ kind, partner, pc }) {
  if (kind === "pc") return pc ? { pc } : null;
  if (kind === "nobody") return null;
  return pc ? { partner, pc } : { partner };
}

const isPicked = (choices) => Object.entries(choices).every(([name, value]) => view.filter[name] === value);

function subtitleOf({ kind, pc }) {
  if (kind === "partner") return pc;
  return kind === "pc" ? "PC" : "";
}

function laneName(lane, name, subtitle) {
  const choices = filterOfLane(lane);
  if (!choices) return element("div", {}, lane.name);
  const title = `Show only ${distinct([lane.name, lane.pc].filter(Boolean)).join(" on ")}`;
  const attributes = { title, "data-lane": lane.key, "aria-pressed": isPicked(choices) };
  return element("button", attributes, element("strong", {}, name), quiet(subtitle));
}

function showLaneNames() {
  const { lanes } = view.stack;
  const pen = Object.assign(laneCanvas.getContext("2d"), { font: `600 ${FONT}` });
  const labelsOf = (texts) => distinctLabels(distinct(texts), fitsIn(pen, plot.left - 14));
  const names = labelsOf(lanes.map(({ lane }) => lane.name));
  const subtitles = labelsOf(lanes.map(({ lane }) => subtitleOf(lane)));
  const box = byId("lane-names");
  const focused = document.activeElement.dataset.lane;
  fill(
    box,
    lanes.map(({ lane }) => laneName(lane, names.get(lane.name), subtitles.get(subtitleOf(lane)))),
  );
  box.style.gridTemplateRows = lanes.map(({ height }) => `${height}px`).join(" ");
  if (focused) [...box.children].find((name) => name.dataset.lane === focused)?.focus({ preventScroll: true });
}

/** A second click on a name shows all lanes again. */
function onLaneName(click) {
  const lane = model.lanes.get(click.target.closest("button")?.dataset.lane);
  if (!lane) return;
  const choices = filterOfLane(lane);
  pick(isPicked(choices) ? Object.fromEntries(Object.keys(choices).map((name) => [name, ""])) : choices);
}

function markIcon(mark) {
  const path = element("svg:path", { d: MARKS[mark].shape });
  return element("svg:svg", { class: `mark ${mark}`, viewBox: "-7 -7 14 14", "aria-hidden": true }, path);
}

/** Only what the lanes show. */
function showLegend() {
  const marks = new Set(view.stack.lanes.flatMap((lane) => lane.marks.map(markOf)));
  const kinds = new Set(view.spans.map((span) => span.kind));
  const shownMarks = Object.keys(MARKS).filter((mark) => marks.has(mark));
  const shownKinds = Object.keys(SPAN_KINDS).filter((kind) => kinds.has(kind));
  fill(byId("legend"), [
    ...shownMarks.map((mark) => element("li", {}, markIcon(mark), MARKS[mark].name)),
    ...shownKinds.map((kind) => element("li", { class: `swatch ${kind}` }, kind)),
  ]);
}

function wireLaneNames() {
  byId("lane-names").addEventListener("click", onLaneName);
}
