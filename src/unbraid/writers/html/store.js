// The corrections of every channel: kept in the browser, undone, and saved as a file.

const ROW_FIELDS = ["gold_parent", "gold_topic", "gold_request", "gold_answers", "gold_solves", "last"];

class CorrectionStore {
  constructor(channels) {
    this.channels = channels;
    this.done = [];
    this.undone = [];
    // False once the browser has refused to keep the work, as it does in a notebook's frame.
    this.kept = true;
    this.unsaved = false;
    this.load();
  }

  /** The browser holds only what differs from the rows that the page came with. */
  load() {
    this.rows = new Map(this.channels.map(({ key, corrections }) => [key, new Map(corrections)]));
    try {
      for (const [key, rows] of this.rows) {
        setRows(rows, JSON.parse(localStorage.getItem(`unbraid:${key}`)) ?? []);
      }
    } catch {
      this.kept = false;
    }
  }

  keep({ key, corrections }) {
    const changed = differences(new Map(corrections), this.rows.get(key));
    this.unsaved = true;
    try {
      if (changed.length) localStorage.setItem(`unbraid:${key}`, JSON.stringify(changed));
      else localStorage.removeItem(`unbraid:${key}`);
    } catch {
      this.kept = false;
    }
  }

  rowsOf(channel) {
    return this.rows.get(channel.key);
  }

  get count() {
    return [...this.rows.values()].reduce((sum, rows) => sum + rows.size, 0);
  }

  /** Take a list of [channel, rows] as one step. `about` comes back when the step is undone. */
  replace(newRows, about) {
    const parts = newRows.map(([channel, rows]) => {
      const old = this.rowsOf(channel);
      return { channel, forward: differences(old, rows), back: differences(rows, old) };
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
    for (const part of step.parts) {
      setRows(this.rowsOf(part.channel), part[direction]);
      this.keep(part.channel);
    }
    return step.about;
  }

  download() {
    const lines = this.channels.flatMap((channel) =>
      [...this.rowsOf(channel)].map(([id, row]) => `${JSON.stringify({ channel: channel.id, id, ...row })}\n`),
    );
    const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
    element("a", { href, download: "corrections.jsonl" }).click();
    this.unsaved = false;
  }

  /** Return the present rows with a file's added, for `replace`. Throws if a line is no such row. */
  withFile(text) {
    const merged = this.channels.map((channel) => [channel, new Map(this.rowsOf(channel))]);
    text.split("\n").forEach((line, at) => {
      if (!line.trim()) return;
      const { channel, id, ...fields } = parsedRow(line, at + 1);
      const alone = merged.length === 1 && channel === undefined;
      const [, rows] = merged.find(([each]) => alone || each.id === channel) ?? [];
      if (!rows) throw new Error(`line ${at + 1} is for the channel ${channel}, which is not on this page`);
      const gold = ROW_FIELDS.filter((name) => name in fields && !fields.context).map((name) => {
        const value = fields[name];
        return [name, typeof value === "number" ? `${value}` : value];
      });
      if (gold.length) rows.set(`${id}`, { time: fields.time, ...rows.get(`${id}`), ...Object.fromEntries(gold) });
    });
    return merged;
  }
}

function parsedRow(line, number) {
  try {
    const row = JSON.parse(line.trim());
    if (["string", "number"].includes(typeof row.id)) return row;
  } catch {
    // The error below covers this case too.
  }
  throw new Error(`line ${number} is not a JSON object with an id`);
}

/** Return the [id, row] pairs that turn `from` into `to`, with null for a row that goes. */
function differences(from, to) {
  const same = (a, b) => a === b || (a && b && ROW_FIELDS.every((name) => a[name] === b[name]));
  const ids = new Set([...from.keys(), ...to.keys()]);
  return [...ids].filter((id) => !same(from.get(id), to.get(id))).map((id) => [id, to.get(id) ?? null]);
}

function setRows(rows, pairs) {
  for (const [id, row] of pairs) {
    if (row) rows.set(id, row);
    else rows.delete(id);
  }
}
