// Buttons, keys and the theme, and the page's start.

const ACTIONS = [
  { button: "back", keys: ["ArrowLeft"], run: () => step(-1) },
  { button: "forward", keys: ["ArrowRight"], run: () => step(1) },
  { button: "previous", keys: ["["], run: () => stepInInstance(-1) },
  { button: "next", keys: ["]"], run: () => stepInInstance(1) },
  { button: "zoom-in", keys: ["+", "="], run: () => zoom(0.5) },
  { button: "zoom-out", keys: ["-"], run: () => zoom(2) },
  { button: "zoom-event", keys: ["z", "Z"], run: zoomToSelected },
  { button: "zoom-all", keys: ["0"], run: () => showStretch(whole.start, Infinity) },
  { keys: ["Shift ArrowLeft"], run: () => pan(-0.25) },
  { keys: ["Shift ArrowRight"], run: () => pan(0.25) },
  { keys: ["Home"], run: () => select(view.shown[0]) },
  { keys: ["End"], run: () => select(view.shown.at(-1)) },
  { keys: ["/"], run: () => byId("search").focus() },
  { keys: ["?"], run: () => byId("keys").togglePopover() },
  { within: list, keys: ["ArrowUp"], run: () => step(-1) },
  { within: list, keys: ["ArrowDown"], run: () => step(1) },
  { within: list, keys: ["PageUp"], run: () => step(-linesInView()) },
  { within: list, keys: ["PageDown"], run: () => step(linesInView()) },
  { within: byId("search"), keys: ["Enter"], run: () => list.focus() },
];

function onKey(press) {
  if (press.metaKey || press.ctrlKey !== press.altKey) return; // both at once are AltGr, which types [ and ]
  const key = press.shiftKey && press.key.startsWith("Arrow") ? `Shift ${press.key}` : press.key;
  const isField = press.target.matches("input, select");
  const action = ACTIONS.find(
    ({ keys, within }) => keys.includes(key) && (within ? within === press.target : !isField),
  );
  if (!action) return;
  press.preventDefault();
  action.run();
}

function wireTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { classList } = document.documentElement;
  const apply = (isDark) => {
    byId("theme").textContent = classList.toggle("dark", isDark) ? "Light" : "Dark";
    redraw();
  };
  system.addEventListener("change", () => apply(system.matches));
  byId("theme").addEventListener("click", () => apply(!classList.contains("dark")));
  apply(system.matches);
}

function wireControls() {
  for (const { button, run } of ACTIONS) if (button) byId(button).addEventListener("click", () => run());
  for (const name of machines.keys()) byId("machine").append(element("option", { value: name }, name));
  for (const id of ["search", "machine"]) {
    byId(id).addEventListener(id === "search" ? "input" : "change", () =>
      filter(byId("search").value, byId("machine").value),
    );
  }
  document.addEventListener("keydown", onKey);
  addEventListener("resize", redraw);
  addEventListener("hashchange", () => select(linkedEvent()));
}

/** timeline.html#42 opens at event 42. */
function linkedEvent() {
  return events.find((event) => `#${event.id}` === location.hash);
}

function showSummary() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const start = () => `${localDay(firstTime)} ${localClock(firstTime).slice(0, 8)} (${zone})`;
  const parts = [
    counted(events.length, "event") + (events.length ? ` in ${duration(lastTime - firstTime)} from ${start()}` : ""),
    pageData.filters && `only ${pageData.filters}`,
    pageData.folder && `paths in ${pageData.folder}`,
  ];
  byId("summary").textContent = parts.filter(Boolean).join(" · ");
  Object.assign(byId("omissions"), { textContent: pageData.omissions.join(" "), hidden: !pageData.omissions.length });
  byId("empty").hidden = events.length > 0;
  for (const id of ["main", "search", "machine", "help"]) byId(id).hidden = !events.length;
}

showSummary();
wireTheme();
if (events.length) {
  for (const wire of [wireLanes, wirePointer, wireOverview, wireList, wireControls]) wire();
  painters.push(paintInspector);
  select(linkedEvent() ?? events.at(-1));
}
