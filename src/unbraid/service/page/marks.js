// Marking requests and undoing that, with a notice of what happened to which.

import * as api from "./api.js";
import { byId, keyOf } from "./parts.js";

const OUTCOMES = {
  handled: "Marked as handled",
  dismissed: "Marked as not a request",
  reopened: "Reopened",
  open: "Mark taken back",
};

export class Marks {
  /** `hooks` has marked(question, outcome) for a mark that was stored, and failed(). */
  constructor(hooks) {
    this.hooks = hooks;
    // Each step is the request as the mark left it, and the mark that it had before.
    this.steps = [];
    this.sending = new Set();
    byId("undo").onclick = (event) => event.detail > 1 || this.undo();
    byId("dismiss").onclick = () => (byId("fault").hidden = true);
  }

  async mark(question, status) {
    const marked = await this.send(question, status, OUTCOMES[status]);
    if (marked) this.steps.push({ marked, earlier: question.mark ?? "open" });
    byId("undo").hidden = !this.steps.length;
  }

  async undo() {
    const step = this.steps.pop();
    if (step) await this.send(step.marked, step.earlier, "Undone");
    byId("undo").hidden = !this.steps.length;
  }

  async send(question, status, outcome) {
    const key = keyOf(question);
    if (this.sending.has(key)) return null;
    this.sending.add(key);
    byId("undo").hidden = true;
    notify("done", `Saving: ${named(question)}`);
    try {
      const marked = await api.setStatus(question, status);
      if (this.failedKey === key) byId("fault").hidden = true;
      notify("done", `${outcome}: ${named(question)}`);
      this.hooks.marked(marked, outcome);
      return marked;
    } catch (error) {
      this.refuse(question, error.message);
      this.hooks.failed();
      return null;
    } finally {
      this.sending.delete(key);
    }
  }

  /** Show an error, which stays until it is dismissed or that request is marked after all. */
  refuse(question, reason) {
    this.failedKey = keyOf(question);
    byId("done").hidden = true;
    notify("fault", `Not saved: ${named(question)} ${reason}`);
  }
}

function notify(id, words) {
  byId(id).hidden = false;
  byId(id).querySelector("span").textContent = words;
}

function named({ asker, text }) {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  return `\u2068${asker}\u2069, “\u2068${letters.slice(0, 50).join("")}${letters.length > 50 ? "…" : ""}\u2069”.`;
}
