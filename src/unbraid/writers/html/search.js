// Finding the messages that hold every word of a query, whatever their case, accents and quotes.

const ASCII = /^[\0-\x7f]*$/;
// Only marks that writers often leave out. In Hindi, Thai or Japanese a mark makes another letter.
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u00ad\u200b-\u200f\ufe0f]/g;
const PLAIN_FORMS = {
  "‘": "'", "’": "'", "ʼ": "'", "“": '"', "”": '"', "„": '"', "‐": "-", "–": "-", "—": "-",
  ł: "l", ø: "o", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ",
};
const VARIANTS = new RegExp(`[${Object.keys(PLAIN_FORMS).join("")}]`, "g");

function folded(text) {
  if (ASCII.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").toLowerCase().replace(ACCENTS, "");
  return bare.replace(VARIANTS, (variant) => PLAIN_FORMS[variant]).normalize();
}

/**
 * Return null for an empty query. Otherwise `matches(message)` says whether the text or the name
 * holds each word and each "quoted phrase", and `pattern` finds any of them in folded text.
 */
function searchFor(query) {
  if (!query.trim()) return null;
  const terms = [...folded(query).matchAll(/"\s*([^"\s][^"]*)"|\S+/g)]
    .map(([word, phrase]) => (phrase ?? word.replace(/^"(?=[^"])/, "")).trim())
    .sort((a, b) => b.length - a.length)
    .map((term) => term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, "\\s+"));
  const each = terms.map((term) => new RegExp(term));
  const holds = (term, message) =>
    term.test((message.folded ??= folded(message.text))) ||
    term.test((message.person.folded ??= folded(message.person.name)));
  return {
    pattern: each.length ? new RegExp(terms.join("|"), "g") : null,
    matches: (message) => each.length > 0 && each.every((term) => holds(term, message)),
  };
}

/** Return the [start, end] of each match of `pattern` in a text that has not been folded. */
function matchesIn(text, pattern) {
  if (!pattern) return [];
  const [starts, ends] = [[], []];
  let plain = "";
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
    plain += folded(letter);
    while (starts.length < plain.length) {
      starts.push(index);
      ends.push(index + letter.length);
    }
  }
  return [...plain.matchAll(pattern)].map(({ 0: found, index }) => [starts[index], ends[index + found.length - 1]]);
}

function highlighted(text, pattern) {
  const nodes = [];
  let done = 0;
  for (const [start, end] of matchesIn(text, pattern)) {
    if (start < done) continue;
    nodes.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
    done = end;
  }
  return done ? gathered([...nodes, text.slice(done)]) : text;
}

/** Return a line of a text that starts shortly before its first match. */
function matchLine(whole, pattern) {
  const from = Math.max(0, (matchesIn(whole, pattern)[0]?.[0] ?? 0) - 15);
  const text = (from ? "…" : "") + whole.slice(from, from + 200);
  return element("div", { class: "match", dir: directionOf(text) }, highlighted(text, pattern));
}
