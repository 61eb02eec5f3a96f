// Elements, times and durations. Text from the log reaches the page as text nodes or on a canvas, never as markup.

const DOINGS = {
  torch: "holds the torch",
  unsure: "is unsure of the torch",
  standby: "stands by",
  held: "holds",
  waiting: "waits for",
  lost: "has lost",
};

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const padded = (number, width = 2) => String(number).padStart(width, "0");

function element(tag, attributes, ...children) {
  const isSvg = tag.startsWith("svg:");
  const made = isSvg
    ? document.createElementNS(byId("diagram").namespaceURI, tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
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

function localClock(time) {
  const date = new Date(time);
  const parts = [date.getHours(), date.getMinutes(), date.getSeconds()].map((part) => padded(part));
  return `${parts.join(":")}.${padded(date.getMilliseconds(), 3)}`;
}

function duration(milliseconds) {
  for (const [unit, size] of [
    ["d", 864e5],
    ["h", 36e5],
    ["min", 6e4],
  ]) {
    if (milliseconds >= 2 * size) return `${Math.round(milliseconds / size)} ${unit}`;
  }
  return milliseconds >= 1000
    ? `${+(milliseconds / 1000).toFixed(1)} s`
    : `${Math.max(0, Math.round(milliseconds))} ms`;
}

function edgeText({ trigger, guard, effects }) {
  return trigger + (guard ? ` [${guard}]` : "") + (effects.length ? ` / ${effects.join(", ")}` : "");
}
