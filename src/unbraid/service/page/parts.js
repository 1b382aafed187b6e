// Filling in the page's templates. Chat text reaches the page only through textContent.

import * as api from "./api.js";

const UNITS = [["year", 31_536_000], ["month", 2_592_000], ["day", 86_400], ["hour", 3600], ["minute", 60]];

export function byId(id) {
  return document.getElementById(id);
}

export function copyOf(template) {
  return byId(template).content.firstElementChild.cloneNode(true);
}

/** Leave equal text alone, so that a refresh does not clear what the reader has selected. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setLink(link, url) {
  link.hidden = !/^https?:\/\//i.test(url ?? "");
  if (!link.hidden) link.href = url;
}

export function keyOf({ channel, id }) {
  return JSON.stringify([channel, id]);
}

export function counted(number, one) {
  return `${number.toLocaleString("en")} ${one}${number === 1 ? "" : "s"}`;
}

export function age(seconds) {
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${counted(Math.floor(seconds / length), unit)} old` : "under a minute old";
}

/** Return a time as the chat has it. The browser's zone plays no part, since the chat may name none. */
export function stamp(time) {
  return (time ?? "").replace("T", " ").replace(/(\d\d:\d\d):[\d.]+/, "$1").replace(/(Z|\+00:00)$/, " UTC");
}

/** The messages of a request's or a hit's topic, which are fetched when the reader opens them. */
export class TopicView {
  constructor(details) {
    this.details = details;
    this.list = details.querySelector(".topic");
    details.addEventListener("toggle", () => {
      this.list.style.height = "";
      this.load();
    });
  }

  /** `beforeChange(element)` is called before messages that are on the screen are replaced. */
  show(item, beforeChange) {
    this.item = item;
    this.load(beforeChange);
  }

  async load(beforeChange) {
    if (!this.details.open) return;
    const records = await api.topicOf(this.item).catch((error) => {
      // Messages that were read before are of more use than an error.
      return this.records ?? [{ speaker: "", text: `The topic could not be read. ${error.message}` }];
    });
    if (JSON.stringify(records) === JSON.stringify(this.records)) return;
    if (this.records) beforeChange?.(this.list);
    this.records = records;
    this.list.replaceChildren(...records.map((record) => this.row(record)));
  }

  row(record) {
    const row = copyOf("message");
    const text = row.querySelector(".text");
    row.classList.toggle("asked", record.id === this.item.id);
    row.querySelector(".speaker").textContent = record.speaker;
    row.querySelector("time").textContent = stamp(record.time);
    text.textContent = record.text || "Deleted, or without text";
    text.classList.toggle("blank", !record.text);
    return row;
  }
}
