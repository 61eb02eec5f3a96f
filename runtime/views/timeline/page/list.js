// The list of entries, with a heading for each day. Only the lines in view exist.

const list = byId("list");
const listState = { entries: null, lines: [], selected: null, filter: null, isAtEnd: true };

const lineHeight = () => (fingerOrNarrow.matches ? 44 : 22);
const linesInView = () => Math.max(1, Math.floor(list.clientHeight / lineHeight()));

/** The entries, and before each day's first that day's midnight, which is a number. */
function withDays(entries) {
  const lines = [];
  let [today, tomorrow] = [Infinity, -Infinity];
  for (const entry of entries) {
    if (entry.time < today || entry.time >= tomorrow) {
      [today, tomorrow] = [midnight(entry.time), midnight(entry.time, 1)];
      lines.push(today);
    }
    lines.push(entry);
  }
  return lines;
}

/** What follows the sentence if there is room: the command, the file at stake or the start of the message. */
function asideOf(entry) {
  const command = commandLineOf(entry);
  if (command) return `$ ${startOf(command)}`;
  if (entry.kind === "refusal" && entry.words.length === 1) return entry.files.slice(0, 5).map(labelOf).join(", ");
  return entry.undoneBy ? "undone" : startOf(entry.body ?? "");
}

function withShortPcNames(words) {
  const longestFirst = [...model.pcLabels].sort(([one], [other]) => other.length - one.length);
  return longestFirst.reduce((text, [name, label]) => text.replaceAll(name, () => label), words);
}

/** The file's name is an element of its own, which gives way last when the line is too short. */
function lineOf(entry, place) {
  const sentence = entry.words.flatMap((words, number) => [
    number > 0 && element("span", { class: "file" }, labelOf(entry.path)),
    words && element("span", {}, entry.lane.kind === "pc" ? withShortPcNames(words) : words),
  ]);
  const mark = markOf(entry);
  const aside = asideOf(entry);
  const attributes = {
    id: `row-${entry.index}`,
    class: classes({ row: true, alarm: entry.isAlarming, strong: entry.isChange }),
    role: "option",
    title: sentenceOf(entry),
    "data-index": entry.index,
    "aria-selected": entry === view.entry,
    "aria-posinset": place + 1,
    "aria-setsize": listState.lines.length,
  };
  return element(
    "div",
    attributes,
    element("time", { class: "quiet" }, narrowScreen.matches ? localSeconds(entry.time) : localClock(entry.time)),
    mark ? markIcon(mark) : element("span", { class: "mark" }),
    element("span", { class: "words" }, ...sentence),
    aside && element("span", { class: "aside quiet" }, aside),
  );
}

/** The list goes to a new selection. Without one it stays at its end, unless the reader has scrolled away. */
function scrollList() {
  const key = view.entry?.key ?? null;
  if (key === null && (listState.selected !== null || listState.isAtEnd)) list.scrollTop = list.scrollHeight;
  if (key !== null && key !== listState.selected) {
    const next = view.entries[placeOfSelected()];
    const top = (next ? listState.lines.indexOf(next) : listState.lines.length) * lineHeight();
    list.scrollTop = clamp(list.scrollTop, top + 2 * lineHeight() - list.clientHeight, top - lineHeight());
  }
  listState.selected = key;
}

function countText() {
  const [shown, all] = [view.entries.length, model.entries.length].map((count) => count.toLocaleString("en"));
  if (!isFiltered(view.filter)) return all;
  return view.entries.length ? `${shown} of ${all}` : "nothing matches the filter";
}

function paintLines() {
  const first = Math.floor(list.scrollTop / lineHeight());
  const visible = listState.lines.slice(first, first + linesInView() + 2);
  const dayOf = (time) => element("div", { class: "row day", role: "presentation" }, weekdayAndDay(time));
  fill(
    byId("rows"),
    visible.map((line, offset) => (typeof line === "number" ? dayOf(line) : lineOf(line, first + offset))),
  );
  byId("rows").style.paddingTop = `${first * lineHeight()}px`;
  fill(byId("day"), [visible.length && weekdayAndDay(visible[0].time ?? visible[0])]);
  if (visible.includes(view.entry)) list.setAttribute("aria-activedescendant", `row-${view.entry.index}`);
  else list.removeAttribute("aria-activedescendant");
}

function paintList() {
  if (listState.entries !== view.entries) {
    if (listState.filter !== fragmentOf(view.filter)) Object.assign(listState, { selected: "", isAtEnd: true });
    Object.assign(listState, { entries: view.entries, lines: withDays(view.entries), filter: fragmentOf(view.filter) });
    fill(byId("list-title"), [view.filter.file ? `The story of ${labelOf(view.filter.file)}` : "What happened"]);
    fill(byId("count"), [countText()]);
  }
  byId("rows").style.height = `${listState.lines.length * lineHeight()}px`;
  scrollList();
  paintLines();
}

function wireList() {
  list.addEventListener("scroll", () => {
    listState.isAtEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 2;
    paintLines();
  });
  const selectLine = (click) => select(model.entries[click.target.closest(".row")?.dataset.index]);
  list.addEventListener("click", keepingInSight(selectLine));
  painters.push(paintList);
}
