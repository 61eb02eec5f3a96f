// Paints the lanes. One canvas shows the part that is scrolled into view, so its cost does not grow with their number.
// Whatever is painted is noted in `targets`, where the pointer finds it.

const MARKS = {
  change: { name: "change", colour: "change", shape: "M-4.5 -4.5h9v9h-9z" },
  undo: { name: "undo", colour: "change", shape: "M5 -6v12l-11 -6z" },
  refusal: {
    name: "refusal",
    colour: "alarm",
    shape: "M-4 -6l4 4 4 -4 2 2 -4 4 4 4 -2 2 -4 -4 -4 4 -2 -2 4 -4 -4 -4z",
  },
  mail: { name: "mail", colour: "mail", shape: "M-6 -4.5h12l-6 5zM-6 -2.5l6 5 6 -5v7h-12z" },
  trouble: { name: "trouble", colour: "alarm", shape: "M0 -6l5 6 -5 6 -5 -6z" },
  ending: { name: "presumed end", colour: "alarm", shape: "M0 -7l6 7 -6 7 -6 -7zM0 -4l-3.4 4 3.4 4 3.4 -4z" },
};
const MARK_ROOM = 10;
const DOT_RADIUS = 2.5;
const MORE_WIDTH = 72;
const LEAST_LABEL_WIDTH = 34;
const LEAST_CUT_LABEL = 10; // letters; fewer say nothing

const laneBox = byId("lanes");
const laneCanvas = byId("lanes-canvas");
const markPaths = new Map(Object.entries(MARKS).map(([name, { shape }]) => [name, new Path2D(shape)]));
let targets = [];
let stackShown = null;
let selectionFollowed = null;

const isInView = (start, end = start) => end >= view.start && start <= view.end;
const stackedLaneOf = (lane) => view.stack.lanes.find((each) => each.lane === lane);

/** Where a span begins and ends on the canvas. On a live page, one that is open reaches to now. */
function extentOf({ start, end }) {
  const left = Math.max(xOf(start), plot.left);
  const right = Math.min(xOf(Math.min(end, view.time ?? Infinity)), plot.left + plot.width);
  return { left, right: Math.max(right - 1, left + 2) };
}

/** Paints spans into one row, and returns those that it has painted. Of many on one pixel it paints only one. */
function paintRow({ pen, use }, spans, top, height) {
  const painted = [];
  for (const span of spans) {
    if (!isInView(span.start, span.end)) continue;
    const { left, right } = extentOf(span);
    const last = painted.at(-1);
    if (last?.span.kind === span.kind && right - last.right < 1 && span !== view.span) continue;
    use(span.kind);
    pen.globalAlpha = isPresumed(span) ? 0.55 : 1;
    pen.fillRect(left, top, right - left, height);
    pen.globalAlpha = 1;
    if (span === view.span) outline({ pen, use }, "accent", [], left, top, right - left, height);
    else if (isPresumed(span) && height > 2) outline({ pen, use }, "quiet", [3, 3], left, top, right - left, height);
    painted.push({ left, right, top, bottom: top + height, span });
  }
  targets.push(...painted);
  return painted;
}

function outline({ pen, use }, colour, dashes, left, top, width, height) {
  use(colour);
  pen.setLineDash(dashes);
  pen.lineWidth = dashes.length ? 1 : 2;
  pen.strokeRect(left + 0.5, top + 0.5, width - 1, height - 1);
  pen.setLineDash([]);
}

/** The longest wording that fits, or else the shortest with a cut. */
function barLabel(span, fits) {
  const { kind, instance } = span;
  const command = commandLineOf(instance);
  let wordings = [SPAN_KINDS[kind].does, kind];
  if (command) wordings = [`$ ${startOf(command.split("\n", 1)[0])}`];
  else if (instance.machine === "lock") {
    const file = labelOf(instance.path);
    wordings = [`${kind === "lost" ? "has lost" : SPAN_KINDS[kind].does} ${file}`, file];
  }
  if (isPresumed(span)) wordings.unshift(`${wordings[0]} (end presumed)`);
  const label = wordings.find(fits) ?? cutInTheMiddle(wordings.at(-1), fits);
  return wordings.includes(label) || label.length >= LEAST_CUT_LABEL ? label : "";
}

function paintBars(tools, { rows, barsTop }, visible) {
  const { pen, use } = tools;
  rows.forEach((row, number) => {
    const top = barsTop + number * rowHeight();
    if (top + rowHeight() < visible.top || top > visible.bottom) return;
    for (const { left, right, span } of paintRow(tools, row, top, rowHeight() - 2)) {
      if (right - left < LEAST_LABEL_WIDTH) continue;
      use("on-span");
      pen.fillText(barLabel(span, fitsIn(pen, right - left - 8)), left + 4, top + rowHeight() / 2 - 1);
    }
  });
}

