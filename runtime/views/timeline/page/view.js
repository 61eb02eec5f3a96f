// What the reader has chosen: the filter, the selection and the stretch of time. Every change redraws the page.

const SHORTEST_STRETCH = 2;
const LIVE_ENTRIES = 150; // how far back a live page looks until the reader zooms
const LIVE_STRETCH = 30e3;

const view = {
  filter: { ...NO_FILTER },
  entries: [], // those that pass the filter
  spans: [],
  stack: { lanes: [], height: 0 },
  unfolded: new Set(),
  entry: null, // the selected one; with a span, the event that began or ended that
  span: null,
  start: 0,
  end: 1,
  framing: "recent", // the stretch fits "all" that is shown, or its "recent" part, or was set "by hand"
  time: null, // the server's, on a live page
};
const painters = [];

function redraw() {
  for (const paint of painters) paint();
}

const hasSelection = () => Boolean(view.entry || view.span);
const endOfTime = () => Math.max(model.lastTime, view.time ?? -Infinity);

function withMargins(start, end) {
  const margin = Math.max((end - start) * 0.03, 5);
  return { start: start - margin, end: end + margin };
}

/** As far as the reader can zoom out. */
function wholeStretch() {
  const end = Number.isFinite(endOfTime()) ? endOfTime() : 0;
  return withMargins(Math.min(model.firstTime, isLive ? end - LIVE_STRETCH : end), end);
}

/** All that is shown. A live page reaches to now, and without a filter only some way back. */
function fittingStretch() {
  if (!view.entries.length) return wholeStretch();
  if (!isLive) return withMargins(earliestOf(view.entries), latestOf(view.entries));
  if (view.framing === "all" || isFiltered(view.filter)) return withMargins(earliestOf(view.entries), endOfTime());
  const start = Math.min(
    earliestOf(view.entries.slice(-LIVE_ENTRIES)),
    endOfTime() - LIVE_STRETCH,
    view.entry?.time ?? Infinity,
  );
  return withMargins(start, endOfTime());
}

function setStretch(start, length) {
  const whole = wholeStretch();
  length = clamp(length, SHORTEST_STRETCH, whole.end - whole.start);
  view.start = clamp(start, whole.start, whole.end - length);
  view.end = view.start + length;
}

function showStretch(start, length) {
  view.framing = "by hand";
  setStretch(start, length);
  redraw();
}

/** Works out anew what is shown, after the model or the filter has changed. The selection is found again by its key. */
function refresh() {
  Object.assign(view, filtered(view.filter));
  const [entry, span] = [view.entry?.key, view.span?.key];
  view.entry = entry ? entryByKey(entry) : null;
  view.span = span ? spanByKey(span) : null;
  restack();
  if (view.framing !== "by hand") Object.assign(view, fittingStretch());
}

const entryByKey = (key) => model.entries.findLast((entry) => entry.key === key) ?? null;
const spanByKey = (key) => model.spans.findLast((span) => span.key === key) ?? null;

function restack() {
  view.stack = stackedLanes(view.entries, view.spans, view.unfolded);
}

/** Moves a live page on to the server's time. A stretch that has reached to now goes on doing so. */
function advanceTo(time) {
  const passed = view.time !== null && view.end >= view.time ? time - view.time : 0;
  view.time = time;
  if (view.framing === "by hand") setStretch(view.start + passed, view.end - view.start);
  else Object.assign(view, fittingStretch());
}

/** A file opens at its last change. Any other selection stays if it still passes. */
function pick(choices) {
  view.filter = { ...view.filter, ...choices };
  refresh();
  if (!view.entries.includes(view.entry)) Object.assign(view, { entry: null, span: null });
  if (choices.file) select(view.entries.findLast((entry) => entry.isChange));
  redraw();
}

function reset() {
  Object.assign(view, { filter: { ...NO_FILTER }, entry: null, span: null, framing: "recent" });
  view.unfolded.clear();
  refresh();
  redraw();
}

function toggleUnfolded({ key }) {
  if (!view.unfolded.delete(key)) view.unfolded.add(key);
  restack();
  redraw();
}

function zoom(factor, around) {
  const length = view.end - view.start;
  const selected = view.entry?.time;
  around ??= selected >= view.start && selected <= view.end ? selected : defaultZoomCentre();
  const wanted = Math.max(length * factor, SHORTEST_STRETCH);
  showStretch(around - ((around - view.start) * wanted) / length, wanted);
}

/** A live page that reaches to now keeps doing so. */
const defaultZoomCentre = () => (isLive && view.end >= view.time ? view.time : (view.start + view.end) / 2);

function pan(share) {
  showStretch(view.start + share * (view.end - view.start), view.end - view.start);
}

function zoomToFit() {
  view.framing = "all";
  Object.assign(view, fittingStretch());
  redraw();
}

/** The selected span, or the one that the selected event belongs to: the wait, if it ends one. */
function spanInFocus() {
  const { entry, span } = view;
  if (span || entry.span) return span ?? entry.span;
  const own = model.spans.filter((each) => each.opener === entry || each.closer === entry);
  return own.find((each) => each.kind === "waiting") ?? own.at(-1);
}

function zoomToSelected() {
  if (!hasSelection()) return;
  const span = spanInFocus();
  reveal(span);
  const [start, end] = span ? visibleLimits(span) : [view.entry.time - 1000, view.entry.time + 1000];
  const length = Math.max(end - start, 20);
  showStretch((start + end) / 2 - length * 0.7, length * 1.4);
}

const visibleLimits = ({ start, end }) => [Math.max(start, model.firstTime), Math.min(end, endOfTime())];

/** Brings the entry into view, unless it is that of a span which is in view already. */
function select(entry, span = null) {
  if (!entry && !span) return;
  Object.assign(view, { entry, span });
  const [start, end] = span ? visibleLimits(span) : [entry.time, entry.time];
  const length = view.end - view.start;
  if (end < view.start || start > view.end) showStretch(start - length / 2, length);
  else redraw();
}

function selectSpan(span) {
  reveal(span);
  select(span.opener ?? span.closer, span);
}

/** Unfolds the span's lane, if the span is among those that do not fit. */
function reveal(span) {
  const folded = view.stack.lanes.find(({ hidden }) => hidden.includes(span));
  if (!folded) return;
  view.unfolded.add(folded.lane.key);
  restack();
}

function deselect() {
  Object.assign(view, { entry: null, span: null });
  redraw();
}

/** Where the selected entry is among those shown, or would be if it passed. Without one, after the last. */
function placeOfSelected() {
  const index = view.entry?.index ?? Infinity;
  let [low, high] = [0, view.entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (view.entries[middle].index < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

function step(by) {
  const place = placeOfSelected();
  const isBetweenTwo = view.entries[place] !== view.entry;
  select(view.entries[clamp(place + (isBetweenTwo && by > 0 ? by - 1 : by), 0, view.entries.length - 1)]);
}

/** The entry before or after the selected one: of the same file for a change, of the same instance for an event. */
function neighbour(by) {
  const { entry } = view;
  if (entry?.isChange) {
    const changes = changesOf(entry.path);
    return changes[changes.indexOf(entry) + by];
  }
  return entry?.edge ? entry.instance.events[entry.place + by] : undefined;
}
