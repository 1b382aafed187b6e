// What a reader can do to a message. Each edit has a key and a label, and says when it applies.
// `make` returns what was done, in words, and the changes to the rows. An edit with `ask` has the
// reader choose a second message first, and `refuse` says why a choice will not do. Of edits
// that share a key, the first that applies is offered.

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
    make: (message) => ["Parent removed", [[message, { gold_parent: null, gold_topic: message.row.gold_topic && message.id }]]],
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
      const joined = { gold_topic: earlier.id };
      if (later.threadStart === earlier.threadStart) return ["Topics merged", [[later, joined]]];
      if (!later.parent || later.source === "model") {
        return ["Topics merged", [[later, { ...joined, gold_parent: undefined }]]];
      }
      // A topic lies within one thread. So that a known parent stays, the threads join at their starts.
      const [first, second] = [earlier.threadStart, later.threadStart].sort((a, b) => a.index - b.index);
      const parent = earlier.threadStart === first && earlier.index < second.index ? earlier : first;
      return ["Topics merged", [[second, { gold_parent: parent.id, gold_topic: second.id }], [later, joined]]];
    },
  },
  request: {
    key: "Q",
    label: (message) => (message?.request ? "Not a request" : "Request"),
    applies: isSpoken,
    make(message) {
      const last = message.row.gold_solves === message.id ? message.row.last : undefined;
      if (!message.request) return ["Marked as a request", [[message, { gold_request: true, last }]]];
      return ["Marked as no request", [[message, { gold_request: false, last: message.request.last }]]];
    },
  },
  answer: {
    key: "A",
    label: (message) => (message?.answers ? "Not an answer" : "Answer"),
    applies: (message) => isSpoken(message) && message.index > 0,
    ask: (message) => !message.answers && !onlyRequestBefore(message) && "Choose the request answered by",
    refuse: refuseRequest,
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
  solution: {
    key: "S",
    label: (message) => (message && solvedBy(message) ? "Not a solution" : "Solution"),
    applies: (message) => isSpoken(message) && message.index > 0,
    ask: (message) => !solvedBy(message) && !ownRequestBefore(message) && "Choose the request settled by",
    refuse: refuseRequest,
    make(message, request = ownRequestBefore(message)) {
      if (solvedBy(message)) return ["Marked as no solution", [[message, { gold_solves: null }]]];
      const changes = [[message, { gold_solves: request.id }], [request, { gold_request: true }]];
      return ["Marked as the solution", changes];
    },
  },
  forget: {
    key: "X",
    label: () => "Reset",
    applies: ({ id, row }) => row !== NO_ROW && !sameRow(row, chat.fixed.find(([fixed]) => fixed === id)?.[1]),
    make: (message) => ["Correction removed", [[message, null]]],
  },
};

function onlyRequestBefore(message) {
  const requests = message.topic.messages.filter(
    (each) => each.request && each.index < message.index && each.person !== message.person,
  );
  return requests.length === 1 ? requests[0] : undefined;
}

function ownRequestBefore(message) {
  return message.topic.messages.findLast(
    (each) => each.request && each.index < message.index && each.person.key === message.person.key,
  );
}

/** Return the earlier request that a message shows to be settled, if it does. */
function solvedBy(message) {
  const { row, roles, thresholds } = message;
  const isLikely = roles.solution >= thresholds.solved && message.parent && isSpoken(message);
  const request = "gold_solves" in row ? chat.byId.get(row.gold_solves) : isLikely && ownRequestBefore(message);
  return request && request.index < message.index && request.request?.solved ? request : null;
}

/** Return the changes that stop any row from naming a request in `field`. */
function withoutField(request, field) {
  const naming = chat.messages.filter((message) => message.row[field] === request.id);
  return naming.map((message) => [message, { [field]: null }]);
}

function refuseRequest(message, request) {
  return (request.index >= message.index || !isSpoken(request)) && "A request must be an earlier message.";
}
