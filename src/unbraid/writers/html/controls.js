// Connecting the keys and the controls, and starting the page.

function onKey(event) {
  if (event.defaultPrevented || event.altKey || event.isComposing) return;
  const { target, ctrlKey, metaKey, shiftKey } = event;
  const key = latinKey(event);
  const pressed = { key, target, ctrlKey, metaKey, shiftKey };
  const typing = target.matches("#search, select");
  pointAt(null);
  if (key === "Escape") escape();
  else if (target === ui.search && ["Enter", "ArrowDown"].includes(key)) {
    showPane("log");
    ui.log.focus();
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
  if (editor.escape()) return;
  if (alone || isFiltered()) goBack();
  else if (editor.active) editor.toggle();
  if (document.activeElement === ui.search) ui.log.focus();
}

/** Act on a key, and return whether it has a meaning. */
function pressReadingKey({ key, target, ctrlKey, metaKey }) {
  if (ctrlKey || metaKey) return false;
  const action = {
    "/": () => ui.search.focus(),
    p: goToParent,
    l: () => ui["in-log"].click(),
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
  else if (log.list.cursor < 0) log.list.moveTo(log.list.firstInView());
  return true;
}

function start() {
  ui.channel.hidden = channels.length < 2;
  ui.channel.append(gathered(channels.map(({ name }) => new Option(name))));
  ui.channel.onchange = () => {
    visit({ ...WHOLE_LOG, channel: channels[ui.channel.selectedIndex].id, search: view.search, open: view.open });
  };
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
    if (log.messages.length) showInLog(log.current ?? log.messages[log.list.firstInView()]);
    ui.log.focus();
  };
  ui["show-log"].onclick = () => showPane("log");
  ui["show-topics"].onclick = () => showPane("topics");
  document.addEventListener("keydown", onKey);
  document.addEventListener("pointermove", ({ target, pointerType }) => {
    if (pointerType !== "touch" && target.closest) pointAt(timeline.topicAt(target) ?? null);
  });
  document.documentElement.addEventListener("pointerleave", () => pointAt(null));
  addEventListener("popstate", restore);
  if (HAS_ADDRESS) history.scrollRestoration = "manual";
  restore();
}

start();
