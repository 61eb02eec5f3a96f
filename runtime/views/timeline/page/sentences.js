// Says in one sentence what a span is: who did what for how long, and who was in the way.

/** `for 20 s`, with what is in doubt where the page does not have both its ends. */
function lengthOfSpan(span) {
  const { start, end, opener, ending } = span;
  if (ending?.at === null) return "for an unknown time";
  const [from, to] = [Number.isFinite(start) ? start : model.firstTime, Math.min(end, endOfTime())];
  const isCut = end === Infinity || (!opener && !span.key.startsWith("after-"));
  if (isPresumed(span)) return isCut ? "for an unknown time" : `for at most ${duration(to - from)}`;
  if (isCut && to <= from) return "until the page ends";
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

function spanSentence(span) {
  const { kind, instance, ending } = span;
  const isOnFile = instance.machine === "lock" && instance.path;
  let sentence = [nameOfSpan(span), SPAN_KINDS[kind].did, isOnFile && labelOf(instance.path), lengthOfSpan(span)]
    .filter(Boolean)
    .join(" ");
  if (kind === "waiting" && isOnFile) sentence = waitSentence(span);
  const waiters = kind === "held" && isOnFile ? rivalsOf(span, "waiting") : [];
  if (waiters.length) sentence += `, while ${listed(waiters)} waited`;
  if (ending) return `${sentence}; its end is presumed, since ${ending.reason}`;
  return isPresumed(span) ? `${sentence}; its end is presumed, since it was only noticed later` : sentence;
}
