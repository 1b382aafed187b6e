// Working out each message's parent, topic and role from what the page came with and the rows of a
// corrections file. The rules are those by which the command applies the file to saved results.

// Stands in a row's gold_topic, during an edit, for whichever topic the message's parent is in.
const WITH_PARENT = Symbol("with parent");
const NO_ROW = Object.freeze({});

/** Apply `rows`, a Map by id. A field that names a message which is not on the page does nothing. */
function applyCorrections(chat, rows) {
  const named = (field) => new Set([...rows.values()].map((row) => row[field]));
  const [namedTopics, answered, solved] = ["gold_topic", "gold_answers", "gold_solves"].map(named);
  for (const message of chat.messages) {
    const row = (message.row = rows.get(message.id) ?? NO_ROW);
    const upTo = (id) => (chat.byId.get(id)?.index <= message.index ? chat.byId.get(id) : undefined);
    placeMessage(message, upTo, namedTopics.has(message.id));
    const isNamed = answered.has(message.id) || solved.has(message.id);
    const asks = row.gold_request ?? (isNamed || Boolean(message.given.request));
    message.request = asks ? { answers: [], solved: givenSolved(message) } : null;
    const request = "gold_answers" in row ? upTo(row.gold_answers) : givenAnswer(message);
    message.answers = request?.request && request !== message ? request : null;
    message.answers?.request.answers.push(message);
    const settled = upTo(row.gold_solves)?.request;
    if (settled) settled.solved = true;
  }
  for (const message of chat.messages) if (message.request) message.request.open = staysOpen(message);
  groupTopics(chat);
}

function placeMessage(message, upTo, isNamedAsTopic) {
  const { given, row } = message;
  const link = (parent) => Object.assign(message, { parent, source: "correction", confidence: 1 });
  Object.assign(message, { parent: given.parent, source: given.source, confidence: given.confidence });
  const parent = row.gold_parent === null ? message : upTo(row.gold_parent);
  if (parent) link(parent === message ? null : parent);
  message.extraParents = parent ? null : given.extraParents;

  let start = UNIT === "topic" ? upTo(row.gold_topic) : undefined;
  if (start && start !== message && message.parent?.threadStart !== start.threadStart) {
    // A topic lies within one thread, so a message that joins one in another thread is linked to it.
    if (parent) start = message.parent ?? message;
    else link(start);
  }
  if (row.gold_topic === WITH_PARENT || (UNIT === "thread" && parent)) start = message.parent ?? message;
  start ??= UNIT === "topic" && isNamedAsTopic ? message : givenTopic(message, Boolean(parent));
  message.threadStart = message.parent?.threadStart ?? message;
  message.topicStart = start === message ? message : start.topicStart;
}

/** Return a message of the topic that this one is in if no row says otherwise. */
function givenTopic(message, hasNewParent) {
  const { parent, topicStart } = message.given;
  if (topicStart === message && (parent || !hasNewParent)) return message;
  const isParted = message.parent && message.parent.threadStart !== topicStart.threadStart;
  const withParent = hasNewParent || isParted || parent?.given.topicStart === topicStart;
  return withParent ? (message.parent ?? message) : topicStart;
}

/** The model's answer stops counting once it is moved out of the request's topic. */
function givenAnswer(message) {
  const request = message.given.answers;
  return request?.topicStart === message.topicStart ? request : null;
}

function givenSolved({ given, row }) {
  return Boolean(given.request?.solved) && row.gold_solves !== null;
}

/** The model may call a request open despite a weak answer, and that holds until it is corrected. */
function staysOpen({ request, given }) {
  const { answers, solved } = request;
  const unchanged =
    given.request?.solved === solved &&
    given.request.answers.length === answers.length &&
    answers.every((answer) => !("gold_answers" in answer.row));
  return unchanged ? given.request.open : !answers.length && !solved;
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
    if (row.gold_topic === WITH_PARENT) next.set(id, { ...row, gold_topic: chat.byId.get(id).topicStart.id });
  }
  return next;
}
