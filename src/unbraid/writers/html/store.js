// The corrections of every channel: kept in the browser, undone, and saved as a file.
//
// The browser holds an entry for each row, or for its removal:
//   row     the fields, or null
//   filed   the row as a file last had it: the one that the page was made with, or one that was saved
//   origin  the ORIGIN of the page on which the entry was written
//   copied  whether it only repeats a row of that page's file

const ROW_FIELDS = ["gold_parent", "gold_topic", "gold_request", "gold_answers", "gold_solves", "last"];
// A digest of the corrections that the page was made with, or "" if there were none.
const ORIGIN = document.documentElement.dataset.origin;

class CorrectionStore {
  constructor(channels) {
    this.channels = channels;
    this.done = [];
    this.undone = [];
    // False once the browser has refused to keep the work, as it does in a notebook's frame.
    this.kept = true;
    this.held = new Map(channels.map(({ key }) => [key, { entries: new Map() }]));
    for (const channel of channels) this.load(channel);
  }

  /** Read a channel's entries, which another tab may have changed, and work out its rows. */
  load(channel) {
    const held = this.held.get(channel.key);
    try {
      // Once a write has failed, what the browser holds is older than what is on the screen.
      const stored = this.kept && (JSON.parse(localStorage.getItem(storageKey(channel))) ?? []);
      if (stored) held.entries = new Map(stored.map(([id, row, about]) => [id, { row, ...about }]));
    } catch {
      this.kept = false;
    }
    Object.assign(held, reconciled(channel, held.entries));
  }

  /** Write [id, row] pairs. The page's own rows are kept too, for a page that is made without them. */
  keep(channel, pairs, { saved = false } = {}) {
    this.load(channel);
    const { entries, filed, disputed } = this.held.get(channel.key);
    const own = new Map(channel.corrections);
    for (const id of new Set([...own.keys(), ...entries.keys()])) {
      const entry = entries.get(id);
      if (entry && (disputed.has(id) || !entry.copied || !ORIGIN)) continue;
      if (own.has(id)) entries.set(id, { row: own.get(id), copied: true });
      else entries.delete(id);
    }
    for (const [id, row] of pairs) entries.set(id, { row, filed: saved ? row : filed.get(id), origin: ORIGIN });
    try {
      const stored = [...entries].map(([id, { row, ...about }]) => [id, row, about]);
      localStorage.setItem(storageKey(channel), JSON.stringify(stored));
    } catch {
      this.kept = false;
    }
    this.load(channel);
  }

  rowsOf(channel) {
    return this.held.get(channel.key).rows;
  }

  total(measure) {
    return [...this.held.values()].reduce((sum, held) => sum + measure(held), 0);
  }

  get count() {
    return this.total(({ rows }) => rows.size);
  }

  get unsaved() {
    return this.total(({ unsaved }) => unsaved.length);
  }

  /** The number of messages of which the browser and the page's file say different things. */
  get disputed() {
    return this.total(({ disputed }) => disputed.size);
  }

  /** The number of messages whose rows `replace` could remove or cut back. */
  get discardable() {
    return this.total(({ discardable }) => discardable);
  }

  /** Take a list of [channel, rows] as one step. `about` comes back when the step is undone. */
  replace(newRows, about) {
    const parts = newRows.map(([channel, wanted]) => {
      const [old, rows] = [this.rowsOf(channel), withFixed(channel, wanted)];
      return { channel, forward: differences(old, rows), back: differences(rows, old) };
    });
    this.undone = [{ parts, about }];
    this.redo();
  }

  /** End the dispute in favour of the browser's rows or the file's. Undo gives the other side's. */
  settle(forBrowser, about) {
    const parts = this.channels.map((channel) => {
      const { rows, disputed } = this.held.get(channel.key);
      const sides = [[...disputed], [...disputed.keys()].map((id) => [id, rows.get(id) ?? null])];
      const [forward, back] = forBrowser ? sides : sides.reverse();
      return { channel, forward, back };
    });
    this.undone = [{ parts, about }];
    this.redo();
  }

  undo() {
    return this.step(this.done, this.undone, "back");
  }

  redo() {
    return this.step(this.undone, this.done, "forward");
  }

  step(from, to, direction) {
    const step = from.pop();
    to.push(step);
    for (const part of step.parts) if (part[direction].length) this.keep(part.channel, part[direction]);
    return step.about;
  }

  download() {
    const lines = this.channels.flatMap((channel) =>
      [...this.rowsOf(channel)].map(([id, row]) => `${JSON.stringify({ channel: channel.id, id, ...row })}\n`),
    );
    const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
    element("a", { href, download: "corrections.jsonl" }).click();
    for (const channel of this.channels) {
      const { unsaved } = this.held.get(channel.key);
      if (unsaved.length) this.keep(channel, unsaved, { saved: true });
    }
  }
}

function storageKey(channel) {
  return `unbraid:${channel.key}`;
}

/**
 * Lay the browser's entries over the rows that the page was made with. An entry wins only if it is
 * known to be the newer. Otherwise the page's row stands, and the entry is `disputed`.
 */
function reconciled(channel, entries) {
  const [rows, filed, disputed] = [new Map(channel.corrections), new Map(channel.corrections), new Map()];
  for (const [id, entry] of entries) {
    const own = rows.get(id);
    // A removal on a page without a file only cleared the browser, and says nothing of any file.
    const yields = ORIGIN && (entry.copied || (!entry.row && entry.origin === ""));
    if (yields || sameRow(entry.row, own)) continue;
    const isUnsavedEdit = entry.row && !sameRow(entry.row, entry.filed) && sameRow(entry.filed, own);
    if (!ORIGIN || entry.origin === ORIGIN || isUnsavedEdit) {
      setRow(rows, id, entry.row);
      setRow(filed, id, entry.copied ? entry.row : entry.filed);
    } else disputed.set(id, entry.row);
  }
  for (const [id, entry] of entries) {
    // Going back to the page's row is a change too, if another was saved in between.
    if (entry.origin === ORIGIN && !disputed.has(id)) setRow(filed, id, entry.filed);
  }
  const shown = withFixed(channel, rows);
  const discardable = differences(shown, new Map(channel.fixed)).length;
  return { rows: shown, filed, disputed, discardable, unsaved: differences(withFixed(channel, filed), shown) };
}

/** Saved results have some corrections built in. Those stay on the screen, so they stay in the file. */
function withFixed({ fixed }, rows) {
  return new Map([...rows, ...fixed.map(([id, row]) => [id, { ...row, ...rows.get(id) }])]);
}

function sameRow(a, b) {
  return a && b ? ROW_FIELDS.every((name) => a[name] === b[name]) : !a && !b;
}

/** Return the [id, row] pairs that turn `from` into `to`, with null for a row that goes. */
function differences(from, to) {
  const ids = new Set([...from.keys(), ...to.keys()]);
  return [...ids].filter((id) => !sameRow(from.get(id), to.get(id))).map((id) => [id, to.get(id) ?? null]);
}

function setRow(rows, id, row) {
  if (row) rows.set(id, row);
  else rows.delete(id);
}
