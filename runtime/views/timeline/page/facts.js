// The raw facts of an event, which are folded away below its sentence: the guards that were asked, and what they read.

/** Null if the column is damaged. */
function factsOf(event) {
  try {
    return JSON.parse(event.facts);
  } catch {
    return null;
  }
}

function factPairs(event) {
  const facts = factsOf(event);
  if (facts === null) return [["unreadable", event.facts]];
  const spelt = (value) => printable(typeof value === "string" && value ? value : JSON.stringify(value));
  return Object.entries(facts).map(([name, value]) => [printable(name), spelt(value)]);
}

/** The grounds name the edge and then each guard that was asked. The one that passed is their last, and first here. */
function guardsOf({ grounds }) {
  const asked = grounds ? grounds.slice(grounds.indexOf("; ") + 2).split(/(?<=\)), (?=(?:not )?\w+\()/) : [];
  return asked.reverse().map((guard) => {
    const failed = guard.startsWith("not ");
    return element("li", { class: failed ? "quiet" : "passed" }, failed ? guard.slice(4) : guard);
  });
}

function showRawFacts(event) {
  byId("raw").hidden = !event?.edge;
  if (!event?.edge) return;
  const { id, edge, instance, actor, loggedOn } = event;
  const about = [
    ["event", String(id)],
    ["edge", `${edge.source} → ${edge.dest} on ${edge.trigger}`],
    ["instance", instance.name],
    ["logged by", [actor, loggedOn].filter(Boolean).join(" on ")],
  ];
  fill(byId("about"), [definitions(about)]);
  fill(byId("guards"), guardsOf(event));
  fill(byId("facts"), [definitions(factPairs(event))]);
}
