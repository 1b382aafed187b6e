// The cards in their order. A refresh moves none of them, since a click may be on its way to one:
// a request that has left keeps its place, and one that belongs above others is held back.

import { Card } from "./card.js";
import { keyOf } from "./parts.js";

export class RequestList {
  /** `hooks` has mark(card, status), and changed() for when `summary` may have changed. */
  constructor(element, hooks) {
    Object.assign(this, { element, hooks, cards: new Map(), heldBack: 0 });
  }

  cardOf(question) {
    return this.cards.get(keyOf(question));
  }

  /** Show the questions exactly. Cards that stay are reused, so that focus and open topics survive. */
  rearrange(questions) {
    const before = this.cards;
    this.cards = new Map();
    for (const question of questions) this.add(question, before.get(keyOf(question))).thaw();
    for (const [key, card] of before) if (!this.cards.has(key)) card.remove();
    [...this.cards.values()].forEach(({ element }, at) => {
      if (this.element.children[at] !== element) this.element.insertBefore(element, this.element.children[at] ?? null);
    });
    this.heldBack = 0;
    this.hooks.changed();
  }

  /** Show the questions as far as that moves nothing. `isPartial` says that the server has more. */
  update(questions, isPartial) {
    const [shown, listed] = [[...this.cards], new Set(questions.map(keyOf))];
    // New requests may have pushed the last cards onto a page that was not read.
    const known = isPartial ? shown.slice(0, shown.findLastIndex(([key]) => listed.has(key)) + 1) : shown;
    for (const [key, card] of known) if (!listed.has(key)) card.leave();
    const last = questions.findLastIndex((question) => this.cardOf(question));
    this.heldBack = 0;
    questions.forEach((question, at) => {
      if (this.cardOf(question)) this.cardOf(question).show(question);
      else if (at > last) this.element.append(this.add(question).element);
      else this.heldBack++;
    });
    this.hooks.changed();
  }

  add(question, card = new Card({ mark: this.hooks.mark, frozen: this.hooks.changed })) {
    this.cards.set(keyOf(question), card);
    card.show(question);
    return card;
  }

  /** What `rearrange` would change, in words; "" if nothing. */
  get summary() {
    const cards = [...this.cards.values()];
    const counts = {
      new: this.heldBack,
      changed: cards.filter((card) => card.isFrozen && !card.note).length,
      gone: cards.filter((card) => card.note).length,
    };
    return Object.entries(counts).filter(([, count]) => count).map(([word, count]) => `${count} ${word}`).join(", ");
  }
}
