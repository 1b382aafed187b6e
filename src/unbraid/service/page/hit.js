// A topic that a search found, or that is like a request: its question and its best answer.

import { TopicView, copyOf, counted, setLink, stamp } from "./parts.js";

export function hitElement(hit) {
  const element = copyOf("hit");
  const part = (selector) => element.querySelector(selector);
  const isQuoted = [hit.question, hit.answer].some((text) => text?.includes(hit.excerpt));
  const texts = {
    h2: hit.title,
    ".speaker": hit.asker,
    ".channel": hit.channel,
    time: stamp(hit.time),
    ".question": hit.question,
    ".excerpt": isQuoted ? null : hit.excerpt,
    ".answer": hit.answer,
    ".answered-by": hit.answered_by,
    summary: `Topic of ${counted(hit.messages, "message")}`,
  };
  for (const [selector, text] of Object.entries(texts)) {
    part(selector).textContent = text ?? "";
    part(selector).hidden = !text;
  }
  // A short question is its own title.
  if (hit.question?.trim().toLowerCase() === hit.title.toLowerCase()) part(".question").hidden = true;
  part("blockquote").hidden = !hit.answer;
  part("blockquote").classList.toggle("confirmed", hit.confirmed);
  part(".confirmation").hidden = !hit.confirmed;
  part(".unanswered").hidden = !hit.question || Boolean(hit.answer);
  setLink(part(".permalink"), hit.url);
  setLink(part(".answer-link"), hit.answer_url);
  new TopicView(part("details")).show(hit);
  return element;
}
