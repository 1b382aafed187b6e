// The messages in their order, with the reply lines beside them.

class LogView {
  /** `hooks` has open(message), click(message, event), drawn() and moved(). */
  constructor(scroller, hooks) {
    this.messages = [];
    this.list = new VirtualList(scroller, 32, {
      ...hooks,
      draw: (message, row) => this.draw(message, row),
      drawn: () => {
        this.margin.draw();
        hooks.drawn();
      },
    });
    this.margin = new Margin(this.list);
    addEventListener("resize", () => this.margin.count && this.margin.fit());
  }

  /** Show some of a chat's messages, at a place that `place()` returned if there is one. */
  show(chat, messages, { pattern, alone, place }) {
    Object.assign(this, { chat, messages, pattern, alone });
    const { scroller } = this.list;
    const digits = String(chat.topics.length).length;
    scroller.style.setProperty("--badge", `${Math.max(24, 10 + 7.5 * digits)}px`);
    scroller.style.setProperty("--name", `${chat.nameLength * 1.1}ch`);
    scroller.style.setProperty("--time", chat.topics.some((t) => t.start !== null) ? "36px" : "0");
    scroller.setAttribute("aria-rowcount", messages.length);
    this.margin.lay(messages, (message) => this.rowOf(message), alone);
    const at = messages.length ? chat.byId.get(place?.id) : null;
    this.list.show(messages, at ? this.rowNear(at) : -1, place?.top, place?.cursor);
  }

  /** Return where the reader is: at the cursor if it is in view, else at the first row that is. */
  place() {
    const { list } = this;
    if (!this.messages.length) return null;
    const cursor = list.inView(list.cursor);
    const row = cursor ? list.cursor : list.firstInView();
    return { id: this.messages[row].id, top: list.topOf(row), cursor };
  }

  rowNear(message) {
    return lastAtMost(this.messages.length, (row) => this.messages[row].index, message.index);
  }

  rowOf(message) {
    const row = this.rowNear(message);
    return this.messages[row] === message ? row : -1;
  }

  get current() {
    return this.messages[this.list.cursor];
  }

  revealMatch() {
    const match = this.list.nodes.get(this.list.cursor)?.querySelector(".text mark");
    if (match) this.list.reveal(match);
  }

  /** Outline a message, or none, and number the rows of `choices`. */
  pointOut(outlined, choices = []) {
    for (const [row, node] of this.list.nodes) {
      node.classList.toggle("outlined", this.messages[row] === outlined);
      const number = choices.indexOf(this.messages[row]) + 1;
      if (number) node.lastChild.dataset.choice = number;
      else delete node.lastChild.dataset.choice;
    }
  }

  draw(message, row) {
    const { person, topic, time, url } = message;
    const clock = clockOf(time) || (url ? "link" : "");
    const line = element(
      "div",
      { class: "line", role: "gridcell" },
      element("span", { class: "time" }, url ? webLink(url, clock) : clock),
      topic.number ? rowButton("badge", `Show ${UNIT} ${topic.number}`, `${topic.number}`) : element("span"),
      element(
        "span",
        { class: "speaker", title: person.name },
        element("bdi", {}, highlighted(person.name, this.pattern)),
        person.bot && element("small", {}, "bot"),
      ),
      element("div", { class: "body" }, this.quote(message, row), richText(message.text, this.pattern)),
      element("span", { class: "tags" }, ...roleTags(message), linkTag(message), parentButton(message)),
    );
    const attributes = {
      class: `message ${colourClass(topic)} ${message.kind === "message" ? "" : message.kind}`,
      role: "row",
      "aria-rowindex": row + 1,
      "data-topic": topic.number,
    };
    return element("div", attributes, this.dateAbove(row), line);
  }

  /** Quote a parent that no line reaches, unless a filter is what hides it. */
  quote({ parent }, row) {
    if (!parent || this.margin.reachable(parent, row) >= 0) return null;
    if (!this.alone && this.rowOf(parent) < 0) return null;
    return element("div", { class: "quote" }, "↰ ", quoted(parent));
  }

  dateAbove(row) {
    const { time } = this.messages[row];
    if (!this.chat.dated || time === null) return null;
    let above = row - 1;
    while (above >= 0 && this.messages[above].time === null) above--;
    const day = (seconds) => Math.floor(seconds / 86400);
    if (above >= 0 && day(this.messages[above].time) === day(time)) return null;
    return element("div", { class: "day", role: "gridcell" }, dateOf(time));
  }
}

function rowButton(name, label, text) {
  return element("button", { class: name, tabindex: -1, title: label, "aria-label": label }, text);
}

function parentButton(message) {
  const { parent } = message;
  if (!parent) return element("span", { class: "no-parent" });
  return rowButton("to-parent", `Go to the parent, by ${parent.person.name} (${sourceWords(message)})`, "↰");
}

function tag(name, words, title = "") {
  return element("span", { class: `tag ${name}`, title }, words);
}

function requestTag({ request }) {
  if (request.open) return tag("role open", "open request");
  if (request.elsewhere) return tag("role request", "answered elsewhere");
  return tag("role request", request.solved ? "settled request" : "request");
}

function roleTags(message) {
  const { request, answers } = message;
  return [
    answers && tag("role answer", "answer", `Answers ${answers.person.name}: ${answers.text.slice(0, 120)}`),
    request && requestTag(message),
    solvedBy(message) && tag("role answer", "solution", `Settles: ${solvedBy(message).text.slice(0, 120)}`),
  ];
}

function linkTag(message) {
  const { source, parent, row } = message;
  if (source === "correction" || row !== NO_ROW) return tag("corrected", "corrected");
  if (linkStyle(message) === "doubtful") return tag("doubtful", `${percent(message.confidence)} sure`, sourceWords(message));
  if (!parent || source === "model") return null;
  return tag("marked", source === "export" ? "marked" : "in thread", sourceWords(message));
}

function sourceWords({ source, confidence }) {
  return {
    model: `${percent(confidence)} sure`,
    export: "marked in the export",
    export_thread: `${percent(confidence)} sure, in a thread that the export marks`,
    correction: "corrected",
  }[source];
}
