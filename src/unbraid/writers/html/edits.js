// What a reader can do to a message. Each edit has a key and a label, and says when it applies.
// `make` returns what was done, in words, and the changes to the rows. An edit with `ask` has the
// reader choose a second message first, and `refuse` says why a choice will not do.

const EDITS = {
  confirm: {
    key: "Y",
    label: () => "Link is right",
    applies: (message) => !("gold_parent" in message.row),
    make: (message) => ["Link confirmed", [[message, { gold_parent: message.parent?.id ?? null }]]],
  },
  parent: {
    key: "R",
    label: () => "Replies to…",
    applies: (message) => message.index > 0,
    ask: () => "Choose the parent of",
    refuse: (message, parent) => parent.index >= message.index && "A parent must be an earlier message.",
    make(message, parent) {
      const topic = UNIT === "topic" ? { gold_topic: WITH_PARENT } : {};
      return ["Parent changed", [[message, { gold_parent: parent.id, ...topic }]]];
    },
  },
  noParent: {
    key: "N",
    label: () => "No parent",
    applies: () => true,
    make: (message) => ["Parent removed", [[message, { gold_parent: null, gold_topic: undefined }]]],
  },
  start: {
    key: "T",
    label: (message) => (message?.parent && startsTopic(message) ? "Rejoin topic" : "Start a topic"),
    hidden: UNIT !== "topic",
    applies: (message) => Boolean(message.parent),
    make: (message) =>
      startsTopic(message)
        ? ["Topics merged", [[message, { gold_topic: WITH_PARENT }]]]
        : ["Topic started", [[message, { gold_topic: message.id }]]],
  },
  merge: {
    key: "M",
    label: () => "Merge with…",
    hidden: UNIT !== "topic",
    applies: (message) => message.topic.number > 0,
    ask: () => "Choose a topic to merge with that of",
    refuse: (message, other) =>
      (other.topic === message.topic || !other.topic.number) && "Choose a message of another topic.",
    make(message, other) {
      const [earlier, later] = [message.topicStart, other.topicStart].sort((a, b) => a.index - b.index);
      // A corrected parent in another thread would keep the two apart.
      const parent = later.threadStart === earlier.threadStart ? {} : { gold_parent: undefined };
      return ["Topics merged", [[later, { ...parent, gold_topic: earlier.id }]]];
    },
  },
  request: {
    key: "Q",
    label: (message) => (message?.request ? "Not a request" : "Request"),
    applies: isSpoken,
    make(message) {
      if (!message.request) return ["Marked as a request", [[message, { gold_request: true }]]];
      return ["Marked as no request", [[message, { gold_request: false, last: message.request.last }]]];
    },
  },
  answer: {
    key: "A",
    label: (message) => (message?.answers ? "Not an answer" : "Answer"),
    applies: (message) => isSpoken(message) && message.index > 0,
    ask: (message) => !message.answers && !onlyRequestBefore(message) && "Choose the request answered by",
    refuse: (message, request) =>
      (request.index >= message.index || !isSpoken(request)) && "A request must be an earlier message.",
    make(message, request = onlyRequestBefore(message)) {
      if (message.answers) return ["Marked as no answer", [[message, { gold_answers: null }]]];
      const changes = [[message, { gold_answers: request.id }], [request, { gold_request: true }]];
      return ["Marked as an answer", changes];
    },
  },
  settle: {
    key: "S",
    label: (message) => (message?.request?.solved ? "Not settled" : "Settled"),
    applies: (message) => Boolean(message.request),
    make: (message) =>
      message.request.solved
        ? ["Marked as not settled", [...withoutField(message, "gold_solves"), [message, { gold_solves: null }]]]
        : ["Marked as settled", [[message, { gold_solves: message.id, last: message.request.last }]]],
  },
  forget: {
    key: "X",
    label: () => "Reset",
    applies: (message) => message.row !== NO_ROW,
    make: (message) => ["Correction removed", [[message, null]]],
  },
};

function onlyRequestBefore(message) {
  const requests = message.topic.messages.filter(
    (each) => each.request && each.index < message.index && each.person !== message.person,
  );
  return requests.length === 1 ? requests[0] : undefined;
}

/** Return the changes that stop any row from naming a request in `field`. */
function withoutField(request, field) {
  const naming = chat.messages.filter((message) => message.row[field] === request.id);
  return naming.map((message) => [message, { [field]: null }]);
}
