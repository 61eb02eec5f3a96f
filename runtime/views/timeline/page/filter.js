// Which entries and spans the reader wants to see. The pickers match exactly, and so does a name in the search.

const NO_FILTER = { partner: "", file: "", project: "", pc: "", show: "", search: "" };
const MACHINE_PREFIX = "machine:";
const ABSOLUTE_PATHS = /"(?:\/|[A-Za-z]:\\\\|\\\\\\\\)(?:[^"\\]|\\.)*"/g;

/** The choices of the picker Show, besides the machines. */
const SHOWN_KINDS = {
  highlights: { name: "Highlights", has: (entry) => markOf(entry) !== null },
  changes: { name: "Changes", has: (entry) => entry.isChange },
  commands: { name: "Commands", has: (entry) => Boolean(entry.command) },
  refusals: { name: "Refusals and warnings", has: (entry) => entry.kind === "refusal" },
  undos: { name: "Undos", has: (entry) => entry.kind === "undo" || entry.instance?.machine === "undo" },
  mail: { name: "Mail", has: (entry) => entry.kind === "mail" },
};

const isFiltered = (filter) => Object.values(filter).some(Boolean);
const involves = (entry, partner) => entry.partners.includes(partner) || entry.actor === partner;

/** The files that an entry is about, with those that its command or undo has changed. */
function filesOf({ files, instance }) {
  return instance?.changes.length ? files.concat(instance.changes.map((change) => change.path)) : files;
}

/** A lock on a folder is part of the story of every file in it, and the other way round. */
function concerns(entry, file) {
  return filesOf(entry).some((path) => isAtOrBelow(file, path) || isAtOrBelow(path, file));
}

function isInProject({ path, partners, time }, project) {
  if (path) return projectOfPath(path) === project;
  return partners.some((partner) => projectOfPartner(partner, time) === project);
}

/** The tests for who and where, which a span must pass too. */
function placeTests({ partner, file, project, pc }) {
  const tests = [];
  if (partner) tests.push((entry) => involves(entry, partner));
  if (file) tests.push((entry) => concerns(entry, file));
  if (project) tests.push((entry) => isInProject(entry, project));
  if (pc) tests.push((entry) => entry.pc === pc);
  return tests;
}

/** The tests for what has happened. */
function subjectTests({ show, search }) {
  const tests = search.toLowerCase().split(/\s+/).filter(Boolean).map(wordTest);
  if (show.startsWith(MACHINE_PREFIX)) {
    tests.push((entry) => entry.instance?.machine === show.slice(MACHINE_PREFIX.length));
  } else if (Object.hasOwn(SHOWN_KINDS, show)) {
    tests.push(SHOWN_KINDS[show].has);
  }
  return tests;
}

/** A word that names a partner, a PC or a file means just that. Folders are searched only by a word with a slash. */
function wordTest(word) {
  if (/^#\d+$/.test(word)) return (entry) => `#${entry.id}` === word;
  const isWord = (name) => name.toLowerCase() === word;
  const lanes = [...model.lanes.values()].filter((lane) => isWord(lane.name));
  const files = new Set(model.files.filter((path) => isWord(fileName(path)) || isWord(labelOf(path))));
  if (lanes.length || files.size) {
    const isOnLane = (entry, lane) => entry.lane === lane || involves(entry, lane.name);
    return (entry) => lanes.some((lane) => isOnLane(entry, lane)) || filesOf(entry).some((path) => files.has(path));
  }
  const isPath = /[/\\]/.test(word);
  return (entry) =>
    searchedText(entry).includes(word) || (isPath && entry.files.some((path) => path.toLowerCase().includes(word)));
}

function searchedText(entry) {
  if (entry.searched === undefined) {
    const { edge, facts = "", task, body } = entry;
    const texts = [entry.words.join(fileName(entry.path ?? "")), task, body, commandLineOf(entry)];
    if (entry.isChange) texts.push("wrote changed edited");
    if (edge) texts.push(edge.source, edge.trigger, edge.guard, edge.dest, facts.replace(ABSOLUTE_PATHS, ""));
    entry.searched = texts.join(" ").toLowerCase();
  }
  return entry.searched;
}

/** The entries and the spans that pass. A lane that is shown keeps its agent's activity, whatever else is asked for. */
function filtered(filter) {
  const [place, subject] = [placeTests(filter), subjectTests(filter)];
  const passes = (tests, entry) => Boolean(entry) && tests.every((test) => test(entry));
  const entries = model.entries.filter((entry) => passes(place, entry) && passes(subject, entry));

  function isShown({ instance, start, opener, closer, endingEntry }) {
    if (!passes(place, { ...instance, instance, time: start })) return false;
    return !subject.length || [opener, closer, endingEntry].some((entry) => passes(subject, entry));
  }

  if (!isFiltered(filter)) return { entries, spans: model.spans };
  const own = new Set(model.spans.filter(isShown));
  const lanes = new Set([...entries.map((entry) => entry.lane), ...[...own].map((span) => span.instance.lane)]);
  const isBackdrop = (span) => SPAN_KINDS[span.kind].band !== "bars" && lanes.has(span.instance.lane);
  return { entries, spans: model.spans.filter((span) => own.has(span) || isBackdrop(span)) };
}
