// Connecting the keys and the controls, and starting the page.

function onKey(event) {
  if (event.defaultPrevented || event.altKey || event.isComposing) return;
  const { target, ctrlKey, metaKey, shiftKey, repeat } = event;
  const key = latinKey(event);
  const pressed = { key, target, ctrlKey, metaKey, shiftKey, repeat };
  const typing = target.matches("#search, select");
  pointAt(null);
  if (key === "Escape") escape();
  else if ((ctrlKey || metaKey) && key.toLowerCase() === "s" && editor.canSave) editor.save();
  else if (target === ui.search && ["Enter", "ArrowDown"].includes(key)) {
    showPane("log");
    (matches.length ? ui.log : ui.elsewhere.querySelector("button"))?.focus();
    if (log.list.cursor < 0) log.list.moveTo(0);
  } else if (typing || !(editor.press(pressed) || pressReadingKey(pressed))) return;
  event.preventDefault();
}

/** On a keyboard set to another script, go by the Latin letter that shares the key. */
function latinKey({ key, code, shiftKey }) {
  if (!/^Key[A-Z]$/.test(code) || /^[ -~]+$/.test(key)) return key;
  return shiftKey ? code.at(-1) : code.at(-1).toLowerCase();
}

function escape() {
  const hasLeftReview = editor.review && !editor.choice && view.jumps.length > 0;
  if (!hasLeftReview && editor.escape()) return;
  if (canGoBack()) goBack();
  else if (editor.active) editor.toggle();
  if (document.activeElement === ui.search) ui.log.focus();
}

/** Act on a key, and return whether it has a meaning. */
function pressReadingKey({ key, target, ctrlKey, metaKey }) {
  if (ctrlKey || metaKey) return false;
  const action = {
    "/": () => ui.search.focus(),
    p: goToParent,
    l: showPlaceInLog,
    o: () => ui.open.click(),
  }[key.toLowerCase()];
  if (action) {
    if (key !== "/") ui.log.focus();
    action();
    return true;
  }
  const moves = /^(Arrow(Up|Down)|Page|Home|End|[jk]$)/.test(key);
  if (!moves || !target.matches("body, button, input")) return false;
  ui.log.focus();
  if (["Home", "End"].includes(key)) log.list.moveTo(key === "End" ? Infinity : 0);
  else if (key.startsWith("Page") && log.messages.length) log.list.page(key === "PageDown" ? 1 : -1);
  else if (log.list.cursor < 0) log.list.setCursor(log.list.firstInView());
  return true;
}

/** Fill the menu of channels. A server has hundreds, so each stands under its category. */
function listChannels() {
  for (const [label, own] of Map.groupBy(channels, ({ category }) => category)) {
    const group = label ? ui.channel.appendChild(Object.assign(document.createElement("optgroup"), { label })) : ui.channel;
    group.append(gathered(own.map(({ name, id }) => new Option(name, id))));
  }
}

function start() {
  ui.channel.hidden = channels.length < 2;
  listChannels();
  ui.channel.onchange = () => switchChannel(channelCalled(ui.channel.value));
  // A query is one step in the history, however many keys it took.
  ui.search.oninput = () => changeFilter({ replace: Boolean(view.search && ui.search.value && !alone) });
  ui.speaker.onchange = ui.open.onchange = () => changeFilter();
  ui.system.onchange = () => visit({ system: ui.system.checked }, { replace: true });
  ui.order.onchange = listTopics;
  ui.back.onclick = () => {
    goBack();
    ui.log.focus();
  };
  ui["in-log"].onclick = () => {
    showPlaceInLog();
    ui.log.focus();
  };
  ui["show-log"].onclick = () => showPane("log");
  ui["show-topics"].onclick = () => showPane("topics");
  document.addEventListener("keydown", () => pendingClick?.(), { capture: true });
  document.addEventListener("keydown", onKey);
  ui.log.addEventListener("mousedown", () => (pendingClick = null));
  document.addEventListener("pointermove", ({ target, pointerType }) => {
    if (pointerType !== "touch" && target.closest) pointAt(timeline.topicAt(target) ?? null);
  });
  document.documentElement.addEventListener("pointerleave", () => pointAt(null));
  addEventListener("popstate", restore);
  if (HAS_ADDRESS) history.scrollRestoration = "manual";
  restore();
}

start();
