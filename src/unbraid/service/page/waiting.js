// The waiting list: it asks the server every few seconds, and keeps its filters in the address.

import * as api from "./api.js";
import { RequestList } from "./list.js";
import { Marks } from "./marks.js";
import { byId, setText, stamp } from "./parts.js";
import { searchSoon } from "./search.js";

const REFRESH_MS = 3000;
// A page that nobody has touched for this long rearranges its list by itself.
const IDLE_MS = 120_000;
// A click that comes this soon after that was aimed at the list as it was before.
const REACTION_MS = 1500;

const form = byId("filters");
const list = new RequestList(byId("requests"), { mark, changed: offerUpdate });
const marks = new Marks({ marked: showMark, failed: refresh });
let pages = 1;
let latestRefresh = 0;
// Whether the reader has asked for the list as it is now, and not yet got it.
let isUpdateWanted = true;
let touchedAt = performance.now();
let movedAt = -Infinity;

function filters(...names) {
  return new URLSearchParams([...new FormData(form)].filter(([name, value]) => value && names.includes(name)));
}

async function refresh() {
  const own = ++latestRefresh;
  try {
    const query = filters("status", "channel", "since", "order");
    const [found, channels] = await Promise.all([api.questions(query, pages), api.channels()]);
    // A slow answer must not replace a newer one.
    if (own !== latestRefresh) return;
    byId("offline").hidden = true;
    offerChannels(channels);
    showCards(found);
    showSummary(found, channels);
  } catch (error) {
    if (own !== latestRefresh) return;
    setText(byId("offline"), `This list may be out of date. ${error.message}`);
    byId("offline").hidden = false;
  }
}

function showCards({ questions, next }) {
  if (isUpdateWanted) list.rearrange(questions);
  else list.update(questions, Boolean(next));
  isUpdateWanted = false;
  if (!list.summary || performance.now() - touchedAt < IDLE_MS) return;
  list.rearrange(questions);
  movedAt = performance.now();
}

function offerUpdate() {
  byId("update").hidden = !list.summary;
  setText(byId("update"), `Update the list: ${list.summary}`);
}

function offerChannels(names) {
  const menu = form.elements.channel;
  const offered = new Set([...menu.options].map((option) => option.value));
  for (const name of names) if (!offered.has(name)) menu.add(new Option(name, name));
}

function showSummary({ total, next, clock }, channels) {
  const heading = form.elements.status.selectedOptions[0].text.toLowerCase();
  byId("total").textContent = total.toLocaleString("en");
  byId("heading").textContent = heading;
  document.title = `${total.toLocaleString("en")} ${heading} · unbraid`;
  const start = clock.live ? "the present" : `the latest message, ${stamp(clock.time)}`;
  setText(byId("clock"), channels.length ? `Ages and periods count back from ${start}.` : "");
  byId("more").hidden = !next;
  byId("empty").hidden = list.cards.size > 0;
  byId("empty").textContent = channels.length
    ? "No request matches. New ones appear here by themselves."
    : "No message has come yet. Connect a bot, or start the server with --load EXPORT.";
  byId("report").search = filters("channel", "since");
}

function mark(card, status) {
  if (performance.now() - movedAt < REACTION_MS) return marks.refuse(card.question, "The list had just moved.");
  // The button is about to go, so the keyboard goes on from the next request.
  const next = card.element.nextElementSibling ?? card.element;
  next.querySelector("summary").focus({ preventScroll: true });
  marks.mark(card.question, status);
}

function showMark(question, outcome) {
  list.cardOf(question)?.show(question, question.status === form.elements.status.value ? "" : outcome);
  offerUpdate();
  refresh();
}

function update() {
  isUpdateWanted = true;
  return refresh();
}

function applyFilters() {
  history.replaceState(null, "", `?${filters(...[...form.elements].map(({ name }) => name))}`);
  document.body.classList.toggle("searching", Boolean(form.elements.q.value.trim()));
  searchSoon(filters("q", "channel", "answered"));
}

function onKey(event) {
  const { target, ctrlKey, metaKey, altKey, shiftKey, repeat } = event;
  const key = event.key.toLowerCase();
  if (target === form.elements.q || altKey || repeat) return;
  const isPlain = !ctrlKey && !metaKey && !target.matches("select");
  if (isPlain ? key === "u" : (ctrlKey || metaKey) && key === "z" && !shiftKey) marks.undo();
  else if (isPlain && key === "/") form.elements.q.focus();
  else if (isPlain && key === ".") update();
  else return;
  event.preventDefault();
}

async function keepUpToDate() {
  if (!document.hidden) await refresh();
  setTimeout(keepUpToDate, REFRESH_MS);
}

const asked = new URLSearchParams(location.search);
if (asked.get("channel")) offerChannels([asked.get("channel")]);
for (const menu of form.querySelectorAll("select")) {
  const wanted = [...menu.options].find((option) => option.value === asked.get(menu.name));
  if (wanted) wanted.selected = true;
}
form.elements.q.value = asked.get("q") ?? "";

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  applyFilters();
  if (target === form.elements.q) return;
  pages = 1;
  update();
});
byId("more").addEventListener("click", () => {
  pages += 1;
  refresh();
});
byId("update").addEventListener("click", async () => {
  const hadNew = list.heldBack > 0;
  await update();
  if (hadNew && form.elements.order.value === "newest") scrollTo(0, 0);
});
document.addEventListener("keydown", onKey);
for (const name of ["pointermove", "pointerdown", "keydown", "wheel"]) {
  document.addEventListener(name, () => (touchedAt = performance.now()), { passive: true });
}
document.addEventListener("visibilitychange", () => document.hidden || refresh());
applyFilters();
keepUpToDate();
