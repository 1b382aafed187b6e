// Which topics were live when: a bar for each around the messages being read, and below that
// the number of live topics over the whole log.

const AXIS = 16;
const INSET = 20;

class Timeline {
  /** `hooks` has open(topic), leave() before a jump, and go(message, isOnward). */
  constructor(bars, overview, hooks) {
    Object.assign(this, { bars, overview, hooks });
    bars.addEventListener("click", (event) => {
      const topic = this.topicAt(event.target);
      const share = this.shareAt(event, INSET);
      if (topic) return hooks.open(topic);
      hooks.leave();
      this.goTo(this.from + share * (this.to - this.from));
    });
    const scrub = (event) => this.goTo(this.shareAt(event, 0) * this.places.at(-1));
    overview.addEventListener("pointerdown", (event) => {
      overview.setPointerCapture(event.pointerId);
      hooks.leave();
      scrub(event);
    });
    overview.addEventListener("pointermove", (event) => {
      if (overview.hasPointerCapture(event.pointerId)) scrub(event);
    });
    overview.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.chat && this.redraw()).observe(overview.parentNode);
  }

  show(chat) {
    this.chat = chat;
    this.places = placeInTime(chat.messages);
    this.shown = null;
    this.overview.setAttribute("aria-valuemax", chat.messages.length);
    this.redraw();
  }

  redraw() {
    // A notebook's frame has no width until it is first laid out.
    this.width = Math.max(this.overview.clientWidth, 4 * INSET);
    this.from = this.to = -1;
    this.drawOverview();
    if (this.shown) this.follow(...this.shown);
  }

  topicAt(target) {
    return this.chat.topics[target.closest("[data-topic]")?.dataset.topic - 1];
  }

  shareAt(event, inset) {
    const { left, width } = this.overview.getBoundingClientRect();
    return clamp((event.clientX - left - inset) / (width - 2 * inset), 0, 1);
  }

  messageAt(place) {
    return this.chat.messages[lastAtMost(this.places.length, (i) => this.places[i], place)];
  }

  goTo(place) {
    this.hooks.go(this.messageAt(place));
  }

  press(event) {
    const { messages } = this.chat;
    const step = Math.max(20, Math.round(messages.length / 100));
    const steps = {
      ArrowLeft: -step, ArrowDown: -step, PageDown: -10 * step, Home: -Infinity,
      ArrowRight: step, ArrowUp: step, PageUp: 10 * step, End: Infinity,
    };
    if (!(event.key in steps)) return;
    event.preventDefault();
    const index = (this.shown?.[0].index ?? 0) + steps[event.key];
    this.hooks.go(messages[clamp(index, 0, messages.length - 1)], steps[event.key] > 0);
  }

  /** Mark the stretch from message `first` to `last`, moving the bars there if need be. */
  follow(first, last) {
    this.shown = [first, last];
    const whole = this.places.at(-1);
    const [start, end] = [this.places[first.index], this.places[last.index]];
    const span = Math.min(whole, this.width / 2.5);
    const margin = Math.min(end - start, span * 0.8);
    if (start < this.from || start + margin > this.to) {
      this.from = clamp(start - (span - margin) / 2, 0, whole - span);
      this.to = this.from + span;
      this.drawBars();
    }
    const [left, right] = [this.x(start) - 6, this.x(Math.min(end, this.to)) + 6];
    filled(this.inView, { x: left, width: right - left }, []);
    const scale = (this.width - 4) / (whole || 1);
    filled(this.window, { x: 0.5 + start * scale, width: 3 + (end - start) * scale }, []);
    this.overview.setAttribute("aria-valuenow", first.index + 1);
    this.overview.setAttribute("aria-valuetext", this.label(first, true));
  }

  x(place) {
    return INSET + ((place - this.from) / (this.to - this.from || 1)) * (this.width - 2 * INSET);
  }

  label({ time, index }, withDate) {
    if (time === null) return `message ${NUMBER.format(index + 1)}`;
    return withDate && this.chat.dated ? `${dateOf(time)} ${clockOf(time)}` : clockOf(time);
  }

  drawBars() {
    const height = Math.max(this.bars.clientHeight, 2 * AXIS);
    const [first, last] = [this.messageAt(this.from).index, this.messageAt(this.to).index];
    const messages = this.chat.messages.slice(first, last + 1);
    const topics = [...new Set(messages.map(({ topic }) => topic))].filter((t) => t.number);
    const bars = topics.map((topic) => this.barOf(topic, first, last));
    const ends = [];
    for (const bar of bars.sort((a, b) => a.left - b.left)) {
      bar.lane = ends.findIndex((end) => end + 22 < bar.left);
      if (bar.lane < 0) bar.lane = ends.length;
      ends[bar.lane] = bar.right;
    }
    const step = Math.min(16, (height - AXIS - 2) / (ends.length || 1));
    this.inView = shape("rect", { class: "in-view", y: AXIS - 2, height: height - AXIS + 2, rx: 4 });
    const shapes = bars.map((bar) => drawBar(bar, AXIS + step * (bar.lane + 0.5), step));
    this.bars.replaceChildren(this.inView, ...this.ticks(messages, height), ...shapes);
  }

  /** A bar reaches the edge only if its topic goes on soon beyond it. */
  barOf(topic, first, last) {
    const { messages } = topic;
    const near = (index) => lastAtMost(messages.length, (i) => messages[i].index, index);
    const beats = messages
      .slice(near(first - DORMANT), near(last + DORMANT) + 1)
      .filter(({ index }) => index >= first - DORMANT)
      .map(({ index }) => this.x(this.places[index]));
    return { topic, beats, left: beats[0], right: beats.at(-1) };
  }

  /** Label the first message of a minute, wherever there is room. */
  ticks(messages, height) {
    const ticks = [];
    const timed = messages.filter(({ time }) => time !== null);
    let [free, previous, labelledDay] = [0, null, null];
    for (const message of timed.length ? timed : messages) {
      const x = Math.round(this.x(this.places[message.index])) + 0.5;
      const minute = timed.length ? Math.floor(message.time / 60) : message.index;
      const day = Math.floor(message.time / 86400);
      if (minute !== previous && x >= free && x < this.width - 44) {
        const label = this.label(message, day !== labelledDay);
        ticks.push(shape("path", { class: "tick", d: `M${x} 2V${height}` }));
        ticks.push(shape("text", { x: x + 4, y: 10 }, label));
        [free, labelledDay] = [x + 60 + 6 * label.length, day];
      }
      previous = minute;
    }
    return ticks;
  }

  drawOverview() {
    const columns = Math.max(1, Math.floor(this.width / 3));
    const scale = (columns - 1) / (this.places.at(-1) || 1);
    const live = new Float32Array(columns);
    for (const { messages } of this.chat.topics) {
      let counted = -1;
      messages.forEach(({ index }, i) => {
        const since = i && index - messages[i - 1].index <= DORMANT ? messages[i - 1].index : index;
        const [from, to] = [since, index].map((at) => Math.round(this.places[at] * scale));
        for (let column = Math.max(from, counted + 1); column <= to; column++) live[column]++;
        counted = to;
      });
    }
    const height = Math.max(this.overview.clientHeight, 1);
    const [most, step] = [Math.max(1, ...live), this.width / columns];
    const outline = [...live].map((n, i) => `V${height - (n / most) * (height - 3)}H${(i + 1) * step}`);
    this.window = shape("rect", { class: "window", y: 0.5, height: height - 1, rx: 2 });
    this.overview.replaceChildren(
      shape("title", {}, `Live ${UNIT}s over the whole log`),
      shape("path", { class: "live", d: `M0 ${height}${outline.join("")}V${height}Z` }),
      this.window,
    );
  }
}

