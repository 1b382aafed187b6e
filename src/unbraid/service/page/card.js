// One request in the list. A card changes its height only when the reader asks for that, so that
// the buttons below it stay where they were aimed at.

import * as api from "./api.js";
import { hitElement } from "./hit.js";
import { TopicView, age, copyOf, counted, setLink, setText, stamp } from "./parts.js";

const MARKS_BY_STATUS = {
  open: ["handled", "dismissed"],
  answered: ["reopened", "dismissed"],
  solved: ["reopened", "dismissed"],
};

// Each look-up costs the server a search, so they are made one at a time, and only for cards in view.
let lookUps = Promise.resolve();

export class Card {
  /** `hooks` has mark(card, status) for a button, and frozen() for when content no longer fits. */
  constructor(hooks) {
    this.element = copyOf("request");
    this.hooks = hooks;
    this.topic = new TopicView(this.part("details"));
    this.buttons = [...this.element.querySelectorAll("button[value]")];
    for (const button of this.buttons) {
      // The second half of a double click would land on the button that has taken this one's place.
      button.addEventListener("click", (event) => event.detail > 1 || hooks.mark(this, button.value));
    }
    this.part(".similar-button").addEventListener("click", ({ currentTarget }) => {
      const similar = this.part(".similar");
      similar.hidden = !similar.hidden;
      currentTarget.setAttribute("aria-expanded", !similar.hidden);
    });
    this.watcher = new IntersectionObserver((entries) => {
      this.isInView = entries.at(-1).isIntersecting;
      if (this.isInView) lookUps = lookUps.then(() => this.findSimilar());
    });
    this.watcher.observe(this.element);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  /** `note` says why the request no longer belongs on the list, if it does not. */
  show(question, note = "") {
    const text = this.part(".text");
    if (this.question && this.question.text !== question.text) this.freeze(text);
    Object.assign(this, { question, note });
    setText(text, question.text);
    setText(this.part(".asker"), question.asker);
    setText(this.part(".channel"), question.channel);
    setText(this.part("time"), age(question.age_seconds));
    this.part("time").title = stamp(question.time);
    // Rules give only 0 or 1, which says nothing of how sure they are.
    const isEstimate = question.status === "open" && question.waiting < 1;
    setText(this.part(".sure"), isEstimate ? `${Math.round(question.waiting * 100)}% sure` : "");
    const opens = question.topic === question.id;
    setText(this.part(".size"), `Topic of ${counted(question.topic_size, "message")}${opens ? "" : ":"}`);
    setText(this.part(".opening"), opens ? "" : question.topic_opening);
    setLink(this.part(".permalink"), question.url);
    const marks = note ? [] : (MARKS_BY_STATUS[question.status] ?? []);
    this.offer(question.mark ? [...marks, "open"] : marks);
    this.topic.show(question, (element) => this.freeze(element));
  }

  /** Say that the request has left the list through no act of the reader's. */
  leave() {
    if (this.note) return;
    this.note = "No longer on this list";
    this.offer([]);
  }

  offer(marks) {
    for (const button of this.buttons) button.hidden = !marks.includes(button.value);
    setText(this.part(".note"), this.note);
    this.element.classList.toggle("gone", Boolean(this.note));
  }

  freeze(element) {
    element.style.height = `${element.getBoundingClientRect().height}px`;
    this.isFrozen = true;
    this.hooks.frozen();
  }

  thaw() {
    this.part(".text").style.height = this.topic.list.style.height = "";
    this.isFrozen = false;
  }

  remove() {
    this.watcher.disconnect();
    this.isInView = false;
    this.element.remove();
  }

  async findSimilar() {
    if (!this.isInView || this.question.status !== "open") return;
    // After a failure, which the list reports itself, this is tried when the card next comes into view.
    const hits = await api.similarTo(this.question).catch(() => null);
    if (!hits) return;
    this.watcher.disconnect();
    this.isInView = false;
    const button = this.part(".similar-button");
    button.hidden = !hits.length;
    button.textContent = `${hits.length} similar, answered: ${hits[0]?.title}`;
    this.part(".similar").replaceChildren(...hits.map(hitElement));
  }
}
