// Going through the doubtful links, the least sure first, each with the parents that it might have.

const MOST_CHOICES = Number(document.documentElement.dataset.choices);
// Without the model's runners-up, other parents are looked for among this many earlier messages.
const NEARBY = 50;

class Review {
  constructor(chat) {
    this.messages = chat.messages.filter(needsReview).sort((a, b) => a.confidence - b.confidence);
    this.position = 0;
  }

  /** The message under review, wherever the cursor is. Past the last there is none. */
  get message() {
    return this.messages[this.position];
  }
}

function needsReview(message) {
  return isSpoken(message) && message.index > 0 && linkStyle(message) === "doubtful";
}

/** Return [parent, probability] pairs, the present parent first. A parent of null means none. */
function parentChoices(chat, message) {
  const choices = new Map([[message.parent, undefined]]);
  const { parent, confidence, runnersUp } = message.given;
  const others = runnersUp ?? nearbyParents(chat, message).map((each) => [each]);
  for (const [each, probability] of [[parent, confidence], ...others]) choices.set(each, probability);
  return [...choices].slice(0, MOST_CHOICES);
}

/** Return the latest message of whoever is named, the speaker's own, and then the nearest. */
function nearbyParents(chat, message) {
  const earlier = chat.messages.slice(Math.max(0, message.index - NEARBY), message.index).filter(isSpoken).reverse();
  const named = earlier.find(({ person }) => person.name && message.text.includes(person.name));
  const own = earlier.find(({ person }) => person.key === message.person.key);
  return [...new Set([named, earlier[0], own, ...earlier])].filter((each) => each && each !== message.given.parent);
}

function choiceButton([parent, probability], at) {
  return element(
    "button",
    { class: "choice", "aria-keyshortcuts": at + 1, title: parent?.text.slice(0, 500) ?? "" },
    element("kbd", {}, `${at + 1}`),
    element("span", {}, parent ? quoted(parent) : "No parent"),
    element("small", {}, [!at && "now", probability !== undefined && percent(probability)].filter(Boolean).join(", ")),
  );
}