/** The bars that have no row, gathered into boxes that are wide enough to say how many they hold. */
function gathered(hidden) {
  const boxes = [];
  for (const span of hidden.filter(({ start, end }) => isInView(start, end))) {
    const extent = extentOf(span);
    const left = Math.min(extent.left, plot.left + plot.width - MORE_WIDTH);
    const last = boxes.at(-1);
    if (last && left <= last.right)
      Object.assign(last, { right: Math.max(last.right, extent.right), count: last.count + 1 });
    else boxes.push({ left, right: Math.max(extent.right, left + MORE_WIDTH), count: 1 });
  }
  return boxes;
}

function paintMore({ pen, use }, { lane, hidden, isUnfolded, moreTop: top }) {
  const boxes = gathered(hidden).map((box) => ({ ...box, text: `+${box.count} more` }));
  if (isUnfolded && !boxes.length)
    boxes.push({ left: plot.left, right: plot.left + 2 * MORE_WIDTH, text: "show fewer" });
  for (const { left, right, text } of boxes) {
    use("chosen");
    pen.fillRect(left, top, right - left, rowHeight() - 2);
    use("text");
    pen.fillText(text, left + 4, top + rowHeight() / 2 - 1);
    targets.push({ left, right, top, bottom: top + rowHeight(), folded: lane, text });
  }
}

function paintTicks({ pen, use }, { ticks, ticksTop: top }) {
  let last = null;
  use("arrow");
  for (const entry of ticks) {
    const x = Math.round(xOf(entry.time));
    if (x === last || !isInView(entry.time)) continue;
    last = x;
    pen.fillRect(x - 0.5, top, 1.5, TICKS_HEIGHT - 3);
    targets.push({ left: x, right: x, top, bottom: top + TICKS_HEIGHT, entry });
  }
}

function captionOf({ isChange, path, recipient }) {
  if (recipient) return `to ${recipient}`;
  return isChange && path !== view.filter.file ? labelOf(path) : "";
}

/** A dot where each message's line ends. Returns their places as `paintMarks` does, with nothing to write. */
function paintMailReceived({ pen, use }, { mailReceived, marksTop: top }) {
  const painted = [];
  use("mail");
  for (const entry of mailReceived) {
    const x = Math.round(xOf(entry.time));
    if (!isInView(entry.time) || x === painted.at(-1)?.x) continue;
    pen.beginPath();
    pen.arc(x, top + rowHeight() / 2 - 1, DOT_RADIUS, 0, 2 * Math.PI);
    pen.fill();
    targets.push({ left: x - DOT_RADIUS, right: x + DOT_RADIUS, top, bottom: top + rowHeight(), entry });
    painted.push({ x, text: "" });
  }
  return painted;
}

/** Returns where it has painted one, and what could be written after each. Alarms lie on top of other marks. */
function paintMarks({ pen, use }, { marks, marksTop: top }) {
  const [painted, lastX] = [[], {}];
  const isAlarm = (entry) => MARKS[markOf(entry)].colour === "alarm";
  for (const entry of marks.filter((each) => !isAlarm(each)).concat(marks.filter(isAlarm))) {
    const [x, mark] = [Math.round(xOf(entry.time)), markOf(entry)];
    if (!isInView(entry.time) || Math.abs(x - lastX[mark]) < 2) continue;
    const isCrowded = Math.abs(x - lastX[mark]) < MARK_ROOM; // a rim would wash out its neighbour
    lastX[mark] = x;
    pen.save();
    pen.translate(x, top + rowHeight() / 2 - 1);
    use("panel");
    pen.lineWidth = 2;
    if (!isCrowded) pen.stroke(markPaths.get(mark));
    use(MARKS[mark].colour);
    pen.fill(markPaths.get(mark));
    pen.restore();
    targets.push({ left: x - 5, right: x + 5, top, bottom: top + rowHeight(), entry });
    painted.push({ x, text: captionOf(entry), indent: MARK_ROOM, limit: Infinity, colour: "text" });
  }
  return painted;
}

