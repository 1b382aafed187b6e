// Finding the requests, their answers and their status from the model's probabilities and the rows
// of a corrections file. The rules are those of unbraid/requests, and a test compares the two.

const DEEPEST_REQUEST = 8;
const LONGEST_TURN = 4;
const SURE_OF_A_BOT = 0.85;
const OUTSIDE_ANSWER = 0.2;

/** Set each message's `request`, and in `answers` the message whose request it answers. */
function findRequests(chat) {
  const topics = new Map();
  const naming = new Map();
  for (const message of chat.messages) {
    message.request = message.answers = null;
    if (message.ownTopic === message) topics.set(message, []);
    topics.get(message.ownTopic).push(message);
    const [answered, solved] = [message.row.gold_answers, message.row.gold_solves].map((id) => chat.byId.get(id));
    for (const request of new Set([answered?.index < message.index && answered, solved?.index <= message.index && solved])) {
      if (request) naming.set(request, [...(naming.get(request) ?? []), message]);
    }
  }
  const turnsOf = new Map([...topics.keys()].map((start) => [start, new Map()]));
  for (const message of chat.messages) {
    addToTurns(turnsOf.get(message.ownTopic), message);
    const other = message.mayAnswer?.parent;
    if (other) answerFromOutside(nearestRequest(turnsOf.get(other.ownTopic).get(other)), message);
  }
  const found = [];
  for (const [start, messages] of topics) {
    const turns = turnsOf.get(start);
    messages.forEach((message, at) => {
      const isModels = turns.get(message).asking[0] === message;
      if (!(isModels || isOnlyDismissed(message) || (message.row.gold_request ?? (naming.has(message) && message.text)))) return;
      const turn = isModels ? turns.get(message) : turnAsRequest(messages.slice(at));
      found.push({ message, turn, outcome: outcomeOf(turn, naming.get(message) ?? []) });
    });
  }
  // A dismissed request is no request, but takes its repeats with it.
  for (const { message, outcome } of withoutRepeats(chat, found)) {
    if (message.row.gold_request === false) continue;
    message.request = outcome;
    for (const answer of outcome.answers) answer.answers = message;
  }
}

function isOnlyDismissed({ row }) {
  return row.gold_request === false && Object.keys(row).every((name) => name === "gold_request" || !name.startsWith("gold_"));
}

function isByPerson(message) {
  return isSpoken(message) && !message.person.bot;
}

/** Put a topic's next message in its turn: the messages that one person sent in a row. */
function addToTurns(turns, message, isRequest = false) {
  const parent = turns.get(message.parent);
  const turn = parent && continues(parent, message) ? parent : newTurn(message, nearestRequest(parent));
  turns.set(message, turn);
  if (isRequest || isByPerson(message)) extendTurn(turn, message, isRequest ? 1 : message.roles.request);
  if (parent) followUp(nearestRequest(parent), message);
}

function nearestRequest(turn) {
  return turn?.asking.length ? turn : turn?.above;
}

function newTurn({ person, thresholds }, above) {
  return { speaker: person.key, above, thresholds, probability: 0, messages: [], asking: [], answers: [], outside: [], solutions: [] };
}

function continues({ speaker, messages, answers, last }, message) {
  const isFull = !messages.length || messages.length >= LONGEST_TURN || messages.at(-1).id === last;
  return isByPerson(message) && message.person.key === speaker && !isFull && !answers.length;
}

function extendTurn(turn, message, share) {
  const { messages, asking, thresholds } = turn;
  messages.push(message);
  turn.probability = 1 - (1 - turn.probability) * (1 - share);
  turn.last = message.row.last ?? turn.last;
  if (asking.length && share >= thresholds.request / 2) turn.asking = messages.slice(messages.indexOf(asking[0]));
  else if (!asking.length && turn.probability >= thresholds.request) {
    const shares = messages.map(({ roles }) => roles.request);
    turn.asking = messages.slice(shares.findIndex((own) => own >= Math.max(...shares) / 2));
  }
}

/** Count a message towards the nearest request by another person, and its speaker's own. */
function followUp(nearest, message) {
  let theirs, own;
  for (let depth = 0, request = nearest; request && depth < DEEPEST_REQUEST; depth++, request = request.above) {
    if (request.speaker !== message.person.key) theirs ??= request;
    else if (request.asking.at(-1) !== message) own ??= request;
  }
  if (canAnswer(message)) theirs?.answers.push(message);
  if (isByPerson(message)) own?.solutions.push(message);
}

/** Count a message towards the nearest request by another person that its other parent has. */
function answerFromOutside(nearest, message) {
  if (message.mayAnswer.probability * message.roles.answer < OUTSIDE_ANSWER || !canAnswer(message)) return;
  for (let depth = 0, request = nearest; request && depth < DEEPEST_REQUEST; depth++, request = request.above) {
    if (request.speaker !== message.person.key) return request.outside.push(message);
  }
}

function canAnswer(message) {
  const isSure = isSpoken(message) && message.roles.answer >= SURE_OF_A_BOT;
  return (isByPerson(message) || isSure) && message.text.trim();
}

/** Return the turn that the first message would open if it were a request. */
function turnAsRequest([first, ...later]) {
  const turns = new Map();
  addToTurns(turns, first, true);
  for (const message of later) if (turns.has(message.parent)) addToTurns(turns, message);
  return turns.get(first);
}

function outcomeOf(turn, naming) {
  const [{ id, row }] = turn.asking;
  const uncorrected = (messages, field) => messages.filter((message) => !(field in message.row));
  const answering = naming.filter((message) => message.row.gold_answers === id && message.id !== id);
  const likely = likelyAnswers(turn);
  const answers = [...uncorrected(likely.length ? likely : turn.outside, "gold_answers"), ...answering].sort((a, b) => a.index - b.index);
  const solutions = row.gold_solves === null ? [] : uncorrected(turn.solutions, "gold_solves");
  const solved =
    naming.some((message) => message.row.gold_solves === id) ||
    solutions.some(({ roles }) => roles.solution >= turn.thresholds.solved);
  return { answers, solved, open: !answers.length && !solved, last: turn.messages.at(-1).id };
}

function likelyAnswers({ answers, thresholds }) {
  const shares = answers.map(({ roles }) => roles.answer);
  if (1 - shares.reduce((product, share) => product * (1 - share), 1) < thresholds.answered) return [];
  const least = Math.min(thresholds.answer, shares.reduce((a, b) => Math.max(a, b)));
  return answers.filter(({ roles }) => roles.answer >= least);
}
