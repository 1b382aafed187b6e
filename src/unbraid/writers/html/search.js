// Finding the messages that hold every word of a query.

/**
 * Return null for an empty query. Otherwise `matches(message)` says whether the text or the name
 * holds each word and each "quoted phrase", in any case, and `pattern` finds any of them.
 */
function searchFor(query) {
  const terms = [...query.normalize().matchAll(/["“„]([^"“”]+)["“”]|\S+/g)]
    .map(([word, phrase]) => (phrase ?? word.replace(/^["“„]/, "")).trim())
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((term) => term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, "\\s+"));
  if (!terms.length) return null;
  const each = terms.map((term) => new RegExp(term, "iu"));
  return {
    pattern: new RegExp(`(${terms.join("|")})`, "iu"),
    matches: ({ text, person }) => each.every((term) => term.test(text) || term.test(person.name)),
  };
}

function highlighted(text, pattern) {
  if (!pattern) return text;
  return gathered(text.split(pattern).map((part, i) => (i % 2 ? element("mark", {}, part) : part)));
}
