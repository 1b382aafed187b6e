// Making elements and words. Strings become text nodes, never markup.

function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function gathered(nodes) {
  const fragment = new DocumentFragment();
  for (const node of nodes) fragment.append(node);
  return fragment;
}

const NUMBER = new Intl.NumberFormat("en");
// Times are shown as the log gives them, whatever the reader's zone.
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

function counted(number, one, many = `${one}s`) {
  return `${NUMBER.format(number)} ${number === 1 ? one : many}`;
}

function percent(probability) {
  return `${Math.floor(probability * 100 + 1e-6)}%`;
}

function dateOf(seconds) {
  return DATE.format(seconds * 1000);
}

function clockOf(seconds) {
  return seconds === null ? "" : new Date(seconds * 1000).toISOString().slice(11, 16);
}

function durationOf(seconds) {
  if (seconds < 60) return "<1 min";
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

function capitalised(word) {
  return word[0].toUpperCase() + word.slice(1);
}

function clamp(value, lowest, highest) {
  return Math.max(lowest, Math.min(highest, value));
}

/** Return the last position in 0..count-1 whose rising `valueAt` is at most `value`, or 0. */
function lastAtMost(count, valueAt, value) {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (valueAt(middle) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
