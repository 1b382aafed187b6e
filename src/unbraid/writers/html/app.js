// What is shown, and what each control does to it. `view` describes it, and `render` draws that.

const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));
const channels = channelFacts();
const NO_CHANNEL = { id: "", name: "", key: "", people: [], corrections: [], fixed: [] };
// Browsers refuse to change the address more often than some twenty times a second.
const ADDRESS_DELAY_MS = 200;
const DOUBLE_CLICK_MS = 350;
const MOST_JUMPS = 20;

let view;
let chat;
let search = null;
let matches = [];
// With a filter, each topic's first matching message.
let firstMatches = null;
// The topic that is shown alone.
let alone = null;
let pointedAt = null;
let addressTimer;
// What a click on a message's text will do, unless it turns out to be half of a double click.
let pendingClick = null;
// The view in which each channel was left, by its id.
const leftViews = new Map();

const store = new CorrectionStore(channels.length ? channels : [NO_CHANNEL]);
const editor = new Editor(store);
const log = new LogView(ui.log, { open: enterMessage, click: clickMessage, drawn: followLog, moved: followCursor });
const topicList = new TopicList(ui.topics, { open: pickTopic });
const timeline = new Timeline(ui.bars, ui.overview, { open: pickTopic, leave: noteJump, go: scrollToMessage });
const elsewhere = new Elsewhere(ui.elsewhere, channels, { open: switchChannel });

function currentView() {
  return { ...view, place: log.place(), pane: document.body.dataset.pane };
}

/** Change the view. The browser's Back undoes the change, unless `replace` is set. */
function visit(changes, { replace = false } = {}) {
  const left = currentView();
  pendingClick = null;
  leftViews.set(left.channel, left);
  if (!replace) writeAddress(left, "replaceState");
  const places = alone ? {} : isFiltered() ? { matchesPlace: left.place } : { logPlace: left.place };
  view = { ...left, ...places, jumps: [], ...changes };
  if (!replace) writeAddress(view, "pushState");
  render();
}

/** Return the changes that let `goBack` return to the present view. */
function asJump() {
  return { jumps: [...view.jumps, { ...currentView(), jumps: [] }].slice(-MOST_JUMPS) };
}

function noteJump() {
  view = { ...view, ...asJump() };
  showControls();
}

function restore() {
  clearTimeout(addressTimer);
  view = viewInAddress();
  showPane(view.pane ?? "log");
  render();
}

/** Draw the view again after a change to the corrections, keeping `message` under the cursor. */
function refresh(message) {
  const place = log.place();
  const row = message ? log.rowOf(message) : -1;
  const top = log.list.inView(row) ? log.list.topOf(row) : ui.log.clientHeight / 2;
  view = { ...view, place: message ? { id: message.id, top, cursor: true } : place };
  correctChat();
  if (alone && message) view.topic = message.topicStart.id;
  render({ listsChanged: true });
}

function render({ listsChanged = false } = {}) {
  const facts = channelCalled(view.channel ?? "");
  view = { ...view, channel: facts.id };
  if (facts.number !== chat?.number || !chat) openChannel(facts);
  const filter = JSON.stringify([facts.number, view.search, view.speaker, view.open, view.system]);
  if (listsChanged || filter !== chat.filter) applyFilter();
  chat.filter = filter;
  const topic = chat.byId.get(view.topic)?.topic;
  alone = topic?.number ? topic : null;
  pointedAt = null;
  showControls();
  elsewhere.show(alone ? null : search, chat, !matches.length);
  topicList.select(alone);
  log.show(chat, alone?.messages ?? matches, { pattern: search?.pattern, alone: Boolean(alone), place: view.place });
}

