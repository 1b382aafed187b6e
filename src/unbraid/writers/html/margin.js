// The reply lines beside the log. Each live topic has a lane, as a branch has in a commit graph.

const LANES = 12;

/** Return each row's lane, and the row before it in its topic (-1 if none is near). */
function layLanes(messages) {
  const before = new Int32Array(messages.length).fill(-1);
  const after = new Int32Array(messages.length).fill(-1);
  const latest = new Map();
  messages.forEach(({ topic }, row) => {
    const previous = latest.get(topic);
    if (row - previous <= DORMANT) [before[row], after[previous]] = [previous, row];
    latest.set(topic, row);
  });
  const lanes = new Uint8Array(messages.length);
  const busyUntil = [];
  for (let row = 0; row < messages.length; row++) {
    if (before[row] >= 0) continue;
    let lane = busyUntil.findIndex((end) => end < row);
    if (lane < 0) {
      lane = busyUntil.length < LANES ? busyUntil.length : busyUntil.indexOf(Math.min(...busyUntil));
    }
    for (let at = row; at >= 0; at = after[at]) {
      lanes[at] = lane;
      busyUntil[lane] = Math.max(busyUntil[lane] ?? 0, at);
    }
  }
  return { lanes, before, count: Math.max(1, busyUntil.length) };
}

class Margin {
  constructor(list) {
    this.list = list;
    this.svg = shape("svg", { class: "margin", "aria-hidden": true });
    list.extent.append(this.svg);
  }

  /** Prepare for a new run of messages. `rowOf` gives a message's row, or -1. */
  lay(messages, rowOf, alone) {
    Object.assign(this, layLanes(messages), { rowOf, alone });
    this.fit();
  }

  fit() {
    const width = this.list.scroller.clientWidth;
    const narrow = width < 600;
    this.inset = this.alone ? (narrow ? 30 : 52) : narrow ? 14 : 22;
    this.step = clamp((width * 0.16) / this.count, 5, 16);
    const margin = this.inset + this.step * (this.count - 1) + (narrow ? 14 : 18);
    this.list.scroller.style.setProperty("--margin", `${Math.round(margin)}px`);
  }

  /** Return the row of a parent that a line can reach, or -1. */
  reachable(parent, row) {
    const at = this.rowOf(parent);
    const near = at >= 0 && row - at <= DORMANT && this.lanes[at] === this.lanes[row];
    return near && parent.topic === this.list.items[row].topic ? at : -1;
  }

  draw() {
    const { items, first, end, offsets, revision } = this.list;
    const drawn = [first, end, revision, this.inset, this.step].join();
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const groups = new Map();
    // Replies below the drawn rows have lines that run up through them.
    for (let row = first; row < Math.min(items.length, end + DORMANT); row++) {
      const message = items[row];
      const { topic, parent } = message;
      if (!topic.number) continue;
      if (!groups.has(topic)) {
        groups.set(topic, shape("g", { class: colourClass(topic), "data-topic": topic.number }));
      }
      const group = groups.get(topic);
      for (const each of [parent, ...(message.extraParents ?? [])]) {
        const at = each ? this.reachable(each, row) : end;
        const style = each === parent ? linkStyle(message) : "doubtful";
        if (at < end) group.prepend(shape("path", { class: `link ${style}`, d: this.line(row, at) }));
      }
      if (row < end) group.append(this.dot(message, row));
    }
    this.svg.style.top = `${offsets[first]}px`;
    this.svg.replaceChildren(...groups.values());
  }

  point(row) {
    const { offsets, first, nodes } = this.list;
    const belowDate = nodes.get(row)?.querySelector(".day") ? 28 : 0;
    return [this.inset + this.step * this.lanes[row], offsets[row] - offsets[first] + belowDate + 14];
  }

  /** A line is straight to the topic's previous message, and bows out to pass any others. */
  line(row, parentRow) {
    const [x, y] = this.point(row);
    if (parentRow < 0) return `M${x} ${y}v-12m-3 3l3-3 3 3`;
    const top = this.point(parentRow)[1];
    if (this.before[row] === parentRow) return `M${x} ${y}V${top}`;
    const bow = this.alone ? Math.min(this.inset - 8, 8 + 4 * (row - parentRow)) : this.step / 2;
    const bend = Math.min((y - top) / 2, bow * 2.2);
    const side = x - bow;
    return (
      `M${x} ${y}Q${side} ${y - bend / 4} ${side} ${y - bend}` +
      `V${top + bend}Q${side} ${top + bend / 4} ${x} ${top}`
    );
  }

  dot(message, row) {
    const [cx, cy] = this.point(row);
    const small = this.step < 9 && !this.alone;
    if (startsTopic(message)) return shape("circle", { class: "opens", cx, cy, r: small ? 3.25 : 4.5 });
    const outline = { marked: `M${cx} ${cy - 6}l6 6-6 6-6-6z`, corrected: `M${cx - 4} ${cy - 4}h8v8h-8z` };
    const d = outline[linkStyle(message)];
    return d ? shape("path", { class: "end", d }) : shape("circle", { cx, cy, r: small ? 2.75 : 3.5 });
  }
}

function linkStyle(message) {
  if (message.source === "correction") return "corrected";
  // An export that marks a thread leaves the parent within it to the model.
  if (message.confidence < DOUBTFUL) return "doubtful";
  return message.source === "model" ? "inferred" : "marked";
}
