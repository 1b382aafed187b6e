// The panel in which a reader corrects the message under the cursor, and reviews doubtful links.

const REVIEWED_EDITS = [EDITS.confirm, EDITS.parent, EDITS.noParent];

class Editor {
  constructor(store) {
    this.store = store;
    this.active = false;
    // While a second message is being chosen: the edit, its message, and the view to return to.
    this.choice = null;
    // During a review: the messages in order of doubt, and the position among them.
    this.review = null;
    this.buttons = Object.values(EDITS).filter((edit) => !edit.hidden).map((edit) => {
      const attributes = { "aria-keyshortcuts": edit.key };
      const key = element("kbd", { "aria-hidden": true }, edit.key);
      const button = element("button", attributes, element("span"), key);
      button.onclick = () => this.begin(edit);
      ui.edits.append(button);
      return { edit, button };
    });
    ui.correct.onclick = () => this.toggle();
    ui.review.onclick = () => this.toggleReview();
    ui.previous.onclick = () => this.stepReview(-1);
    ui.next.onclick = () => this.stepReview(1);
    ui.cancel.onclick = () => this.escape();
    ui.undo.onclick = () => this.travel("undo");
    ui.redo.onclick = () => this.travel("redo");
    ui.save.onclick = () => this.save();
    ui.load.onclick = () => ui.file.click();
    ui.file.onchange = () => this.loadFile();
    ui.discard.onclick = () => this.replaceAll(store.channels.map((each) => [each, new Map()]), "Corrections discarded");
    addEventListener("storage", () => {
      store.load();
      refresh();
    });
    addEventListener("beforeunload", (event) => store.unsaved && !store.kept && event.preventDefault());
  }

  toggle() {
    this.stop();
    this.active = !this.active;
    this.say("");
    if (!this.active) return;
    showPane("log");
    const { list } = log;
    list.moveTo(list.inView(list.cursor) ? list.cursor : list.firstInView());
    ui.log.focus();
  }

  /** Leave any review or half-made edit, which belong to one channel. */
  stop() {
    this.choice = this.review = null;
  }

  /** Act on a key, and return whether it was one of the editor's. */
  press({ key, ctrlKey, metaKey, shiftKey }) {
    const letter = key.toUpperCase();
    if (ctrlKey || metaKey) {
      const action = { Z: shiftKey ? ui.redo : ui.undo, S: ui.save }[letter];
      if (this.active) action?.click();
      return this.active && Boolean(action);
    }
    const control = { C: ui.correct, V: ui.review }[letter] ?? (this.active && this.controlFor(key));
    if (control) control.click();
    return Boolean(control);
  }

  controlFor(key) {
    const review = this.review && !this.choice ? { ArrowLeft: ui.previous, ArrowRight: ui.next } : {};
    const edit = this.buttons.find(({ edit }) => edit.key === key.toUpperCase());
    return edit?.button ?? { u: ui.undo, U: ui.redo, ...review }[key];
  }

  /** Give up a choice or a review. Return whether there was one. */
  escape() {
    const { choice, review } = this;
    if (choice) {
      this.choice = null;
      visit(choice.view, { replace: true });
    } else this.review = null;
    if (!choice && !review) return false;
    this.say("");
    ui.log.focus();
    return true;
  }

  begin(edit) {
    const message = log.current;
    ui.log.focus();
    if (!edit.ask?.(message)) return this.finish(edit, message);
    this.choice = { edit, message, view: currentView() };
    // What is wanted is most often outside the topic or the matches that are shown.
    showInLog(message, { replace: true });
    this.say("");
  }

  choose(other) {
    const { edit, message, view } = this.choice;
    const reason = edit.refuse(message, other);
    if (reason) return this.say(reason);
    this.choice = null;
    visit(view, { replace: true });
    ui.log.focus();
    this.finish(edit, message, other);
  }

