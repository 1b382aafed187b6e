// One request in the list. Chat text reaches the page only through textContent.

import * as api from "./api.js";

const UNITS = [["year", 31_536_000], ["month", 2_592_000], ["day", 86_400], ["hour", 3600], ["minute", 60]];
const relative = new Intl.RelativeTimeFormat("en");

function copyOf(template) {
  return document.getElementById(template).content.firstElementChild.cloneNode(true);
}

/** Leave equal text alone, so that a refresh does not clear what the reader has selected. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showTime(element, time) {
  const moment = new Date(time ?? NaN);
  if (Number.isNaN(moment.getTime())) return setText(element, time ?? "");
  const seconds = (Date.now() - moment) / 1000;
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? [];
  setText(element, unit ? relative.format(-Math.floor(seconds / length), unit) : "just now");
  element.title = moment.toLocaleString();
}

export class Card {
  /** `mark(question, status)` is called for a button, and `fail(error)` if the topic cannot load. */
  constructor(mark, fail) {
    this.element = copyOf("request");
    this.fail = fail;
    this.part("details").addEventListener("toggle", () => this.showTopic());
    for (const button of this.element.querySelectorAll("button")) {
      // The second half of a double click would land on the request that has moved up.
      button.addEventListener("click", (event) => event.detail > 1 || mark(this.question, button.value));
    }
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  show(question) {
    this.question = question;
    setText(this.part(".asker"), question.asker);
    setText(this.part(".channel"), question.channel);
    showTime(this.part("time"), question.time);
    setText(this.part(".text"), question.text);
    // Rules give only 0 or 1, which says nothing of how sure they are.
    const isEstimate = question.status === "open" && question.waiting < 1;
    setText(this.part(".sure"), isEstimate ? `${Math.round(question.waiting * 100)}% sure` : "");

    const { topic_size: size, topic_opening: opening } = question;
    const opens = question.topic === question.id;
    setText(this.part(".size"), `Topic of ${size} message${size === 1 ? "" : "s"}${opens ? "" : ":"}`);
    setText(this.part(".opening"), opens ? "" : opening);

    const link = this.part(".permalink");
    link.hidden = !/^https?:\/\//i.test(question.url ?? "");
    if (!link.hidden) link.href = question.url;

    const marked = ["handled", "dismissed"].includes(question.status);
    for (const button of this.element.querySelectorAll("button")) {
      button.hidden = (button.value === "open") !== marked;
    }
    this.showTopic();
  }

  async showTopic() {
    if (!this.part("details").open) return;
    try {
      const records = await api.topicOf(this.question);
      const content = JSON.stringify(records);
      if (content === this.shownTopic) return;
      this.shownTopic = content;
      this.part(".topic").replaceChildren(...records.map((record) => this.row(record)));
    } catch (error) {
      this.fail(error);
    }
  }

  row(record) {
    const row = copyOf("message");
    const text = row.querySelector(".text");
    row.classList.toggle("asked", record.id === this.question.id);
    row.querySelector(".speaker").textContent = record.speaker;
    showTime(row.querySelector("time"), record.time);
    text.textContent = record.text || "Deleted, or without text";
    text.classList.toggle("blank", !record.text);
    return row;
  }
}
