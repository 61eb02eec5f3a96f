// The lanes. One canvas shows the part that is scrolled into view, so its cost does not grow with their number.

const [AXIS, ROW, MARKS] = [22, 20, 16];
const TICKS = [
  1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5, 108e5, 216e5,
];
const DAY = 864e5;
const FONT = "12px system-ui, sans-serif";
const laneBox = byId("lanes");
const laneCanvas = byId("lanes-canvas");

let lanesHeight = AXIS;
for (const lane of lanes) {
  Object.assign(lane, { top: lanesHeight, height: Math.max(1, lane.busyUntil.length) * ROW + MARKS + 4 });
  lanesHeight += lane.height;
}
byId("lanes-height").style.height = `${lanesHeight}px`;

let plot = { left: 0, width: 1 };
let laneFollowed = null;
const xOf = (time) => plot.left + ((time - view.start) / (view.end - view.start)) * plot.width;
const timeAt = (x) => view.start + ((x - plot.left) / plot.width) * (view.end - view.start);
const rowTop = (span) => span.instance.lane.top + 4 + span.row * ROW;
const marksMiddle = (lane) => lane.top + lane.height - MARKS / 2 - 1;

/** A cleared context that counts in CSS pixels, and the theme's colours. */
function penFor(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = Object.assign(canvas.getContext("2d"), { font: FONT, textBaseline: "middle" });
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [style, colours] = [getComputedStyle(canvas), {}];
  const use = (name) => (pen.fillStyle = pen.strokeStyle = colours[name] ??= style.getPropertyValue(`--${name}`));
  return { pen, use, width, height };
}

function fitted(pen, text, width) {
  if (pen.measureText(text).width <= width) return text;
  let length = Math.min(text.length, Math.floor(width / 4));
  while (length > 0 && pen.measureText(`${text.slice(0, length)}…`).width > width) length -= 1;
  return length > 1 ? `${text.slice(0, length)}…` : "";
}

function ticks() {
  const least = ((view.end - view.start) * 110) / plot.width;
  const size = TICKS.find((tick) => tick >= least) ?? Math.ceil(least / DAY) * DAY;
  const offset = (time) => new Date(time).getTimezoneOffset() * 6e4;
  const found = [];
  for (let local = Math.ceil((view.start - offset(view.start)) / size) * size; ; local += size) {
    const time = local + offset(size >= DAY ? local : view.start);
    if (time > view.end) return found;
    const clock = localClock(time).slice(0, size < 1e3 ? 12 : size < 6e4 ? 8 : 5);
    found.push({ x: Math.round(xOf(time)), label: size >= DAY || clock === "00:00" ? localDay(time) : clock });
  }
}

function paintSpans({ pen, use, width }, lane) {
  const painted = new Set();
  for (const span of lane.spans) {
    if (span.end < view.start || span.start > view.end) continue;
    const left = Math.max(xOf(span.start), plot.left);
    const length = Math.max(Math.min(xOf(span.end), width) - left - 1, 2);
    const spot = `${Math.round(left)} ${span.row} ${span.kind} ${span.isDimmed}`;
    if (length === 2 && painted.size === painted.add(spot).size) continue;
    pen.globalAlpha = span.isDimmed ? 0.2 : 1;
    use(span.kind);
    if (span.kind === "online") {
      pen.fillRect(left, marksMiddle(lane) - 1, length, 2);
      continue;
    }
    pen.fillRect(left, rowTop(span), length, ROW - 2);
    use("on-span");
    if (length > 30) pen.fillText(spanLabel(pen, span, length - 8), left + 4, rowTop(span) + ROW / 2 - 1);
  }
  pen.globalAlpha = 1;
}

/** The longest wording that fits. */
function spanLabel(pen, { kind, instance: { path } }, width) {
  const wordings = path ? [`${DOINGS[kind]} ${path}`, path, path.split(/[/\\]/).at(-1)] : [kind];
  return wordings.find((wording) => pen.measureText(wording).width <= width) ?? fitted(pen, wordings.at(-1), width);
}

function paintMarks({ pen, use }, lane) {
  const y = marksMiddle(lane);
  for (const alarming of [false, true]) {
    let last = null;
    use(alarming ? "alarm" : "quiet");
    pen.beginPath();
    for (const { time, index, edge } of lane.events) {
      if (edge.alarming !== alarming || !view.passes[index] || time < view.start || time > view.end) continue;
      const x = Math.round(xOf(time));
      if (x === last) continue;
      last = x;
      if (!alarming) pen.rect(x - 1, y - 4, 2, 8);
      else
        [
          [0, -6],
          [5, 0],
          [0, 6],
          [-5, 0],
        ].forEach(([dx, dy], n) => pen[n ? "lineTo" : "moveTo"](x + dx, y + dy));
    }
    pen.fill();
  }
}

function followSelected() {
  if (laneFollowed === view.selected) return;
  laneFollowed = view.selected;
  const { top, height } = view.selected.instance.lane;
  laneBox.scrollTop = clamp(laneBox.scrollTop, top + height - laneBox.clientHeight, top - AXIS);
}

function paintLanes() {
  laneCanvas.style.height = `${laneBox.clientHeight}px`;
  followSelected();
  const tools = penFor(laneCanvas);
  const { pen, use, width, height } = tools;
  const left = Math.min(130, width / 4);
  plot = { left, width: Math.max(1, width - left) };
  const [scrolled, marks] = [laneBox.scrollTop, ticks()];
  pen.translate(0, -scrolled);
  lanes.forEach((lane, number) => {
    if (lane.top + lane.height < scrolled || lane.top > scrolled + height) return;
    use(number % 2 ? "panel" : "stripe");
    pen.fillRect(0, lane.top, width, lane.height);
    use("line");
    for (const { x } of marks) pen.fillRect(x, lane.top, 1, lane.height);
    paintSpans(tools, lane);
    paintMarks(tools, lane);
    use("quiet");
    pen.fillText(lane.ofPartner ? "partner" : "PC", 6, lane.top + 29);
    use(lane === view.selected.instance.lane ? "accent" : "text");
    pen.font = `600 ${FONT}`;
    pen.fillText(fitted(pen, lane.name, left - 10), 6, lane.top + 13);
    pen.font = FONT;
  });
  const x = Math.round(xOf(view.selected.time));
  if (x >= left) {
    use("accent");
    pen.fillRect(x - 1, scrolled, 2, height);
    pen.beginPath();
    pen.arc(x, marksMiddle(view.selected.instance.lane), 5.5, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.translate(0, scrolled);
  use("panel");
  pen.fillRect(0, 0, width, AXIS);
  use("quiet");
  pen.fillText(localDay(view.start), 6, AXIS / 2);
  for (const { x, label } of marks) {
    if (x + pen.measureText(label).width < width) pen.fillText(label, x, AXIS / 2);
  }
}

function wireLanes() {
  laneBox.addEventListener("scroll", paintLanes);
  painters.push(paintLanes);
}
