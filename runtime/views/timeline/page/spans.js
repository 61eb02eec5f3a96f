// Spans: the stretches of time in which an instance stayed in one state, such as a wait, a lock or an agent's turn.
//
// A span has an `opener` and a `closer`, which are events, unless the page begins or ends within it. An `ending` from
// endings.py cuts it short where it was over before any event said so.

const NOTICE_TIME = 2000; // an end that was logged this soon after it came needs no presuming
const SHORTEST_WAIT = 50; // every lock begins with a wait, which is none unless it lasts

/** For each kind: its verb in the present and in the past, and where on its lane it is drawn. */
const SPAN_KINDS = {
  torch: { does: "holds the torch", did: "held the torch", band: "bars" },
  unsure: { does: "is unsure of the torch", did: "was unsure of the torch", band: "bars" },
  standby: { does: "stands by", did: "stood by", band: "bars" },
  held: { does: "holds", did: "held", band: "bars" },
  waiting: { does: "waits for", did: "waited for", band: "bars" },
  lost: { does: "has yet to hear that it lost", did: "had yet to hear that it lost", band: "bars" },
  command: { does: "runs a command", did: "ran a command", band: "bars" },
  background: { does: "has a command in the background", did: "had a command in the background", band: "bars" },
  asking: { does: "waits for its user's answer", did: "waited for its user's answer", band: "activity" },
  working: { does: "is working", did: "worked", band: "activity" },
  idle: { does: "is idle", did: "was idle", band: "activity" },
  online: { does: "is online", did: "was online", band: "line" },
};
const LISTED_ENDINGS = new Set(["torch", "unsure", "standby", "held", "waiting"]);

/** Oldest first. An ending of unknown time is put just after the last thing that was recorded. */
function allSpans(lastRecorded) {
  const endings = Map.groupBy(model.endings.concat(model.unnoticed), (ending) => ending.instance);
  const spans = [];
  for (const instance of model.instances.values()) {
    instance.spans = spansOf(instance, endings.get(instance.key) ?? [], lastRecorded + 1);
    for (const span of instance.spans) {
      if (span.kind !== "waiting" || span.end - span.start >= SHORTEST_WAIT) spans.push(span);
    }
  }
  return spans.sort((one, other) => one.start - other.start || 0);
}

function spansOf(instance, endings, unknownTime) {
  if (!instance.hasSpans || !Object.hasOwn(model.source.spans, instance.machine)) return [];
  const kinds = new Map(Object.entries(model.source.spans[instance.machine]));
  const spans = [];
  let open = null;

  function enter(state, key, start, opener = null) {
    const kind = kinds.get(state);
    open = kind ? { key, kind, instance, opener, start, end: Infinity, closer: null, ending: null } : null;
    if (open) spans.push(open);
  }

  /** Applies the ending, if there is one, between two events. Either may be missing. */
  function presume(last, next) {
    const ending = endings.find(({ after }) => (last ? after === last.id : !next || after < next.id));
    if (!open || !ending) return;
    const end = Math.max(ending.at ?? unknownTime, open.start);
    if (next && next.time - end < NOTICE_TIME) return;
    // A daemon that has gone on to log anything has found for itself that the torch was gone.
    const isConfirmed = instance.machine === "daemon" && next && next.edge.trigger !== "inspected";
    Object.assign(open, { end, noticedBy: next, ending: isConfirmed ? null : ending });
    if (open.ending && LISTED_ENDINGS.has(open.kind)) open.endingEntry = entryForEnding(open);
    enter(ending.then, `after-${open.key}`, end);
  }

  enter(instance.start.state, `before-${instance.key}`, instance.start.at ?? -Infinity);
  for (const event of instance.events) {
    presume(instance.events[event.place - 1], event);
    if (open && open.kind === kinds.get(event.edge.dest)) continue;
    if (open) Object.assign(open, { closer: event, end: event.time });
    enter(event.edge.dest, event.key, event.time, event);
  }
  presume(instance.events.at(-1), null);
  return spans;
}

function entryForEnding(span) {
  const { instance, kind, ending } = span;
  const { lane, path, files, partners, pc } = instance;
  const [start, end] = [`${lane.name} no longer ${SPAN_KINDS[kind].did}`, ` (presumed), since ${ending.reason}`];
  const words = path ? [`${start} `, end] : [start + end];
  return {
    key: `p${span.key}`,
    kind: "ending",
    time: span.end,
    words,
    path,
    files,
    partners,
    lane,
    pc,
    instance,
    span,
  };
}

/** Whether nobody saw it end: it was found to be over, at a look or by this page. */
const isPresumed = (span) => Boolean(span.ending) || span.closer?.edge.trigger === "inspected";

/** Whether it was under way just after an entry. */
function isOpenAt(span, { index, time }) {
  const hasBegun = span.opener ? span.opener.index <= index : span.start <= time;
  const hasEnded = span.closer ? span.closer.index <= index : span.end <= time;
  return hasBegun && !hasEnded;
}

/** The partners that have had a span of this kind on the same file, or around it, during this span. */
function rivalsOf(span, kind) {
  const { path, lane } = span.instance;
  const isRival = ({ instance, start, end }) =>
    instance.lane !== lane &&
    instance.lane.pc === lane.pc && // in merged logs, one path on two PCs may be two files
    Math.min(end, span.end) > Math.max(start, span.start) &&
    (isAtOrBelow(instance.path ?? "", path) || isAtOrBelow(path, instance.path ?? "\0"));
  return distinct(model.spans.filter((each) => each.kind === kind && isRival(each)).map(nameOfSpan));
}

const nameOfSpan = ({ instance: { lane } }) => (lane.partner && lane.pc ? `${lane.name} on ${lane.pc}` : lane.name);
