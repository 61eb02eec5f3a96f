// The strip above the lanes: how many entries there are when, and which stretch the lanes show.

const overview = byId("overview");
const COLUMN = 3;

function overviewTime(x) {
  const { start, end } = wholeStretch();
  return start + ((x - plot.left) / plot.width) * (end - start);
}

function paintOverview() {
  const { pen, use, height } = penFor(overview);
  const { start, end } = wholeStretch();
  const xAt = (time) => plot.left + ((time - start) / (end - start)) * plot.width;
  const [counts, alarms] = [new Uint32Array(Math.ceil(plot.width / COLUMN) + 1), new Set()];
  for (const { time, isAlarming } of view.entries) {
    const column = Math.floor((xAt(time) - plot.left) / COLUMN);
    counts[column] += 1;
    if (isAlarming) alarms.add(column);
  }
  const [left, length] = [xAt(view.start), Math.max(xAt(view.end) - xAt(view.start), 3)];
  use("stripe");
  pen.fillRect(plot.left, 0, plot.width, height);
  use("chosen");
  pen.fillRect(left, 0, length, height);
  const most = Math.max(...counts);
  counts.forEach((count, column) => {
    if (!count) return;
    use(alarms.has(column) ? "alarm" : "arrow");
    pen.fillRect(plot.left + column * COLUMN, height, COLUMN - 1, -Math.sqrt(count / most) * (height - 8) - 3);
  });
  use("accent");
  pen.strokeRect(left + 0.5, 0.5, length - 1, height - 1);
  if (view.entry) pen.fillRect(xAt(view.entry.time) - 1, 0, 2, height);
  use("quiet");
  pen.fillText(`${duration(view.end - view.start)} shown`, 6, height / 2, plot.left - 10);
}

/** Dragging the frame moves it. Dragging elsewhere, or while it holds everything, draws a new one. */
function wireOverview() {
  let grabbedAt = null;
  onPointer(overview, {
    down(x) {
      const [time, whole] = [overviewTime(x), wholeStretch()];
      const canMove = view.end - view.start < 0.99 * (whole.end - whole.start);
      grabbedAt = canMove && isInView(time) ? time - view.start : null;
    },
    drag(origin, x) {
      if (grabbedAt !== null) showStretch(overviewTime(x) - grabbedAt, view.end - view.start);
      else showStretch(overviewTime(Math.min(origin, x)), Math.abs(overviewTime(x) - overviewTime(origin)));
    },
    click: ({ offsetX }) => showStretch(overviewTime(offsetX) - (view.end - view.start) / 2, view.end - view.start),
  });
  painters.push(paintOverview);
}
