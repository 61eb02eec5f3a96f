// Buttons, keys and the theme.

const ACTIONS = [
  { button: "back", keys: ["ArrowLeft"], run: () => step(-1) },
  { button: "forward", keys: ["ArrowRight"], run: () => step(1) },
  { button: "previous", keys: ["["], run: () => select(neighbour(-1)) },
  { button: "next", keys: ["]"], run: () => select(neighbour(1)) },
  { button: "zoom-in", keys: ["+", "="], run: () => zoom(0.5) },
  { button: "zoom-out", keys: ["-"], run: () => zoom(2) },
  { button: "zoom-selected", keys: ["z", "Z"], run: zoomToSelected },
  { button: "zoom-fit", keys: ["0"], run: zoomToFit },
  { button: "reset", keys: ["Escape"], isForFieldsToo: true, run: reset },
  { button: "close", keys: [], run: deselect },
  { button: "to-now", keys: [], run: returnToNow },
  { keys: ["Shift ArrowLeft"], run: () => pan(-0.25) },
  { keys: ["Shift ArrowRight"], run: () => pan(0.25) },
  { keys: ["Home"], run: () => select(view.entries[0]) },
  { keys: ["End"], run: () => select(view.entries.at(-1)) },
  { keys: ["/"], run: () => byId("search").focus() },
  { keys: ["?"], run: () => byId("keys").togglePopover() },
  { within: list, keys: ["ArrowUp"], run: () => step(-1) },
  { within: list, keys: ["ArrowDown"], run: () => step(1) },
  { within: list, keys: ["PageUp"], run: () => step(-linesInView()) },
  { within: list, keys: ["PageDown"], run: () => step(linesInView()) },
  { within: byId("search"), keys: ["Enter"], run: goToMatches },
];

function returnToNow() {
  Object.assign(view, { entry: null, span: null, framing: "recent" });
  listState.isAtEnd = true;
  refresh();
  redraw();
}

function goToMatches() {
  list.focus();
  if (!hasSelection()) select(view.entries.at(-1));
}

function onKey(press) {
  if (press.metaKey || press.ctrlKey !== press.altKey) return; // both at once are AltGr, which types [ and ]
  if (press.key === "Escape" && byId("keys").matches(":popover-open")) return;
  const key = press.shiftKey && press.key.startsWith("Arrow") ? `Shift ${press.key}` : press.key;
  const isField = press.target.matches("input, select");
  const applies = ({ within, isForFieldsToo }) => (within ? within === press.target : isForFieldsToo || !isField);
  const action = ACTIONS.find((each) => each.keys.includes(key) && applies(each));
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
  document.addEventListener("keydown", onKey);
  addEventListener("resize", () => {
    restack();
    redraw();
  });
}
