// The list of events. Only the rows in view exist.

const LINE = 22;
const list = byId("list");
const rowsInView = new Map();
let listFollowed = [];

const linesInView = () => Math.max(1, Math.floor(list.clientHeight / LINE));

function rowOf(event) {
  const row = element(
    "div",
    { id: `row-${event.index}`, class: "row", role: "option", title: event.sentence },
    element("span", { class: "quiet" }, localClock(event.time)),
    element("span", { class: "quiet" }, event.instance.machine),
    element("span", { class: event.edge.alarming ? "alarm" : "" }, event.sentence),
  );
  row.addEventListener("click", () => select(event));
  return row;
}

function paintList() {
  const { shown, selected } = view;
  byId("rows").style.height = `${shown.length * LINE}px`;
  if (listFollowed[0] !== selected || listFollowed[1] !== shown) {
    listFollowed = [selected, shown];
    const top = placeOfSelected() * LINE;
    list.scrollTop = clamp(list.scrollTop, top + 3 * LINE - list.clientHeight, top - 2 * LINE);
    const count = shown.length === events.length ? "" : `${shown.length.toLocaleString("en")} of `;
    byId("count").textContent = shown.length ? count + events.length.toLocaleString("en") : "none match the filter";
  }
  const first = Math.floor(list.scrollTop / LINE);
  const visible = shown.slice(first, first + linesInView() + 2);
  for (const event of rowsInView.keys()) if (!visible.includes(event)) rowsInView.delete(event);
  const rows = visible.map((event, offset) => {
    if (!rowsInView.has(event)) rowsInView.set(event, rowOf(event));
    const row = rowsInView.get(event);
    row.style.top = `${(first + offset) * LINE}px`;
    return Object.assign(row, {
      ariaSelected: event === selected,
      ariaPosInSet: first + offset + 1,
      ariaSetSize: shown.length,
    });
  });
  byId("rows").replaceChildren(...rows);
  if (rowsInView.has(selected)) list.setAttribute("aria-activedescendant", `row-${selected.index}`);
  else list.removeAttribute("aria-activedescendant");
}

function wireList() {
  list.addEventListener("scroll", paintList);
  painters.push(paintList);
}
