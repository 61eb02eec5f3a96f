// Says in one sentence what a span is: who did what for how long, and who was in the way.

const isOnAFile = ({ instance }) => instance.machine === "lock" && Boolean(instance.path);

/** `claude holds PLAN.md`, or with the tense "did", `claude held PLAN.md`. */
function doingOf(span, tense = "does") {
  const doing = `${nameOfSpan(span)} ${SPAN_KINDS[span.kind][tense]}`;
  return isOnAFile(span) ? `${doing} ${labelOf(span.instance.path)}` : doing;
}

/** `for 20 s`, with what is in doubt where the page does not have both its ends. */
function lengthOfSpan(span) {
  const { start, end, opener, ending } = span;
  if (ending?.at === null) return "for an unknown time";
  const [from, to] = [Number.isFinite(start) ? start : model.firstTime, Math.min(end, endOfTime())];
  const isCut = end === Infinity || (!opener && !span.key.startsWith("after-"));
  if (isPresumed(span)) return isCut ? "for an unknown time" : `for at most ${duration(to - from)}`;
  return `for ${isCut ? "at least " : ""}${duration(to - from)}`;
}

/** Those whom the page has seen holding the file, or else those whom the waiter saw last. */
function holdersDuring(wait) {
  const seen = rivalsOf(wait, "held");
  const logged = wait.closer && factsOf(wait.closer)?.holders;
  return seen.length || !Array.isArray(logged) ? seen : logged.map((name) => printable(String(name)));
}

function waitSentence(span) {
  const length = lengthOfSpan(span).replace(/^for /, "");
  const holders = holdersDuring(span);
  let sentence = `${nameOfSpan(span)} waited ${length} for ${labelOf(span.instance.path)}`;
  if (holders.length) sentence += `, held by ${listed(holders)}`;
  return span.closer && span.closer.edge.dest !== "locked" ? `${sentence}, and did not get it` : sentence;
}

function heldSentence(span) {
  const waiters = rivalsOf(span, "waiting");
  const sentence = `${doingOf(span, "did")} ${lengthOfSpan(span)}`;
  return waiters.length ? `${sentence}, while ${listed(waiters)} waited` : sentence;
}

function plainSentence(span) {
  if (span.end === Infinity && span.start >= endOfTime()) return `${doingOf(span)} when the page ends`;
  if (span.kind === "waiting" && isOnAFile(span)) return waitSentence(span);
  if (span.kind === "held" && isOnAFile(span)) return heldSentence(span);
  return `${doingOf(span, "did")} ${lengthOfSpan(span)}`;
}

function spanSentence(span) {
  if (!isPresumed(span)) return plainSentence(span);
  return `${plainSentence(span)}; its end is presumed, since ${span.ending?.reason ?? "it was only noticed later"}`;
}
