// Who held, waited and worked at the selected moment, or at the end of a written page.

const MOMENT_LIMIT = 200;
let momentShownFor = [];

/** An entry's place and time. A bar is looked at in its middle, where it is neither about to begin nor to end. */
function selectedMoment() {
  const { entry, span } = view;
  if (!span) return entry ?? { index: Infinity, time: model.lastTime };
  const [start, end] = visibleLimits(span);
  const time = (start + end) / 2;
  return { index: model.entries.findLastIndex((each) => each.time <= time), time };
}

function ageAt(time, { start, opener }) {
  if (start === -Infinity) return "since before the first event";
  if (time - start < 1) return "from this moment";
  return `for ${opener ? "" : "at least "}${duration(time - start)}`;
}

function momentLine(span, time) {
  const age = ` ${ageAt(time, span)}${isPresumed(span) ? ", presumably" : ""}`;
  return element("li", { class: `swatch ${span.kind}` }, doingOf(span), quiet(age));
}

function showMoment() {
  const moment = selectedMoment();
  const open = Map.groupBy(
    model.spans.filter((span) => (hasSelection() ? isOpenAt(span, moment) : span.end === Infinity)),
    (span) => span.kind,
  );
  const kinds = Object.keys(SPAN_KINDS).filter((kind) => kind !== "online");
  const spans = kinds.flatMap((kind) => open.get(kind) ?? []);
  const lines = spans.slice(0, MOMENT_LIMIT).map((span) => momentLine(span, moment.time));
  if (spans.length > MOMENT_LIMIT) lines.push(element("li", {}, `and ${spans.length - MOMENT_LIMIT} more`));
  if (!spans.some((span) => SPAN_KINDS[span.kind].band === "bars")) {
    lines.unshift(element("li", {}, `Nothing is held or waited for${model.source.filters ? " in these events" : ""}.`));
  }
  if (open.has("online")) {
    lines.push(element("li", { class: "swatch online" }, `Online: ${open.get("online").map(nameOfSpan).join(", ")}`));
  }
  fill(byId("moment-title"), hasSelection() ? ["At this moment ", quiet(localClock(moment.time))] : ["At the end"]);
  fill(byId("moment"), lines);
}

/** A live page without a selection shows "now" in place of a moment. An event has its machine too. */
function paintSide() {
  const { entry, span } = view;
  const showsNow = isLive && !hasSelection();
  document.body.classList.toggle("shows-now", showsNow);
  byId("now").hidden = !showsNow;
  byId("then").hidden = showsNow;
  byId("state").hidden = !entry?.edge;
  const basis = [entry, span, model.entries];
  if (showsNow || basis.every((part, number) => part === momentShownFor[number])) return;
  momentShownFor = basis;
  showMoment();
  if (entry?.edge) showDiagram(entry);
}
