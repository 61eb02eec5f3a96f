// How things stand now, which a live page opens on: the agents, then locks, waiters, coming conflicts and the torch.

const TOUCHED_SHOWN = 8;
const present = { now: null, outlook: null }; // as now.py has last told them

const secondsSince = (time) =>
  view.time - time < 1000 ? "a moment" : duration(Math.floor((view.time - time) / 1000) * 1000);
const withCommas = (nodes) => nodes.flatMap((node, number) => (number ? [", ", node] : [node]));

function agentCard({ name, activity, since, task, project, branch, touched }, hasSeveralProjects) {
  const doing = activity === "asking" ? "asking its user" : activity;
  const files = withCommas(touched.slice(0, TOUCHED_SHOWN).map((path) => fileLink(path)));
  if (touched.length > TOUCHED_SHOWN) files.push(` and ${touched.length - TOUCHED_SHOWN} more`);
  const heading = element(
    "p",
    {},
    element("strong", {}, partnerLink(name)),
    " ",
    element("span", { class: `badge ${activity}` }, doing),
    since && quiet(` for ${secondsSince(since)}`),
  );
  const facts = definitions([
    ["Task", task],
    ["Project", hasSeveralProjects && project && fileName(project)],
    ["Branch", branch],
    ["Touched", ...files],
  ]);
  return element("li", { class: "agent" }, heading, facts);
}

function claimLine(kind, { instance, partner, path, holders = [] }) {
  const start = model.instances.get(instance)?.spans.at(-1)?.start;
  return element(
    "li",
    { class: `swatch ${kind}` },
    `${partner} ${SPAN_KINDS[kind].does} `,
    fileLink(path),
    Number.isFinite(start) && quiet(` for ${secondsSince(start)}`),
    holders.length > 0 && `; it is held by ${listed(holders)}`,
  );
}

/** `count` is how many there are, if the lines are only the first of them. */
function showLines(id, lines, whenNone, count = lines.length) {
  if (count > lines.length) lines.push(element("li", {}, quiet(`and ${count - lines.length} more`)));
  fill(byId(id), lines.length ? lines : [element("li", {}, quiet(whenNone))]);
}

function paintNow() {
  const { now, outlook } = present;
  if (!now || byId("now").hidden) return;
  const hasSeveralProjects = distinct(now.agents.map((agent) => agent.project)).length > 1;
  const agents = now.agents.map((agent) => agentCard(agent, hasSeveralProjects));
  showLines("agents", agents, "No agent is online.");
  const [locks, waiters] = [
    now.locks.map((claim) => claimLine("held", claim)),
    now.waiters.map((claim) => claimLine("waiting", claim)),
  ];
  showLines("locks", locks, "Nothing is locked.", now.lockCount);
  showLines("waiters", waiters, "Nobody waits.", now.waiterCount);
  const conflictLine = ({ text, overlaps }) => element("li", { class: classes({ alarm: overlaps }) }, text);
  showLines("conflicts", outlook?.conflicts?.map(conflictLine) ?? [], outlook?.conflicts ? "None." : "Not known.");
  fill(byId("torch"), [outlook?.torch ?? "Not known."]);
}