/** The activity with the marks on it. Each gets a caption if there is room before the next. */
function paintActivityAndMarks(tools, lane) {
  const { pen, use, width } = tools;
  const activity = paintRow(tools, lane.activity, lane.marksTop, rowHeight() - 2);
  const starts = activity.map(({ left, right, span }) => ({ x: left, text: span.kind, indent: 4, limit: right }));
  const captions = [...starts, ...paintMailReceived(tools, lane), ...paintMarks(tools, lane)];
  captions.sort((one, other) => one.x - other.x);
  captions.forEach(({ x, text, indent, limit, colour = "quiet" }, number) => {
    const room = Math.min(limit, (captions[number + 1]?.x ?? width) - MARK_ROOM) - x - indent;
    const isBesideMark = indent < MARK_ROOM && x - captions[number - 1]?.x < MARK_ROOM;
    if (!text || room < 12 || isBesideMark || !fitsIn(pen, room)(text)) return;
    use(colour);
    pen.fillText(text, x + indent, lane.marksTop + rowHeight() / 2 - 1);
  });
}

/** A line from each message to its recipient's lane. */
function paintMailLines({ pen, use }) {
  const middles = new Map(view.stack.lanes.map(({ lane, marksTop }) => [lane, marksTop + rowHeight() / 2 - 1]));
  use("mail");
  pen.globalAlpha = 0.45;
  for (const { marks } of view.stack.lanes) {
    let last = null;
    for (const { time, lane, recipientLane } of marks) {
      const x = Math.round(xOf(time));
      if (!recipientLane || !isInView(time) || x === last) continue;
      last = x;
      const [from, to] = [middles.get(lane), middles.get(recipientLane)];
      pen.fillRect(x - 0.5, from, 1, to - from);
    }
  }
  pen.globalAlpha = 1;
}

/** A line through all lanes at the selected entry, and a ring around its mark or tick. */
function paintSelection({ pen, use, height }, top) {
  const { entry, span } = view;
  if (!entry || span || !isInView(entry.time)) return;
  const [x, lane] = [Math.round(xOf(entry.time)), stackedLaneOf(entry.lane)];
  use("accent");
  pen.fillRect(x - 0.5, top, 1.5, height);
  if (!lane) return;
  pen.lineWidth = 2;
  pen.beginPath();
  if (markOf(entry)) pen.arc(x, lane.marksTop + rowHeight() / 2 - 1, 9, 0, 2 * Math.PI);
  else pen.arc(x, lane.ticksTop + 3, 4, 0, 2 * Math.PI);
  pen.stroke();
}

/** Scrolls to the lane of a new selection, unless part of it is in sight. */
function followSelection() {
  const key = view.span?.key ?? view.entry?.key;
  if (key === selectionFollowed) return;
  selectionFollowed = key;
  const lane = stackedLaneOf(view.span?.instance.lane ?? view.entry?.lane);
  if (!lane) return;
  const [top, bottom] = [laneBox.scrollTop, laneBox.scrollTop + laneBox.clientHeight];
  if (lane.top + lane.height <= top + rowHeight()) laneBox.scrollTop = lane.top;
  if (lane.top >= bottom - rowHeight()) laneBox.scrollTop = Math.min(lane.top, lane.top + lane.height - bottom + top);
}

function paintLanes() {
  plot.left = byId("lane-names").offsetWidth;
  if (stackShown !== view.stack) {
    stackShown = view.stack;
    byId("lanes-height").style.height = `${view.stack.height}px`;
    showLaneNames();
    showLegend();
  }
  laneCanvas.style.height = `${Math.min(laneBox.clientHeight, view.stack.height)}px`;
  plot.width = Math.max(1, laneBox.clientWidth - plot.left);
  followSelection();
  const [tools, ticks] = [penFor(laneCanvas), axisTicks()];
  const { pen, use, width, height } = tools;
  const visible = { top: laneBox.scrollTop, bottom: laneBox.scrollTop + height };
  const isVisible = (lane) => lane.top + lane.height >= visible.top && lane.top <= visible.bottom;
  pen.translate(0, -visible.top);
  targets = [];
  view.stack.lanes.forEach((lane, number) => {
    use(number % 2 ? "panel" : "stripe");
    if (isVisible(lane)) pen.fillRect(0, lane.top, width, lane.height);
  });
  for (const { x, isDay } of ticks) {
    use(isDay ? "text" : "line");
    pen.fillRect(x, visible.top, 1, height);
  }
  paintMailLines(tools);
  for (const lane of view.stack.lanes.filter(isVisible)) {
    paintRow(tools, lane.line, lane.ticksTop + 2, 2);
    paintTicks(tools, lane);
    paintBars(tools, lane, visible);
    paintMore(tools, lane);
    paintActivityAndMarks(tools, lane);
  }
  paintSelection(tools, visible.top);
  paintAxis(ticks);
}

function wireLanes() {
  laneBox.addEventListener("scroll", paintLanes);
  painters.push(paintLanes);
}
