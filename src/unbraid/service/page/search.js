// The search box's hits, which take the list's place while it holds any words.

import * as api from "./api.js";
import { hitElement } from "./hit.js";
import { byId, counted } from "./parts.js";

const TYPING_PAUSE_MS = 250;
const MOST_HITS = 20;

let timer;
let latest = 0;

/** Search for `query`, the route's parameters, once the typing pauses. */
export function searchSoon(query) {
  clearTimeout(timer);
  const own = ++latest;
  if (!query.get("q")?.trim()) return show("", []);
  timer = setTimeout(async () => {
    byId("found").textContent = "Searching…";
    const outcome = await outcomeOf(query);
    // A slow answer must not replace a newer one.
    if (own === latest) show(...outcome);
  }, TYPING_PAUSE_MS);
}

async function outcomeOf(query) {
  try {
    const hits = await api.search(new URLSearchParams([...query, ["limit", MOST_HITS]]));
    return [hits.length ? `${counted(hits.length, "topic")}, the best first.` : "No topic matches.", hits];
  } catch (error) {
    return [`The search failed. ${error.message}`, []];
  }
}

function show(words, hits) {
  byId("found").textContent = words;
  byId("hits").replaceChildren(...hits.map(hitElement));
}