  finish(edit, message, other) {
    const [words, changes] = edit.make(message, other);
    const rows = rowsAfter(chat, this.store.rowsOf(chat), changes);
    this.store.replace([[chat, rows]], { words, channel: chat.id, id: message.id });
    refresh(message);
    const reviewed = this.review?.messages[this.review.position] === message;
    if (reviewed && REVIEWED_EDITS.includes(edit)) this.stepReview(1);
    this.say(`${words}.`);
  }

  /** Undo or redo a step, and show the message that it was about. */
  travel(direction) {
    const { words, channel, id } = this.store[direction]();
    if (id !== undefined && channel !== chat.id) visit({ ...WHOLE_LOG, channel });
    const message = chat.byId.get(id);
    refresh(message);
    if (message && log.rowOf(message) < 0) showInLog(message);
    const position = this.review?.messages.indexOf(message) ?? -1;
    if (position >= 0) this.review.position = position;
    this.say(`${direction === "undo" ? "Undone" : "Redone"}: ${words.toLowerCase()}.`);
    ui.log.focus();
  }

  toggleReview() {
    if (this.review) return this.escape();
    const messages = chat.messages
      .filter((message) => isSpoken(message) && message.source === "model" && message.index > 0)
      .sort((a, b) => a.confidence - b.confidence);
    Object.assign(this, { active: true, choice: null, review: messages.length ? { messages, position: 0 } : null });
    if (!this.review) return this.say("No link here is left to the model.");
    this.update();
    this.stepReview(0);
  }

  stepReview(step) {
    const { review } = this;
    review.position = Math.max(0, review.position + step);
    const message = review.messages[review.position];
    if (message) showInLog(message, { replace: step !== 0 });
    else this.review = null;
    this.say(message ? "" : "That was the last link.");
    ui.log.focus();
  }

  save() {
    this.store.download();
    this.say("Saved. Apply the file with --corrections corrections.jsonl.");
  }

  async loadFile() {
    const [file] = ui.file.files;
    try {
      this.replaceAll(this.store.withFile(await file.text()), "Corrections loaded");
    } catch (error) {
      this.say(`${file.name} was not loaded: ${error.message}.`);
    }
    ui.file.value = "";
  }

  replaceAll(rows, words) {
    this.store.replace(rows, { words });
    refresh();
    this.say(`${words}.`);
    ui.log.focus();
  }

  say(words) {
    ui.said.textContent = words;
    this.update();
  }

  /** Bring the panel in line with the cursor and the corrections. */
  update() {
    const { active, choice, review, store } = this;
    const { count } = store;
    ui.editor.hidden = !active;
    ui.correct.setAttribute("aria-pressed", active);
    ui.correct.textContent = count ? `Correct (${NUMBER.format(count)})` : "Correct";
    const message = choice?.message ?? log.current;
    log.pointOut(active && message ? message : null, Boolean(choice));
    if (!active) return;
    for (const { edit, button } of this.buttons) {
      button.firstChild.textContent = edit.label(message);
      button.disabled = Boolean(choice) || !message || !edit.applies(message);
    }
    ui.review.setAttribute("aria-pressed", Boolean(review));
    ui.previous.hidden = ui.next.hidden = !review || Boolean(choice);
    ui.cancel.hidden = !choice;
    ui.undo.disabled = Boolean(choice) || !store.done.length;
    ui.redo.disabled = Boolean(choice) || !store.undone.length;
    ui.save.disabled = ui.discard.disabled = !count;
    ui.unkept.hidden = store.kept;
    ui.prompt.replaceChildren(gathered(this.prompt(message)));
  }

  prompt(message) {
    const { choice, review } = this;
    const strong = (words) => element("strong", {}, words);
    if (choice) return [strong(choice.edit.ask(message)), " ", quoted(message)];
    if (!message) return ["Choose a message to correct."];
    const reviewed = review?.messages[review.position] === message;
    const place = reviewed ? `Link ${review.position + 1} of ${NUMBER.format(review.messages.length)} · ` : "";
    const { parent } = message;
    const link = parent ? ["Replies to ", quoted(parent)] : ["Has no parent."];
    return [strong(`${place}${capitalised(sourceWords(message))}.`), " ", ...link];
  }
}
