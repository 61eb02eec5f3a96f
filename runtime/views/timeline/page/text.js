// Elements, times and durations. Text from the log reaches the page as text nodes or on a canvas, never as markup.

const DAY = 864e5;
const UNITS = [
  ["d", DAY],
  ["h", 36e5],
  ["min", 6e4],
];

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const padded = (number, width = 2) => String(number).padStart(width, "0");
const distinct = (values) => [...new Set(values)];
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
const alphabetically = new Intl.Collator("en", { numeric: true }).compare;
const narrowScreen = matchMedia("(max-width: 680px)");
const fingerOrNarrow = matchMedia("(max-width: 680px), (pointer: coarse)");

/** A child that is null, undefined or empty is left out. */
function element(tag, attributes, ...children) {
  const isSvg = tag.startsWith("svg:");
  const made = isSvg
    ? document.createElementNS(byId("diagram").namespaceURI, tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

const quiet = (...children) => element("span", { class: "quiet" }, ...children);
const remark = (...children) => element("p", { class: "quiet" }, ...children);

/** The class attribute for those names whose value is true. */
function classes(wanted) {
  return Object.keys(wanted)
    .filter((name) => wanted[name])
    .join(" ");
}

/** Gives an element these children, but keeps the nodes that it can, so that a click or the focus outlasts news. */
function fill(parent, children) {
  const wanted = children.filter(Boolean).map((child) => (child instanceof Node ? child : new Text(child)));
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  wanted.forEach((node, place) => {
    const present = parent.childNodes[place];
    if (!present) parent.append(node);
    else if (present.cloneNode().isEqualNode(node.cloneNode())) fill(present, [...node.childNodes]);
    else present.replaceWith(node);
  });
}

/** A list of definitions, without those that have no value. */
function definitions(pairs) {
  const given = pairs.filter(([, ...value]) => value.some(Boolean));
  const children = given.flatMap(([name, ...value]) => [element("dt", {}, name), element("dd", {}, ...value)]);
  return given.length ? element("dl", {}, ...children) : null;
}

/** Spells out control characters and direction overrides. */
function printable(text) {
  const active = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
  return text.replace(active, (letter) => `\\u${padded(letter.charCodeAt(0).toString(16), 4)}`);
}

function localDay(time) {
  const date = new Date(time);
  return `${date.getFullYear()}-${padded(date.getMonth() + 1)}-${padded(date.getDate())}`;
}

const weekdayAndDay = (time) => `${new Date(time).toLocaleDateString("en", { weekday: "short" })} ${localDay(time)}`;

/** The start of the local day, or of one that is so many days later. */
function midnight(time, daysLater = 0) {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater).getTime();
}

function localSeconds(time) {
  const date = new Date(time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map((part) => padded(part)).join(":");
}

const localClock = (time) => `${localSeconds(time)}.${padded(new Date(time).getMilliseconds(), 3)}`;

function duration(milliseconds) {
  for (const [unit, size] of UNITS) {
    if (milliseconds >= 2 * size) return `${Math.round(milliseconds / size)} ${unit}`;
  }
  if (milliseconds >= 1e4) return `${Math.round(milliseconds / 1000)} s`;
  if (milliseconds >= 100) return `${Number((milliseconds / 1000).toFixed(1))} s`;
  return milliseconds >= 1 ? `${Math.round(milliseconds)} ms` : "under 1 ms";
}

function edgeText({ trigger, guard, effects }) {
  return trigger + (guard ? ` [${guard}]` : "") + (effects.length ? ` / ${effects.join(", ")}` : "");
}