function drawBar({ topic, beats, left, right }, y, step) {
  const thickness = clamp(step - 3, 1.5, 8);
  const opening = openingOf(topic).slice(0, 120);
  const dots = beats.map((x) => `M${x} ${y}h0`).join("");
  return shape(
    "g",
    { class: colourClass(topic), "data-topic": topic.number },
    shape("title", {}, `${titleOf(topic)}, ${sizeOf(topic)}: ${opening}`),
    shape("path", { class: "span", "stroke-width": thickness, d: `M${left} ${y}H${right}` }),
    shape("path", { class: "beats", "stroke-width": Math.min(thickness, 4.5), d: dots }),
    step >= 9 && shape("text", { x: left - thickness / 2 - 2, y: y + 3.3 }, `${topic.number}`),
  );
}

/**
 * Return each message's place on the axis, from 0. Half of a step is for the message and half for
 * the time since the last, up to a limit: so a burst stays legible, and a night takes little room.
 */
function placeInTime(messages) {
  let previous = null;
  const gaps = Float64Array.from(messages, ({ time }) => {
    const gap = time === null || previous === null ? 0 : Math.max(0, time - previous);
    previous = time ?? previous;
    return gap;
  });
  const pauses = gaps.filter((gap) => gap > 0).sort();
  const usual = pauses[pauses.length >> 1] ?? 1;
  const places = new Float64Array(messages.length);
  for (let i = 1; i < places.length; i++) places[i] = places[i - 1] + 1 + Math.min(gaps[i] / usual, 8);
  return places;
}
