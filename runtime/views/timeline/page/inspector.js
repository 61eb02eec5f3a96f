// The selected event in full, and who held and waited for what just after it.

const MOMENT_LIMIT = 200;
let inspected = null;

function define(id, entries) {
  byId(id).replaceChildren(...entries.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function factsOf(event) {
  try {
    const spelt = (value) => printable(typeof value === "string" ? value : JSON.stringify(value));
    const facts = Object.entries(JSON.parse(event.facts)).map(([name, value]) => [printable(name), spelt(value)]);
    return facts.length ? facts : [["none", ""]];
  } catch {
    return [["unreadable", event.facts]];
  }
}

/** The grounds name the edge and then each guard that was asked. The one that passed is their last, and first here. */
function guardsOf({ grounds }) {
  const asked = grounds ? grounds.slice(grounds.indexOf("; ") + 2).split(/(?<=\)), (?=(?:not )?\w+\()/) : [];
  return asked.reverse().map((guard) => {
    const failed = guard.startsWith("not ");
    return element("li", { class: failed ? "quiet" : "passed" }, failed ? guard.slice(4) : guard);
  });
}

function showEvent(event) {
  const { instance, edge, place } = event;
  const time = element("span", { class: "quiet" }, `${localDay(event.time)} ${localClock(event.time)}`);
  byId("event-title").replaceChildren(`Event ${event.id} `, time);
  byId("sentence").textContent = event.sentence;
  const about = [
    ["edge", `${edge.source} → ${edge.dest} on ${edge.trigger}`],
    ["instance", instance.name],
    ["by", [event.actor, event.pc].filter(Boolean).join(" on ")],
  ];
  for (const [id, neighbour] of [
    ["previous", instance.events[place - 1]],
    ["next", instance.events[place + 1]],
  ]) {
    byId(id).ariaDisabled = !neighbour; // not `disabled`, which would take the keyboard's focus away
    const gap =
      neighbour && `${duration(Math.abs(neighbour.time - event.time))} ${id === "next" ? "later" : "earlier"}`;
    if (neighbour) about.push([id, `${neighbour.sentence} (${gap})`]);
  }
  define("about", about);
  define("facts", factsOf(event));
  byId("guards").replaceChildren(...guardsOf(event));
}

function showMoment({ index, time }) {
  const open = spans.filter((span) => span.from <= index && index < span.to);
  const lines = Object.entries(DOINGS).flatMap(([kind, doing]) =>
    open.filter((span) => span.kind === kind).map((span) => ({ ...span, doing })),
  );
  const items = lines.slice(0, MOMENT_LIMIT).map(({ kind, doing, instance, start, opener }) => {
    const age =
      start === -Infinity
        ? "since before the first event"
        : `for ${opener ? "" : "at least "}${duration(time - start)}`;
    const text = [instance.lane.name, doing, instance.path].filter(Boolean).join(" ");
    return element("li", { class: kind }, text, element("span", { class: "quiet" }, ` ${age}`));
  });
  if (lines.length > MOMENT_LIMIT) items.push(element("li", {}, `and ${lines.length - MOMENT_LIMIT} more`));
  if (!lines.length)
    items.push(element("li", {}, `Nothing is held or waited for${pageData.filters ? " in these events" : ""}.`));
  const online = open.filter((span) => span.kind === "online").map((span) => span.instance.lane.name);
  if (online.length) items.push(element("li", { class: "online" }, `Online: ${online.join(", ")}`));
  byId("moment").replaceChildren(...items);
}

function paintInspector() {
  if (inspected === view.selected) return;
  inspected = view.selected;
  for (const show of [showEvent, showMoment, showDiagram]) show(inspected);
}
