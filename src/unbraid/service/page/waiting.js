// The waiting list: it asks the server every few seconds, and keeps its filters in the address.

import * as api from "./api.js";
import { Card } from "./card.js";

const REFRESH_MS = 3000;
const MARKED = { handled: "Marked as handled.", dismissed: "Marked as not a request.", open: "The mark is taken back." };

const byId = (id) => document.getElementById(id);
const form = byId("filters");
const list = byId("requests");
let cards = new Map();
let pages = 1;
let latestRefresh = 0;

function filters() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
}

function fail(error) {
  // The browser raises a TypeError when there is no answer at all.
  const lost = error instanceof TypeError;
  byId("fault").textContent = lost ? "The server does not answer, so this list may be out of date." : error.message;
  byId("fault").hidden = false;
}

async function refresh() {
  const own = ++latestRefresh;
  try {
    const [found, channels] = await Promise.all([api.questions(filters(), pages), api.channels()]);
    // A slow answer must not replace a newer one.
    if (own !== latestRefresh) return;
    byId("fault").hidden = true;
    offerChannels(channels);
    showSummary(found, channels);
    showCards(found.questions);
  } catch (error) {
    fail(error);
  }
}

function offerChannels(names) {
  const menu = form.elements.channel;
  const offered = new Set([...menu.options].map((option) => option.value));
  for (const name of names) if (!offered.has(name)) menu.add(new Option(name, name));
}

function showSummary({ total, next }, channels) {
  const heading = form.elements.status.selectedOptions[0].text.toLowerCase();
  byId("total").textContent = total.toLocaleString("en");
  byId("heading").textContent = heading;
  document.title = `${total.toLocaleString("en")} ${heading} · unbraid`;
  byId("more").hidden = !next;
  byId("empty").hidden = total > 0;
  byId("empty").textContent = channels.length
    ? "No request matches. New ones appear here by themselves."
    : "No message has come yet. Connect a bot, or start the server with --load EXPORT.";
  const scope = [...filters()].filter(([name]) => ["channel", "since"].includes(name));
  byId("report").search = new URLSearchParams(scope);
}

/** Reuse the cards that stay, so that focus and open topics survive a refresh. */
function showCards(questions) {
  const before = cards;
  cards = new Map();
  for (const question of questions) {
    const key = JSON.stringify([question.channel, question.id]);
    cards.set(key, before.get(key) ?? new Card(mark, fail));
    cards.get(key).show(question);
  }
  for (const [key, card] of before) if (!cards.has(key)) card.element.remove();
  [...cards.values()].forEach(({ element }, at) => {
    if (list.children[at] !== element) list.insertBefore(element, list.children[at] ?? null);
  });
}

async function mark(question, status) {
  const place = [...list.children].findIndex((card) => card.contains(document.activeElement));
  try {
    await api.setStatus(question, status);
  } catch (error) {
    return fail(error);
  }
  const done = byId("done");
  const earlier = question.status in MARKED ? question.status : "open";
  done.hidden = false;
  done.querySelector("span").textContent = MARKED[status];
  done.querySelector("button").onclick = async () => {
    done.hidden = true;
    await api.setStatus(question, earlier).then(refresh, fail);
  };
  await refresh();
  // The button that had the focus is gone, so the keyboard goes on from the next request.
  list.children[Math.min(place, list.children.length - 1)]?.querySelector("summary").focus({ preventScroll: true });
}

async function keepUpToDate() {
  if (!document.hidden) await refresh();
  setTimeout(keepUpToDate, REFRESH_MS);
}

const asked = new URLSearchParams(location.search);
if (asked.get("channel")) offerChannels([asked.get("channel")]);
for (const menu of form.elements) {
  const wanted = [...menu.options].find((option) => option.value === asked.get(menu.name));
  if (wanted) wanted.selected = true;
}

form.addEventListener("change", () => {
  pages = 1;
  history.replaceState(null, "", `?${filters()}`);
  refresh();
});
byId("more").addEventListener("click", () => {
  pages += 1;
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
keepUpToDate();
