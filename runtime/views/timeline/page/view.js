// What the reader has chosen: the filter, the event and the stretch of time. Every change redraws the page.

const SHORTEST = 2;
const margin = Math.max((lastTime - firstTime) * 0.03, 5);
const whole = { start: firstTime - margin, end: lastTime + margin };
const view = { shown: events, passes: new Uint8Array(events.length).fill(1), selected: null, ...whole };
const painters = [];

function redraw() {
  for (const paint of painters) paint();
}

function showStretch(start, length) {
  length = clamp(length, SHORTEST, whole.end - whole.start);
  view.start = clamp(start, whole.start, whole.end - length);
  view.end = view.start + length;
  redraw();
}

function zoom(factor, around) {
  const length = view.end - view.start;
  const selected = view.selected?.time;
  around ??= selected >= view.start && selected <= view.end ? selected : view.start + length / 2;
  const wanted = Math.max(length * factor, SHORTEST);
  showStretch(around - ((around - view.start) * wanted) / length, wanted);
}

function pan(share) {
  showStretch(view.start + share * (view.end - view.start), view.end - view.start);
}

/** From the instance's event before the selected one to its event after. */
function zoomToSelected() {
  if (!view.selected) return;
  const { instance, place, time } = view.selected;
  const [start, end] = [-1, 1].map((by) => instance.events[place + by]?.time ?? time);
  const length = Math.max(end - start, 20);
  showStretch((start + end) / 2 - length * 0.7, length * 1.4);
}

function select(event) {
  if (!event) return;
  view.selected = event;
  const length = view.end - view.start;
  showStretch(event.time < view.start || event.time > view.end ? event.time - length / 2 : view.start, length);
}

/** Where the selected event is among those shown, or would be if the filter let it pass. */
function placeOfSelected() {
  let [low, high] = [0, view.shown.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (view.shown[middle].index < view.selected.index) low = middle + 1;
    else high = middle;
  }
  return low;
}

function step(by) {
  const isHidden = !view.passes[view.selected.index];
  select(view.shown[clamp(placeOfSelected() + by - (isHidden && by > 0), 0, view.shown.length - 1)]);
}

function stepInInstance(by) {
  select(view.selected.instance.events[view.selected.place + by]);
}

/** An event passes if it has every word. */
function filter(text, machine) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (searched) => words.every((word) => searched.includes(word));
  view.shown = events.filter((event) => {
    const { edge, instance } = event;
    if (machine && instance.machine !== machine) return false;
    if (!words.length) return true;
    const own = [`#${event.id}`, event.sentence, event.facts, event.actor, instance.name, instance.lane.name];
    return has([...own, edge.source, edge.trigger, edge.guard, edge.dest].join(" ").toLowerCase());
  });
  view.passes.fill(0);
  for (const event of view.shown) view.passes[event.index] = 1;
  for (const span of spans) {
    const { instance, opener, closer } = span;
    const byName =
      (!machine || instance.machine === machine) && has(`${instance.lane.name} ${instance.name}`.toLowerCase());
    span.isDimmed = !(byName || view.passes[opener?.index] || view.passes[closer?.index]);
  }
  select(view.shown[Math.min(placeOfSelected(), view.shown.length - 1)] ?? view.selected);
}
