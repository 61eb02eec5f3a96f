// The scale of time that the lanes and the overview share, and the axis above the lanes.

const FONT = "12px system-ui, sans-serif";
const TICK_SIZES = [
  1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5, 108e5, 216e5,
];
const TICK_DISTANCE = 100;

const plot = { left: 0, width: 1 }; // the part of the canvases to the right of the lanes' names
const xOf = (time) => plot.left + ((time - view.start) / (view.end - view.start)) * plot.width;
const timeAt = (x) => view.start + ((x - plot.left) / plot.width) * (view.end - view.start);

/** A cleared context that counts in CSS pixels, and `use`, which picks one of the theme's colours. */
function penFor(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = Object.assign(canvas.getContext("2d"), { font: FONT, textBaseline: "middle" });
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [style, colours] = [getComputedStyle(canvas), {}];
  const use = (name) => {
    colours[name] ??= style.getPropertyValue(`--${name}`);
    Object.assign(pen, { fillStyle: colours[name], strokeStyle: colours[name] });
  };
  return { pen, use, width, height };
}

const fitsIn = (pen, width) => (text) => pen.measureText(text).width <= width;

/** The round times in view, each with its place and its label. Midnight is labelled with its day. */
function axisTicks() {
  const least = ((view.end - view.start) * TICK_DISTANCE) / plot.width;
  const size = TICK_SIZES.find((each) => each >= least);
  const times = size ? roundTimes(size) : midnightsInView(Math.ceil(least / DAY));
  const labelLength = size < 1e3 ? 12 : size < 6e4 ? 8 : 5;
  return times.map((time) => {
    const isDay = time === midnight(time);
    return { x: Math.round(xOf(time)), isDay, label: isDay ? localDay(time) : localClock(time).slice(0, labelLength) };
  });
}

/** Counted from each day's own midnight, so that a change of the clocks shifts no later day. */
function roundTimes(size) {
  const times = [];
  for (let day = midnight(view.start); day <= view.end; day = midnight(day, 1)) {
    const first = day + Math.max(0, Math.ceil((view.start - day) / size)) * size;
    const last = Math.min(view.end, midnight(day, 1) - size);
    for (let time = first; time <= last; time += size) times.push(time);
  }
  return times;
}

function midnightsInView(daysApart) {
  const times = [];
  for (let day = midnight(view.start, 1); day <= view.end; day = midnight(day, daysApart)) times.push(day);
  return times;
}

function paintAxis(ticks) {
  const { pen, use, width, height } = penFor(byId("axis"));
  use("quiet");
  pen.fillText(localDay(view.start), 6, height / 2, plot.left - 10);
  for (const { x, label, isDay } of ticks) {
    use(isDay ? "text" : "quiet");
    pen.font = isDay ? `600 ${FONT}` : FONT;
    if (x + pen.measureText(label).width < width) pen.fillText(label, x, height / 2);
  }
}
