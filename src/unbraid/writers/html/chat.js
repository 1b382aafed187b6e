// One channel's messages and topics, read from the JSON in the page.

const DOUBTFUL = Number(document.documentElement.dataset.doubtful);
// "topic", or "thread" if the page was asked to go by threads. The code says topic for either.
const UNIT = document.documentElement.dataset.unit;
const COLOURS = 10;
// After this many messages without a word, a topic no longer holds its colour or its lane.
const DORMANT = 60;

function channelFacts() {
  return [...document.querySelectorAll("script[data-channel]")].map((node) => ({
    ...JSON.parse(node.textContent),
    number: node.dataset.channel,
  }));
}

/** Return a channel. Each message's `given` is what the page came with, before any correction. */
function loadChat(facts) {
  const people = facts.people.map((person) => ({ ...person, spoken: 0 }));
  const messages = [];
  for (const block of document.querySelectorAll(`script[data-rows="${facts.number}"]`)) {
    for (const row of JSON.parse(block.textContent)) {
      const [person, text, time, toParent, toTopic, confidence, roles, id, source, kind, url, more] = row;
      const index = messages.length;
      const message = { index, text, time, url, id: id || `${index}`, person: people[person] };
      messages.push(message);
      const [request, answer, solution] = roles.map((thousandths) => thousandths / 1000);
      message.roles = { request, answer, solution };
      message.kind = kind || "message";
      message.thresholds = more?.thresholds ?? facts.thresholds;
      const parent = toParent ? messages[index - toParent] : null;
      message.given = {
        confidence,
        source: source || "model",
        parent,
        threadStart: parent?.given.threadStart ?? messages[more?.thread ?? index],
        topicStart: messages[index - toTopic],
        extraParents: more?.parents?.map((at) => messages[at]),
        mayAnswer: more?.may_answer && { parent: messages[index - more.may_answer[0]], probability: more.may_answer[1] },
        runnersUp: more?.runners_up?.map(([back, probability]) => [back ? messages[index - back] : null, probability]),
      };
      if (isSpoken(message)) message.person.spoken++;
    }
  }
  const byId = new Map(messages.map((message) => [message.id, message]));
  return { ...facts, people, messages, byId, nameLength: usualNameLength(people) };
}

/** Gather the messages into `chat.topics`, by each one's `topicStart`. */
function groupTopics(chat) {
  const everyTopic = [];
  for (const message of chat.messages) {
    if (startsTopic(message)) everyTopic.push((message.topic = { messages: [], number: 0 }));
    else message.topic = message.topicStart.topic;
    message.topic.messages.push(message);
  }
  // A system line or a reaction on its own is no conversation: it gets no number and no colour.
  chat.topics = everyTopic.filter((topic) => topic.messages.some(isSpoken));
  chat.topics.forEach(describeTopic);
  colourTopics(chat.messages);
}

function startsTopic(message) {
  return message.topicStart === message;
}

function isOpen(message) {
  return Boolean(message.request?.open);
}

function isLoneSystemLine(message) {
  return message.kind === "system" && !message.topic.number;
}

/** Return a length that all but the longest names keep to. */
function usualNameLength(people) {
  const lengths = Uint16Array.from(people, ({ name, bot }) => name.length + (bot ? 3 : 0)).sort();
  return clamp(lengths[Math.floor(lengths.length * 0.9)] ?? 0, 6, 20);
}

function isSpoken(message) {
  return message.kind === "message" || message.kind === "action";
}

function describeTopic(topic, position) {
  const timed = topic.messages.filter((message) => message.time !== null);
  topic.number = position + 1;
  topic.start = timed.length ? timed[0].time : null;
  topic.duration = timed.length ? Math.max(0, timed.at(-1).time - topic.start) : null;
}

/** Give each new topic the colour that has been out of use for longest. */
function colourTopics(messages) {
  const busyUntil = new Array(COLOURS).fill(-1);
  for (const { topic, index } of messages) {
    if (!topic.number) continue;
    if (topic.colour === undefined) {
      topic.colour = busyUntil.indexOf(Math.min(...busyUntil));
      topic.seen = 0;
    }
    const next = topic.messages[++topic.seen];
    const live = next && next.index - index <= DORMANT;
    // A live topic's colour is busy until further notice, longer the more it has left to say.
    busyUntil[topic.colour] = live ? index + DORMANT + topic.messages.length - topic.seen : index;
  }
}

function colourClass(topic) {
  return topic.number ? `c${topic.colour}` : "plain";
}

/** Return the opening message. A bare "hi" says little, so its sender's next words follow it. */
function openingOf(topic) {
  const first = topic.messages.find(isSpoken);
  const own = topic.messages.slice(0, 5).filter((m) => isSpoken(m) && m.person === first.person);
  const next = first.text.length < 20 && own[1];
  const words = [first, next].filter((message) => message && !isBlank(message.text));
  return words.map(({ text }) => text).join(" … ") || NO_TEXT;
}

function peopleOf(topic) {
  return [...new Set(topic.messages.filter(isSpoken).map((message) => message.person))].filter(({ name }) => name);
}

/** Return "12 messages · 8 min". */
function sizeOf(topic) {
  const timed = topic.messages.length > 1 && topic.duration !== null;
  const size = counted(topic.messages.length, "message");
  return timed ? `${size} · ${durationOf(topic.duration)}` : size;
}

function titleOf(topic) {
  return `${capitalised(UNIT)} ${topic.number}`;
}

function periodOf({ messages, dated, utc }) {
  const timed = messages.filter(({ time }) => time !== null);
  if (!timed.length) return "";
  const [start, end] = [timed[0].time, timed.at(-1).time];
  const hours = `${clockOf(start)}–${clockOf(end)}${utc ? " UTC" : ""}`;
  if (!dated) return hours;
  if (dateOf(start) === dateOf(end)) return `${dateOf(start)}, ${hours}`;
  return `${dateOf(start)} – ${dateOf(end)}${utc ? ", times in UTC" : ""}`;
}
