// Reading a corrections file. The rules are those of readers/corrections.py, and a test compares
// the two.

const POINTERS = ["gold_parent", "gold_topic", "gold_answers", "gold_solves"];
const FLAGS = new Map([["true", true], ["yes", true], ["1", true], ["false", false], ["no", false], ["0", false]]);

/**
 * Return the store's rows with a file's added, for `replace`; how many of its rows were applied; and
 * what is wrong with each row or field that was not. Throws if a line is not a correction.
 */
function withFile(store, bytes) {
  const byChannel = groupedByChannel(rowsInFile(bytes), store.channels);
  if (byChannel.has(null) && byChannel.size === 2) {
    const [[name, named]] = [...byChannel].filter(([name]) => name !== null);
    byChannel.set(name, [...byChannel.get(null), ...named]).delete(null);
  }
  const [merged, faults] = [[], []];
  let applied = 0;
  for (const [name, given] of byChannel) {
    if (name === null && (store.channels.length > 1 || byChannel.size > 1)) {
      throw new Error(`line ${given[0].line} names no channel, and there are several`);
    }
    const mayBeRenamed = byChannel.size === 1 && store.channels.length === 1;
    const channel = store.channels.find(({ id }) => id === name) ?? (mayBeRenamed && store.channels[0]);
    const byId = channel && loadChat(channel).byId;
    if (!channel || (name !== null && name !== channel.id && !timesAgree(given, byId))) {
      faults.push(...given.map(({ line }) => `line ${line} is for the channel ${name}, which is not on this page`));
      continue;
    }
    const rows = new Map(store.rowsOf(channel));
    for (const row of given) {
      const message = byId.get(row.id);
      const gold = fittingFields(row, message, byId, (fault) => faults.push(`line ${row.line} ${fault}`));
      if (!Object.keys(gold).length) continue;
      rows.set(row.id, { ...rows.get(row.id), time: stampOf(channel, message.time), ...gold });
      applied++;
    }
    merged.push([channel, rows]);
  }
  return { merged, applied, faults };
}

/** A Discord message keeps its id when its thread is renamed, and no other channel has that id. */
function groupedByChannel(rows, channels) {
  const ids = new Set(rows.filter(({ id, channel }) => channel !== null && /^\d{15,20}$/.test(id)).map(({ id }) => id));
  const homes = new Map();
  for (const channel of ids.size ? channels : []) {
    for (const { id } of loadChat(channel).messages) if (ids.has(id)) homes.set(id, [...(homes.get(id) ?? []), channel.id]);
  }
  return Map.groupBy(rows, ({ id, channel }) => (homes.get(id)?.includes(channel) === false ? homes.get(id)[0] : channel));
}

/** Many logs are named after their file, so a later export of one may have another name. */
function timesAgree(rows, byId) {
  const found = rows.filter(({ id }) => byId.has(id)).map((row) => [row.clock, byId.get(row.id)]);
  return found.length > 0 && found.every(([clock, message]) => clock && message.time !== null && fits(clock, message));
}

/** A log with a twelve-hour clock may not tell the afternoon from the morning. */
function fits(clock, { time }) {
  return !clock || time === null || [time, time + 12 * 3600].map(clockOf).includes(clock);
}

function fittingFields({ id, clock, gold }, message, byId, complain) {
  if (!message) complain(`is for the message ${id}, which is not on this page`);
  else if (!fits(clock, message)) complain(`is for a message sent at ${clock}, not ${clockOf(message.time)}`);
  else {
    const fields = Object.entries(gold).filter(([name, target]) => {
      const latest = message.index - (name === "gold_answers" ? 1 : 0);
      if (!POINTERS.includes(name) || target === null || byId.get(target)?.index <= latest) return true;
      complain(`has a ${name} that is no earlier message`);
      return false;
    });
    return Object.fromEntries(fields);
  }
  return {};
}

function rowsInFile(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  const lines = new TextDecoder(encoding).decode(bytes).split(/\r\n?|\n/);
  return lines.flatMap((text, at) => {
    try {
      const row = text.trim() && parsedRow(text.trim());
      return row && Object.keys(row.gold).length ? [{ ...row, line: at + 1 }] : [];
    } catch (error) {
      throw new Error(`line ${at + 1} ${error instanceof SyntaxError ? "is not a JSON object" : error.message}`);
    }
  });
}

function parsedRow(text) {
  // As numbers, Discord's ids would lose their last digits and Slack's their final zeros.
  const quoted = text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (all, number) => (number ? `"${number}"` : all));
  const object = JSON.parse(quoted);
  if (object?.constructor !== Object) throw new SyntaxError();
  const fields = new Map(Object.entries(object).map(([key, value]) => [key.trim().toLowerCase(), value]));
  const [id, channel] = [idIn(fields.get("id")), fields.get("channel") ?? null];
  if (id === null) throw new Error("has no id");
  const isContext = /^(true|1|1\.0|yes|y|t)$/i.test(`${fields.get("context")}`.trim());
  return { id, channel, clock: clockIn(fields.get("time")), gold: isContext ? {} : goldIn(fields, id) };
}

function goldIn(fields, id) {
  const gold = {};
  for (const [name, value] of fields) {
    if (name === "gold_request") {
      gold[name] = value !== null && FLAGS.get(`${value}`.toLowerCase());
      if (gold[name] === undefined) throw new Error("has a gold_request that is neither true nor false");
    } else if (POINTERS.includes(name)) {
      if (idIn(value) !== null || name !== "gold_topic") gold[name] = idIn(value);
    } else if (name.startsWith("gold") && name !== "gold_thread") throw new Error(`has ${name}, which is not a field`);
  }
  if (!Object.keys(gold).length && fields.has("parent") && (fields.has("source") || !fields.has("text"))) {
    throw new Error("has a parent but no gold_parent");
  }
  if (gold.gold_parent === id) gold.gold_parent = null;
  if (idIn(fields.get("last"))) gold.last = idIn(fields.get("last"));
  return gold;
}

/** Return an id as a string, or null for a blank. A spreadsheet writes 101 as 101.0. */
function idIn(value) {
  if (Array.isArray(value) && value.length < 2) return idIn(value[0]);
  if (value?.id) return idIn(value.id);
  if (!value) return null;
  if (typeof value !== "string") throw new Error("has a value that is not the id of one message");
  const id = value.trim().replace(/^(-?\d+)\.0$/, "$1");
  return /^(|nan|null|none|na|n\/a|<na>|\\n)$/i.test(id) ? null : id;
}

/** Return the hour and minute of an ISO time, in UTC if it names a zone. No other is compared. */
function clockIn(time) {
  const [, clock, zone] = /(?:^|T)(\d\d:\d\d)[\d:.]*(Z|[+-]\d\d:?\d\d)?$/.exec(time) ?? [];
  const moment = Date.parse(`2000-01-01T${clock}${zone ?? "Z"}`);
  return clock && moment ? clockOf(moment / 1000) : null;
}
