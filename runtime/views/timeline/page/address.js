// Keeps the filter and the selection in the address, after the #, so that a reload or a link shows the same.
// Links on the page are such addresses too, which makes the browser's Back button work.

const ADDRESS_DELAY = 100; // browsers refuse to change the address as fast as a held key steps
let addressTimer = null;

function fragmentOf(choices) {
  return `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;
}

function currentFragment() {
  return fragmentOf({ ...view.filter, at: view.span ? "" : view.entry?.key, bar: view.span?.key });
}

/** Selects an entry, and keeps the filter. */
function entryLink(entry, ...text) {
  return element("a", { href: fragmentOf({ ...view.filter, at: entry.key }) }, ...text);
}

function spanLink(span, ...text) {
  return element("a", { href: fragmentOf({ ...view.filter, bar: span.key }) }, ...text);
}

/** Shows a file's story, at its last change. */
function fileLink(path, text = labelOf(path)) {
  return element("a", { href: fragmentOf({ file: path, at: "last" }), title: path }, text);
}

function partnerLink(partner) {
  return element("a", { href: fragmentOf({ partner }) }, partner);
}

/** `#42` is short for `#at=42`. */
function followAddress() {
  clearTimeout(addressTimer);
  const given = new URLSearchParams(location.hash.slice(1).replace(/^\d+$/, "at=$&"));
  for (const name of Object.keys(NO_FILTER)) view.filter[name] = given.get(name) ?? "";
  Object.assign(view, { entry: null, span: null });
  refresh();
  const span = spanByKey(given.get("bar"));
  if (span) selectSpan(span);
  else if (given.get("at") === "last") select(view.entries.findLast((entry) => entry.isChange));
  else select(entryByKey(given.get("at")));
  redraw();
}

function wireAddress() {
  let written = null;
  addEventListener("hashchange", () => {
    written = null;
    followAddress();
  });
  painters.push(() => {
    const fragment = currentFragment();
    if (fragment === written) return;
    written = fragment;
    clearTimeout(addressTimer);
    const address = fragment === "#" ? location.href.split("#")[0] : fragment;
    addressTimer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY);
  });
}
