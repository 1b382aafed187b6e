// Listing a request once if its asker made it again. The rules are those of requests/repeats.py.

const REPEAT_REACH = 20;
const HOUR_IN_SECONDS = 3600;
const WEEK_IN_SECONDS = 7 * 24 * HOUR_IN_SECONDS;
const SECONDS_A_MESSAGE = 10;
const FILLERS = new Set(
  `a about again all am an and any anybody anyone are ask asking at be bump can could do does
  everyone folks for guys has have hello help here hey hi i idea ideas in is it know knows m me
  my of on one please pls question s so some somebody someone sorry still thank thanks that the
  there this to with wondering would you`.split(/\s+/),
);

/**
 * Add each repeat's outcome to that of the first request, and return the first ones.
 * `found` has each request's message, its turn and its outcome. The page holds one channel at a
 * time, so `chat.copies` says what other channels add, as it was when the page was made.
 */
function withoutRepeats(chat, found) {
  const byAsker = new Map();
  const askings = found.map((each) => askingOf(chat, each));
  for (const asking of askings.sort((a, b) => a.moment - b.moment || a.message.index - b.message.index)) {
    const { message, outcome } = asking;
    const { repeats, answered, solved } = Object.hasOwn(chat.copies, message.id) ? chat.copies[message.id] : {};
    const isMarked = "gold_request" in message.row;
    if (!byAsker.has(asking.asker)) byAsker.set(asking.asker, []);
    const earlier = byAsker.get(asking.asker);
    const isOriginal = (each) =>
      !each.isRepeat && asking.moment <= each.until && !each.stated.includes(message) && areAlike(each.words, asking.words);
    const first = message.person.name && !isMarked && earlier.slice(-REPEAT_REACH).find(isOriginal);
    earlier.push(asking);
    asking.isRepeat = Boolean(first || (repeats && !isMarked));
    Object.assign(outcome, { elsewhere: Boolean(answered), solved: outcome.solved || Boolean(solved) });
    if (first) {
      first.until = Math.min(first.until, asking.until);
      first.outcome.answers = [...new Set([...first.outcome.answers, ...outcome.answers])];
      first.outcome.solved ||= outcome.solved;
    }
  }
  for (const { outcome } of askings) outcome.open = !(outcome.answers.length || outcome.solved || outcome.elsewhere);
  return askings.filter(({ isRepeat }) => !isRepeat);
}

function askingOf(chat, { message, turn, outcome }) {
  const { id, row, time, index, person } = message;
  const isDated = chat.dated && time !== null;
  const moment = isDated ? time : index * SECONDS_A_MESSAGE;
  const wait = (outcome.answers[0]?.time ?? time) - time;
  let span = outcome.open ? WEEK_IN_SECONDS : clamp(wait, HOUR_IN_SECONDS, WEEK_IN_SECONDS);
  if (row.gold_request === false || row.gold_solves === id || !isDated) span = HOUR_IN_SECONDS;
  const words = wordsAsked(turn.asking.map(({ text }) => text).join("\n"));
  return { message, outcome, moment, words, stated: turn.asking, until: moment + span, asker: `${isDated} ${person.key}` };
}

function wordsAsked(text) {
  const words = text.toLowerCase().match(/https?:\/\/[^ \n]+|[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])[\p{L}\p{N}])+/gu) ?? [];
  return new Set(words.slice(0, 2000).filter((word) => !FILLERS.has(word)));
}

function areAlike(one, other) {
  const [fewer, more] = one.size > other.size ? [other, one] : [one, other];
  const missing = [...fewer].filter((word) => !more.has(word));
  if (fewer.size < 3 || more.size > 2 * fewer.size) return fewer.size === 2 && more.size === 2 && !missing.length;
  return missing.length <= Math.floor(fewer.size / 8) && !/[0-9]/.test(missing.join(""));
}
