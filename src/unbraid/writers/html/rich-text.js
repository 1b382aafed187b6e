// A message's text with its code, its links and its direction.

const NO_TEXT = "(no text)";
const CODE_BLOCK = /\n?```(?:([\w+#-]{1,20})\n|\n)?([^]*?)\n?```\n?/;
const INLINE_CODE = /`([^`\n]+)`/;
// An address ends at markup, at an invisible character, and at the punctuation of scripts that put
// no space after it.
const ADDRESS = /https?:\/\/[^\s<>"`|\p{C}«»“”‘’…،؛؟\u3001-\u3003\u3008-\u301f！（），：；？］｝]+/giu;
const CLOSERS = { ")": "(", "]": "[", "}": "{" };
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

function isBlank(text) {
  return !/[^\s\p{Cf}]/u.test(text);
}

/** Return the element for a message's text, with matches of `pattern` marked. */
function richText(text, pattern) {
  if (isBlank(text)) return element("div", { class: "text blank" }, NO_TEXT);
  const parts = text.split(CODE_BLOCK).map((part, i, all) => {
    if (i % 3 === 0) return prose(part, pattern);
    if (i % 3 === 1) return "";
    // What looks like the name of a language may be the first line of the code, so it is shown.
    const language = all[i - 1] && element("small", {}, highlighted(all[i - 1], pattern), "\n");
    return element("pre", { dir: "ltr" }, language, linked(part, pattern));
  });
  return element("div", { class: "text" }, gathered(parts));
}

function prose(text, pattern) {
  const inline = (line) =>
    gathered(line.split(INLINE_CODE).map((part, i) => {
      const content = linked(part, pattern);
      return i % 2 ? element("code", { dir: "ltr" }, content) : content;
    }));
  if (!RIGHT_TO_LEFT.test(text)) return inline(text);
  const lines = text.split("\n");
  return gathered(lines.map((line) => element("div", { dir: directionOf(line) }, inline(line || " "))));
}

/** Go by most of the words, since a name or a term in Latin letters often comes first. */
function directionOf(text) {
  if (!RIGHT_TO_LEFT.test(text)) return "ltr";
  const words = text.replace(/`[^`]*`|^\S+[:,] |@\S+/g, " ").split(/\s+/).filter((w) => /\p{L}/u.test(w));
  const leftward = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  const bonus = RIGHT_TO_LEFT.test(words[0] ?? "") ? 2 : 1;
  return leftward * bonus >= words.length - leftward ? "rtl" : "ltr";
}

function linked(text, pattern) {
  const nodes = [];
  const finder = new RegExp(ADDRESS);
  let done = 0;
  for (let found; (found = finder.exec(text)); finder.lastIndex = done) {
    const address = trimmedAddress(found[0], text[found.index - 1]);
    nodes.push(highlighted(text.slice(done, found.index), pattern));
    nodes.push(webLink(address, highlighted(address, pattern)));
    done = found.index + address.length;
  }
  return gathered([...nodes, highlighted(text.slice(done), pattern)]);
}

/** Cut an address at a bracket that it did not open, and drop the punctuation that follows it. */
function trimmedAddress(address, before) {
  const open = { "(": 0, "[": 0, "{": 0 };
  let end = 0;
  for (; end < address.length; end++) {
    const character = address[end];
    if (character in open) open[character]++;
    else if (character in CLOSERS && !open[CLOSERS[character]]--) break;
  }
  // An address can end in an underscore, so one is dropped only if it closes emphasis.
  const trailing = `.,;:!?'*~([{${before === "_" ? "_" : ""}`;
  while (trailing.includes(address[end - 1])) end--;
  return address.slice(0, end);
}

/** Return a link if the address is on the web, else its content alone. */
function webLink(address, ...content) {
  if (!/^https?:\/\/./i.test(address)) return element("span", {}, ...content);
  const attributes = { href: address, target: "_blank", rel: "noopener noreferrer", tabindex: -1 };
  return element("a", { ...attributes, dir: "ltr" }, ...content);
}

/** Return "ana: the start of what she said". */
function quoted({ person, text }) {
  const words = isBlank(text) ? NO_TEXT : text.slice(0, 200);
  const said = element("bdi", { dir: directionOf(words) }, words);
  return gathered([element("bdi", {}, person.name), ": ", said]);
}
