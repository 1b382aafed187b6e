// The topics, each with its opening message, people, size and duration.

const ORDERS = {
  start: (a, b) => a.number - b.number,
  size: (a, b) => b.messages.length - a.messages.length,
  duration: (a, b) => b.duration - a.duration,
};

class TopicList {
  /** `hooks` has open(topic). */
  constructor(scroller, hooks) {
    this.list = new VirtualList(scroller, 72, {
      open: hooks.open,
      click: hooks.open,
      draw: (...row) => this.draw(...row),
    });
  }

  /** With a filter, `firstMatches` gives the message that each topic is listed for. */
  show(topics, order, pattern, firstMatches) {
    const { list } = this;
    const sorted = [...topics].sort(ORDERS[order]);
    const sameView = order === this.order && sorted[0]?.messages[0] === list.items[0]?.messages[0];
    const row = sameView && sorted.length ? Math.min(list.firstInView(), sorted.length - 1) : -1;
    Object.assign(this, { order, pattern, firstMatches, followed: sameView ? this.followed : null });
    list.show(sorted, row, row < 0 ? 0 : list.topOf(row), false);
  }

  /** Mark the topic that is shown alone, or none, and bring it into view. */
  select(topic) {
    this.selected = topic;
    const { items, nodes } = this.list;
    for (const [at, node] of nodes) node.setAttribute("aria-selected", items[at] === topic);
    if (items.includes(topic)) this.list.moveTo(items.indexOf(topic));
  }

  /** Keep up with the log, so that the topics listed are those being read. */
  follow(topic) {
    const { items, scroller } = this.list;
    // While the log stays where it was, the list stays where the reader has put it.
    if (this.order !== "start" || !items.length || !topic.number || topic.number === this.followed) return;
    this.followed = topic.number;
    if (scroller.matches(":hover, :focus")) return;
    const position = lastAtMost(items.length, (at) => items[at].number, topic.number);
    if (!this.list.inView(position)) this.list.scrollTo(position, scroller.clientHeight / 2);
  }

  draw(topic, position) {
    const opening = openingOf(topic).slice(0, 400);
    const names = peopleOf(topic).map((person) => person.name);
    const listed = names.slice(0, 12).flatMap((name, i) => [i && ", ", element("bdi", {}, name)]);
    const attributes = {
      class: `topic ${colourClass(topic)}`,
      role: "option",
      "aria-selected": topic === this.selected,
      "aria-posinset": position + 1,
      "aria-setsize": this.list.items.length,
      "data-topic": topic.number,
    };
    const about = element(
      "div",
      { class: "about" },
      element("span", { class: "people", title: names.join(", ") }, ...listed),
      topicTag(topic),
      element("span", {}, sizeOf(topic)),
    );
    const text = element(
      "div",
      { class: "opening", dir: directionOf(opening) },
      highlighted(opening, this.pattern),
    );
    const badge = element("span", { class: "badge" }, `${topic.number}`);
    return element("div", attributes, badge, element("div", {}, text, this.match(topic), about));
  }

  /** Quote what a filter found, where the opening message does not show it. */
  match(topic) {
    const message = this.firstMatches?.get(topic);
    if (!message || message === topic.messages[0]) return null;
    return matchLine(message.text, this.pattern);
  }
}

function topicTag({ messages }) {
  const requests = messages.filter((message) => message.request);
  if (requests.some(isOpen)) return tag("role open", "open");
  if (!requests.length) return null;
  return tag("request", requests.every(({ request }) => request.solved) ? "settled" : "answered");
}
