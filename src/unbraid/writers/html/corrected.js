// Working out each message's parent and topic from what the model gave and the rows of a corrections
// file. The rules are those of linking/corrector.py, and a test compares the two.

// Stands in a row's gold_topic, during an edit, for whichever topic the message's parent is in.
const WITH_PARENT = Symbol("with parent");
const NO_ROW = Object.freeze({});

/** Apply `rows`, a Map by id. A field that names a message which is not on the page does nothing. */
function applyCorrections(chat, rows) {
  const upTo = (id, message) => (chat.byId.get(id)?.index <= message?.index ? chat.byId.get(id) : undefined);
  const namedTopics = new Set([...rows].map(([id, row]) => upTo(row.gold_topic, chat.byId.get(id))));
  for (const message of chat.messages) {
    const row = (message.row = rows.get(message.id) ?? NO_ROW);
    const parent = row.gold_parent === null ? message : upTo(row.gold_parent, message);
    placeMessage(message, parent, upTo(row.gold_topic, message) ?? (namedTopics.has(message) ? message : undefined));
  }
  findRequests(chat);
  groupTopics(chat);
}

/** `parent` and `start` are what the rows give, if anything. Either may be the message itself. */
function placeMessage(message, parent, start) {
  const { given, row } = message;
  if (row.gold_topic === WITH_PARENT) start = parent ?? given.parent ?? message;
  else if (start && start !== message) {
    const above = parent ?? given.parent;
    // A topic lies within one thread, so a message that joins one in another thread is linked to it.
    if (above === message || above?.threadStart !== start.threadStart) start = parent ??= start;
  }
  const { source, confidence, extraParents } = parent ? { source: "correction", confidence: 1 } : given;
  Object.assign(message, { source, confidence, extraParents });
  message.parent = parent === message ? null : (parent ?? given.parent);
  const above = parent ?? given.parent ?? given.threadStart;
  message.threadStart = above === message ? message : above.threadStart;
  start ??= uncorrectedStart(message, above);
  // Requests are found by topic even where the page shows threads.
  message.ownTopic = start === message ? message : start.ownTopic;
  message.topicStart = UNIT === "topic" ? message.ownTopic : message.threadStart;
  const isMoved = message.parent !== given.parent || (row.gold_topic && message.ownTopic !== given.topicStart);
  message.mayAnswer = isMoved ? undefined : given.mayAnswer;
}

/** Return a message of the topic that this one is in if no row says which. */
function uncorrectedStart(message, above) {
  const { parent, threadStart, topicStart } = message.given;
  if (topicStart === message && threadStart !== message) return message;
  if (above !== parent || parent.given.topicStart === topicStart) return above;
  return topicStart.threadStart === message.threadStart ? topicStart : message;
}

/** Return a time as a record has it. With it, a row is never applied to another log's message. */
function stampOf({ dated, utc }, seconds) {
  if (seconds === null) return undefined;
  const stamp = new Date(seconds * 1000).toISOString();
  return stamp.slice(dated ? 0 : 11, 19) + (utc ? "Z" : "");
}

/**
 * Return the rows after `changes`, a list of [message, fields], with null to drop a row. A row that
 * kept a message in its parent's topic goes on doing so, whatever that topic now starts with.
 */
function rowsAfter(chat, rows, changes) {
  const next = new Map(rows);
  for (const [id, row] of rows) {
    const message = chat.byId.get(id);
    const ownParent = message?.parent && ("gold_parent" in row || message.parent === message.given.parent);
    if (UNIT === "topic" && row.gold_topic && ownParent && message.topic === message.parent.topic) {
      next.set(id, { ...row, gold_topic: WITH_PARENT });
    }
  }
  for (const [{ id, time }, fields] of changes) {
    const row = { time: stampOf(chat, time), ...next.get(id), ...fields };
    const kept = Object.entries(row).filter(([, value]) => value !== undefined);
    if (fields) next.set(id, Object.fromEntries(kept));
    else next.delete(id);
  }
  applyCorrections(chat, next);
  for (const [id, row] of next) {
    if (row.gold_topic === WITH_PARENT) next.set(id, { ...row, gold_topic: chat.byId.get(id).ownTopic.id });
  }
  return next;
}
