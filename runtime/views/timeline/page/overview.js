// The strip above the lanes: how many events there are when, and which stretch the lanes show.

const overview = byId("overview");
const BAR = 3;
const overviewX = (time) => plot.left + ((time - whole.start) / (whole.end - whole.start)) * plot.width;
const overviewTime = (x) => whole.start + ((x - plot.left) / plot.width) * (whole.end - whole.start);

function paintOverview() {
  const { pen, use, height } = penFor(overview);
  const [counts, alarms] = [new Uint32Array(Math.ceil(plot.width / BAR) + 1), new Set()];
  for (const { time, edge } of view.shown) {
    const bar = Math.floor((overviewX(time) - plot.left) / BAR);
    counts[bar] += 1;
    if (edge.alarming) alarms.add(bar);
  }
  const [left, length] = [overviewX(view.start), Math.max(overviewX(view.end) - overviewX(view.start), 3)];
  use("stripe");
  pen.fillRect(plot.left, 0, plot.width, height);
  use("chosen");
  pen.fillRect(left, 0, length, height);
  const most = Math.max(...counts);
  counts.forEach((count, bar) => {
    use(alarms.has(bar) ? "alarm" : "arrow");
    if (count) pen.fillRect(plot.left + bar * BAR, height, BAR - 1, -Math.sqrt(count / most) * (height - 8) - 3);
  });
  use("accent");
  pen.strokeRect(left + 0.5, 0.5, length - 1, height - 1);
  pen.fillRect(overviewX(view.selected.time) - 1, 0, 2, height);
  use("quiet");
  pen.fillText(`${duration(view.end - view.start)} shown`, 6, height / 2, plot.left - 10);
}

/** Dragging the frame moves it. Dragging elsewhere, or while it holds everything, draws a new one. */
function wireOverview() {
  let held = null;
  onPointer(overview, {
    down(x) {
      const [time, length] = [overviewTime(x), view.end - view.start];
      held =
        time >= view.start && time <= view.end && length < 0.99 * (whole.end - whole.start) ? time - view.start : null;
    },
    drag(origin, x) {
      if (held !== null) showStretch(overviewTime(x) - held, view.end - view.start);
      else showStretch(overviewTime(Math.min(origin, x)), Math.abs(overviewTime(x) - overviewTime(origin)));
    },
    click: ({ offsetX }) => showStretch(overviewTime(offsetX) - (view.end - view.start) / 2, view.end - view.start),
  });
  painters.push(paintOverview);
}
