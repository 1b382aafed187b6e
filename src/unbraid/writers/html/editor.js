// The panel in which a reader corrects the message under the cursor, or the one under review.

const REVIEWED_EDITS = [EDITS.confirm, EDITS.parent, EDITS.noParent];

class Editor {
  constructor(store) {
    this.store = store;
    this.active = false;
    // While a second message is being chosen: the edit, its message, and the view to return to.
    this.choice = null;
    this.review = null;
    // A review that ran to its end, which an undo takes up again.
    this.finished = null;
    this.isDiscarding = false;
    const byKey = Map.groupBy(Object.values(EDITS).filter((edit) => !edit.hidden), (edit) => edit.key);
    this.buttons = [...byKey].map(([key, edits]) => {
      const attributes = { "aria-keyshortcuts": key };
      const button = element("button", attributes, element("span"), element("kbd", { "aria-hidden": true }, key));
      onSingleClick(button, () => this.begin(this.offered(edits)));
      ui.edits.append(button);
      return { key, edits, button };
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
    ui.discard.onclick = () => this.askToDiscard();
    onSingleClick(ui.yes, () => this.answer(true));
    onSingleClick(ui.no, () => this.answer(false));
    addEventListener("storage", ({ key }) => {
      const changed = store.channels.filter((channel) => key === null || key === storageKey(channel));
      for (const channel of changed) store.load(channel);
      if (changed.length) refresh();
    });
    addEventListener("beforeunload", (event) => store.unsaved && !store.kept && event.preventDefault());
  }

  /** The message that an edit is about. */
  get message() {
    return this.choice?.message ?? this.review?.message ?? log.current;
  }

  offered(edits) {
    return edits.find((edit) => this.message && edit.applies(this.message)) ?? edits[0];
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
    this.choice = this.review = this.finished = null;
    this.isDiscarding = false;
  }

  /** Act on a key, and return whether it was one of the editor's. */
  press({ key, ctrlKey, metaKey, shiftKey, repeat }) {
    const letter = key.toUpperCase();
    if (ctrlKey || metaKey) {
      const control = this.active && letter === "Z" && (shiftKey ? ui.redo : ui.undo);
      if (control) control.click();
      return Boolean(control);
    }
    const control = { C: ui.correct, V: ui.review }[letter] ?? (this.active && this.controlFor(key));
    // A key that is held down would go on to links that nobody has seen.
    if (control && !(repeat && key.length === 1)) control.click();
    return Boolean(control);
  }

  controlFor(key) {
    const choice = /^[1-9]$/.test(key) && ui.choices.children[key - 1];
    const review = this.review && !this.choice ? { ArrowLeft: ui.previous, ArrowRight: ui.next } : {};
    const edit = this.buttons.find((each) => each.key === key.toUpperCase());
    return choice || (edit?.button ?? { u: ui.undo, U: ui.redo, ...review }[key]);
  }

  /** Give up a question, a choice or a review. Return whether there was one. */
  escape() {
    const { choice, review, isDiscarding } = this;
    if (isDiscarding) this.isDiscarding = false;
    else if (choice) {
      this.choice = null;
      visit(choice.view, { replace: true });
    } else if (review) this.review = null;
    else return false;
    this.say("");
    ui.log.focus();
    return true;
  }

  begin(edit) {
    const { message } = this;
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
    if (this.review && REVIEWED_EDITS.includes(edit)) this.stepReview(1, `${words}.`);
    else this.say(`${words}.`);
  }

  /** Give the message under review one of the parents on offer. */
  pick(parent) {
    const { message } = this;
    const edit = parent === message.parent ? EDITS.confirm : parent ? EDITS.parent : EDITS.noParent;
    this.finish(edit, message, parent);
  }

  /** Undo or redo a step, and show the message that it was about. */
  travel(direction) {
    const { words, channel, id } = this.store[direction]();
    if (id !== undefined && channel !== chat.id) visit({ ...WHOLE_LOG, channel });
    const message = chat.byId.get(id);
    refresh(message);
    if (message && log.rowOf(message) < 0) showInLog(message);
    const review = this.review ?? this.finished;
    const position = review?.messages.indexOf(message) ?? -1;
    if (position >= 0) this.review = Object.assign(review, { position });
    else if (message) this.review = null;
    this.say(`${direction === "undo" ? "Undone" : "Redone"}: ${words.toLowerCase()}.`);
    ui.log.focus();
  }

  toggleReview() {
    if (this.review) return this.escape();
    const review = new Review(chat);
    Object.assign(this, { active: true, choice: null, review: review.message ? review : null });
    if (!this.review) return this.say("This channel has no doubtful link left.");
    this.update();
    this.stepReview(0);
  }

  stepReview(step, said = "") {
    const { review } = this;
    review.position = Math.max(0, review.position + step);
    if (review.message) showInLog(review.message, { replace: step !== 0 });
    else [this.review, this.finished] = [null, review];
    this.say(review.message ? said : `${said} That was the last doubtful link.`.trim());
    ui.log.focus();
  }

  get canSave() {
    return this.store.count + this.store.unsaved > 0;
  }

  save() {
    this.store.download();
    this.say(`Saved ${counted(this.store.count, "row")}. Apply the file with --corrections corrections.jsonl.`);
  }

  async loadFile() {
    const [file] = ui.file.files;
    try {
      const { merged, applied, faults } = withFile(this.store, new Uint8Array(await file.arrayBuffer()));
      if (!applied) throw new Error(faults.length ? `no row applies here; ${faults[0]}` : "it holds no correction");
      const leftOut = faults.length ? ` Left out ${NUMBER.format(faults.length)}: ${faults[0]}.` : "";
      this.replaceAll(merged, `Loaded ${counted(applied, "row")}`, leftOut);
    } catch (error) {
      this.say(`${file.name} was not loaded: ${error.message}.`);
    }
    ui.file.value = "";
  }

  askToDiscard() {
    this.isDiscarding = true;
    this.update();
    ui.no.focus();
  }

  /** Return the words and the two answers of what has to be asked, if anything does. */
  question() {
    const { store } = this;
    if (this.isDiscarding) {
      const where = store.channels.length > 1 ? ", in all channels" : "";
      const fixed = store.channels.some((each) => each.fixed.length) ? " Those that are part of the saved results stay." : "";
      return [`Discard the corrections of ${counted(store.discardable, "message")}${where}?${fixed}`, "Discard", "Cancel"];
    }
    const dispute =
      `For ${counted(store.disputed, "message")}, this browser holds other corrections than the file ` +
      "that the page was made with. The page shows the file's.";
    return store.disputed ? [dispute, "Use the browser's", "Keep the file's"] : [];
  }

  answer(isYes) {
    if (this.isDiscarding) {
      this.escape();
      if (isYes) this.replaceAll(this.store.channels.map((each) => [each, new Map()]), "Corrections discarded");
      return;
    }
    const words = isYes ? "The browser's corrections were taken" : "The file's corrections were kept";
    this.store.settle(isYes, { words });
    this.showChange(`${words}.`);
  }

  replaceAll(rows, words, remark = "") {
    this.store.replace(rows, { words });
    this.showChange(`${words}.${remark}`);
  }

  showChange(said) {
    refresh();
    this.say(said);
    ui.log.focus();
  }

  say(words) {
    ui.said.textContent = words;
    this.update();
  }

  /** Bring the panel in line with the cursor and the corrections. */
  update() {
    const { active, choice, review, store, message } = this;
    const { count, unsaved } = store;
    const counts = unsaved ? `${NUMBER.format(unsaved)} unsaved` : count && NUMBER.format(count);
    ui.correct.textContent = counts ? `Correct (${counts})` : "Correct";
    ui.correct.classList.toggle("unsaved", unsaved > 0);
    ui.correct.setAttribute("aria-pressed", active);
    const question = this.question();
    ui.question.hidden = !question.length;
    question.forEach((words, at) => setText(ui.question.children[at], words));
    ui.editor.hidden = !active;
    ui.editor.classList.toggle("reviewing", Boolean(review));
    const parents = this.offerParents();
    log.pointOut(active && (choice || review ? message : message?.parent), parents);
    if (!active) return;
    for (const { edits, button } of this.buttons) {
      const edit = this.offered(edits);
      setText(button.firstChild, edit.label(message));
      button.disabled = Boolean(choice) || !message || !edit.applies(message);
    }
    ui.review.setAttribute("aria-pressed", Boolean(review));
    ui.previous.hidden = ui.next.hidden = !review || Boolean(choice);
    ui.cancel.hidden = !choice;
    ui.undo.disabled = Boolean(choice) || !store.done.length;
    ui.redo.disabled = Boolean(choice) || !store.undone.length;
    ui.save.disabled = !this.canSave;
    ui.discard.disabled = !store.discardable;
    ui.unkept.hidden = store.kept;
    ui.prompt.replaceChildren(gathered(this.prompt(message)));
  }

  /** During a review, list the message's possible parents, and return them. */
  offerParents() {
    const message = this.choice ? null : this.review?.message;
    const choices = message ? parentChoices(chat, message) : [];
    const listed = JSON.stringify([message?.id, choices.map(([parent]) => parent?.id)]);
    // A button that was replaced while it was pressed would lose the click.
    if (listed !== this.listed) {
      const buttons = choices.map((each, at) => onSingleClick(choiceButton(each, at), () => this.pick(each[0])));
      ui.choices.replaceChildren(...buttons);
    }
    this.listed = listed;
    ui.choices.hidden = !message;
    return choices.map(([parent]) => parent);
  }

  prompt(message) {
    const { choice, review } = this;
    const strong = (words) => element("strong", {}, words);
    if (choice) return [strong(choice.edit.ask(message)), " ", quoted(message)];
    if (review) return [strong(`Link ${review.position + 1} of ${NUMBER.format(review.messages.length)}`), " · ", quoted(message)];
    if (!message) return ["Choose a message to correct."];
    const link = message.parent ? ["Replies to ", quoted(message.parent)] : ["Has no parent."];
    return [strong(`${capitalised(sourceWords(message))}.`), " ", ...link];
  }
}

/** The second click of a double click would act on whatever the first one brought up. */
function onSingleClick(button, action) {
  button.onclick = ({ detail }) => detail > 1 || action();
  return button;
}
