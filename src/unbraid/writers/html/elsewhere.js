// A search's matches in the channels that are not shown.

// Searching every channel can take a while, so it waits for a pause in the typing.
const TYPING_PAUSE_MS = 150;
const MOST_CHANNELS = 100;

class Elsewhere {
  /** `hooks` has open(channel). */
  constructor(node, channels, hooks) {
    Object.assign(this, { node, channels, hooks });
    this.searchable = new Map();
  }

  /** List the channels that match, but for `shown`. With `quoting`, quote each one's first match. */
  show(search, shown, quoting) {
    clearTimeout(this.timer);
    const isWanted = search && this.channels.length > 1;
    // The list takes its place at once, so that the log below it does not move later.
    this.node.hidden = !isWanted;
    this.node.classList.toggle("quoting", quoting);
    this.node.replaceChildren();
    if (isWanted) this.timer = setTimeout(() => this.draw(search, shown, quoting), TYPING_PAUSE_MS);
  }

  draw(search, shown, quoting) {
    const found = this.channels
      .filter((channel) => channel.number !== shown.number)
      .map((channel) => ({ channel, matches: this.messagesOf(channel).filter(search.matches) }))
      .filter(({ matches }) => matches.length)
      .sort((a, b) => b.matches.length - a.matches.length);
    const total = found.reduce((sum, { matches }) => sum + matches.length, 0);
    const buttons = found.slice(0, MOST_CHANNELS).map(({ channel, matches }) => {
      const name = element("span", {}, element("bdi", {}, channel.name), ` (${NUMBER.format(matches.length)})`);
      const button = element("button", {}, name, quoting && matchLine(matches[0].text, search.pattern));
      button.onclick = () => this.hooks.open(channel);
      return button;
    });
    const here = quoting ? "None here. " : "";
    const summary = `${here}${counted(total, "match", "matches")} in ${counted(found.length, "other channel")}:`;
    const none = quoting ? "No channel has a match." : "No other channel has a match.";
    const rest = found.length > buttons.length && element("p", {}, "Add a word to see the other channels.");
    filled(this.node, {}, [element("p", {}, total ? summary : none), gathered(buttons), rest]);
  }

  messagesOf(channel) {
    if (!this.searchable.has(channel)) {
      const spoken = loadChat(channel).messages.filter((message) => message.kind !== "system");
      this.searchable.set(channel, spoken.map(({ text, person }) => ({ text, person })));
    }
    return this.searchable.get(channel);
  }
}