/** An address may be typed by hand, so a name that is not exact is taken in any case, with or without #. */
function channelCalled(name) {
  const loose = (text) => folded(text).replace(/^#/, "");
  const { channels } = store;
  return channels.find(({ id }) => id === name) ?? channels.find(({ id }) => loose(id) === loose(name)) ?? channels[0];
}

/** Show another channel with the same search, where it was left if that still fits. */
function switchChannel({ id }) {
  const { search, open } = view;
  const left = leftViews.get(id);
  const logPlace = left && (left.topic || isFiltered(left) ? left.logPlace : left.place);
  const fresh = { ...WHOLE_LOG, channel: id, search, open, logPlace, place: search.trim() || open ? null : logPlace };
  visit(left?.search === search && left.open === open ? left : fresh);
}

function openChannel(facts) {
  editor.stop();
  chat = loadChat(facts);
  correctChat();
  const spoken = new Map();
  for (const person of chat.people.filter((each) => each.spoken && each.name)) {
    spoken.set(person.name, (spoken.get(person.name) ?? 0) + person.spoken);
  }
  const names = [...spoken.keys()].sort(new Intl.Collator().compare);
  const options = names.map((name) => new Option(`${name} (${spoken.get(name)})`, name));
  ui.speaker.replaceChildren(new Option("Everyone", ""), gathered(options));
  ui.name.textContent = chat.name || "Chat";
  ui.channel.value = facts.id;
}

function correctChat() {
  applyCorrections(chat, store.rowsOf(chat));
  chat.systemLines = chat.messages.filter(isLoneSystemLine).length;
  ui.facts.textContent = [
    counted(chat.messages.length - chat.systemLines, "message"),
    counted(chat.topics.length, UNIT),
    counted(chat.people.filter((person) => person.spoken && person.name).length, "person", "people"),
    periodOf(chat),
  ].filter(Boolean).join(" · ");
  ui.system.nextElementSibling.textContent = counted(chat.systemLines, "system line");
  ui.open.nextElementSibling.textContent = counted(chat.messages.filter(isOpen).length, "open request");
  timeline.show(chat);
}

function isFiltered({ search, speaker, open } = view) {
  return Boolean(search.trim() || speaker || open);
}

function applyFilter() {
  const withSystem = view.system || !chat.topics.length;
  search = searchFor(view.search);
  matches = chat.messages.filter(
    (message) =>
      (withSystem || !isLoneSystemLine(message)) &&
      (!view.speaker || message.person.name === view.speaker) &&
      (!view.open || isOpen(message)) &&
      (!search || search.matches(message)),
  );
  firstMatches = isFiltered() ? new Map(matches.toReversed().map((each) => [each.topic, each])) : null;
  listTopics();
}

function listTopics() {
  const topics = firstMatches ? chat.topics.filter((topic) => firstMatches.has(topic)) : chat.topics;
  const total = counted(chat.topics.length, UNIT);
  ui["topic-count"].textContent = firstMatches ? `${NUMBER.format(topics.length)} of ${total}` : total;
  topicList.show(topics, ui.order.value, search?.pattern, firstMatches);
}

function showControls() {
  // Setting the value while it is typed would move the caret.
  if (ui.search.value !== view.search) ui.search.value = view.search;
  ui.speaker.value = view.speaker;
  ui.open.checked = view.open;
  ui.system.checked = view.system || !chat.topics.length;
  ui.back.hidden = !canGoBack();
  const isToList = alone && view.openedFrom === "topics";
  ui.back.textContent = view.jumps.length || isToList ? "← Back" : alone && isFiltered() ? "← Matches" : "← Whole log";
  ui["in-log"].hidden = !alone && !(isFiltered() && matches.length);
  ui.log.classList.toggle("selectable", Boolean(alone));
  ui.nothing.hidden = Boolean(alone) || matches.length > 0 || (Boolean(search) && channels.length > 1);
  ui["system-label"].hidden = Boolean(alone) || !chat.systemLines;
  if (alone) {
    const people = counted(peopleOf(alone).length, "person", "people");
    ui.status.textContent = `${titleOf(alone)} · ${people} · ${sizeOf(alone)}`;
  } else {
    ui.status.textContent = isFiltered() ? counted(matches.length, "match", "matches") : "Whole log";
  }
}

/** Take the filters from their controls. Clearing them returns to where the log was left. */
function changeFilter({ replace = false } = {}) {
  const filter = { search: ui.search.value, speaker: ui.speaker.value, open: ui.open.checked };
  const logPlace = alone || isFiltered() ? view.logPlace : log.place();
  visit({ ...filter, topic: null, place: isFiltered(filter) ? null : logPlace }, { replace });
}

function canGoBack() {
  return view.jumps.length > 0 || Boolean(alone) || isFiltered();
}

/** Return from a far jump, or else leave the topic that is shown alone, or else clear the filters. */
function goBack() {
  if (view.jumps.length) visit({ ...view.jumps.at(-1), jumps: view.jumps.slice(0, -1) });
  else if (canGoBack()) widen();
}

function widen() {
  const pane = alone && view.openedFrom;
  const leftAt = alone && isFiltered() ? view.matchesPlace : view.logPlace;
  // Someone who came by a link has no place to return to, and stays by the same message.
  visit({ ...(alone ? { topic: null } : WHOLE_LOG), place: leftAt ?? log.place() });
  if (pane) showPane(pane);
}

/** Return a place with the cursor on a message, which stays where it is if it is on the screen. */
function placeOf(message) {
  const { list } = log;
  const row = log.rowOf(message);
  const staysPut = list.inView(row) && list.topOf(row) >= 0;
  return { id: message.id, top: staysPut ? list.topOf(row) : ui.log.clientHeight / 2, cursor: true };
}

function openTopic(message, changes = {}) {
  if (!message.topic.number) return;
  const openedFrom = document.body.dataset.pane;
  visit({ topic: message.topicStart.id, place: placeOf(message), openedFrom, pane: "log", ...changes });
  log.revealMatch();
  if (showPane("log")) ui.log.focus();
}

/** Show a message among all the others, low on the screen so that what it may answer is in view. */
function showInLog(message, options) {
  const staysPut = !alone && !isFiltered() && editor.choice;
  const place = staysPut ? placeOf(message) : { id: message.id, top: ui.log.clientHeight * 0.6, cursor: true };
  showPane("log");
  visit({ ...WHOLE_LOG, place }, options);
}

/** Show in the whole log the message that is being read, which stays where it is on the screen. */
function showPlaceInLog() {
  const place = log.place();
  if (place && (alone || isFiltered())) visit({ ...WHOLE_LOG, place: { ...place, cursor: true }, ...asJump() });
}

function pickTopic(topic) {
  if (editor.choice?.edit === EDITS.merge) editor.choose(topic.messages[0]);
  else openTopic(firstMatches?.get(topic) ?? topic.messages[0]);
}

function enterMessage(message) {
  if (editor.choice) editor.choose(message);
  else if (alone) widen();
  else openTopic(message);
}

function clickMessage(message, { target, pointerType }) {
  if (editor.choice) editor.choose(message);
  else if (target.closest(".to-parent, .quote")) goToParent();
  else if (!alone && (!editor.active || target.closest(".badge"))) {
    const open = () => openTopic(message);
    if (pointerType === "touch" || !target.closest(".text")) open();
    else {
      pendingClick = open;
      setTimeout(() => pendingClick === open && open(), DOUBLE_CLICK_MS);
    }
  }
  // The row may have been drawn again, and its button with it.
  if (!ui.log.contains(document.activeElement)) ui.log.focus();
}

/** Under a filter the nearest row may be the one at the top already, and `isOnward` then takes the next. */
function scrollToMessage(message, isOnward) {
  showPane("log");
  if (alone) visit({ topic: null, jumps: view.jumps });
  if (!matches.length) return;
  const least = isOnward ? Math.min(log.list.firstInView() + 1, matches.length - 1) : 0;
  log.list.scrollTo(Math.max(least, log.rowNear(message)), 0);
}

function goToParent() {
  const parent = log.current?.parent;
  if (!parent) return;
  const row = log.rowOf(parent);
  if (row < 0) openTopic(parent, asJump());
  else visit({ place: placeOf(parent), ...(log.list.inView(row) ? { jumps: view.jumps } : asJump()) });
}

/** On a narrow screen, switch panes. Return whether the log was out of sight. */
function showPane(pane) {
  const wasHidden = getComputedStyle(ui.log).visibility === "hidden";
  document.body.dataset.pane = pane;
  ui["show-log"].setAttribute("aria-pressed", pane === "log");
  ui["show-topics"].setAttribute("aria-pressed", pane === "topics");
  return wasHidden;
}

function followLog() {
  followCursor();
  if (!log.messages.length) return;
  const visible = log.messages.slice(log.list.firstInView(), log.list.lastInView() + 1);
  const shown = alone ? alone.messages : visible;
  timeline.follow(shown[0], shown.at(-1));
  const opening = visible.find((message) => message.topic.number && startsTopic(message));
  const newest = visible.reduce((a, b) => (b.topic.number > a.topic.number ? b : a));
  if (!alone) topicList.follow((opening ?? newest).topic);
  light();
}

function followCursor() {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => writeAddress(currentView(), "replaceState"), ADDRESS_DELAY_MS);
  editor.update();
  light();
}

/** Pick out one topic wherever it is drawn: the one pointed at, else the one under the cursor. */
function light() {
  const byKeys = ui.log.matches(":focus-visible") && log.list.inView(log.list.cursor);
  const number = (pointedAt ?? alone ?? (byKeys ? log.current.topic : null))?.number;
  for (const node of document.querySelectorAll("[data-topic]")) {
    const everyRow = alone && node.matches(".message");
    const lit = Boolean(number) && Number(node.dataset.topic) === number && !everyRow;
    node.classList.toggle("lit", lit);
  }
}

function pointAt(topic) {
  if (topic === pointedAt) return;
  pointedAt = topic;
  light();
}
