// The routes that the page calls. Every failure becomes an Error whose message is for people.

const PATIENCE_SECONDS = 10;

async function call(path, options) {
  let response, text;
  try {
    // An address that holds a password cannot be fetched, so it is rebuilt without one.
    const address = new URL(path, location.origin + location.pathname);
    response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_SECONDS * 1000) });
    text = await response.text();
  } catch (error) {
    const isSlow = error.name !== "TypeError";
    throw new Error(isSlow ? `The server gave no answer in ${PATIENCE_SECONDS} seconds.` : "The server cannot be reached.");
  }
  if (response.status === 401) throw new Error("The server no longer accepts this sign-in. Reload the page.");
  const body = parsed(text);
  if (response.ok && body) return body;
  throw new Error(body?.detail ?? `The server, or a proxy before it, gave no usable answer (status ${response.status}).`);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function inChannel({ channel }, kind, id) {
  return `v1/channels/${encodeURIComponent(channel)}/${kind}/${encodeURIComponent(id)}`;
}

export async function channels() {
  return (await call("v1/channels")).channels;
}

/** Return the first `pages` pages of questions as one. */
export async function questions(filters, pages) {
  const query = new URLSearchParams([...filters, ["limit", 50]]);
  const all = await call(`v1/questions?${query}`);
  for (let page = 1; page < pages && all.next; page++) {
    query.set("after", all.next);
    const more = await call(`v1/questions?${query}`);
    all.questions.push(...more.questions);
    all.next = more.next;
  }
  return all;
}

/** Return the records of the topic of a question or a hit. */
export async function topicOf(item) {
  return (await call(inChannel(item, "topics", item.topic))).records;
}

/** Mark a question, unless its status is no longer the one that it has here. Return it as it is then. */
export function setStatus(question, status) {
  return call(`${inChannel(question, "questions", question.id)}/status`, {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ status, if_status: question.status }),
  });
}

export async function search(query) {
  return (await call(`v1/search?${query}`)).hits;
}

export async function similarTo(question) {
  return (await call(`${inChannel(question, "questions", question.id)}/similar`)).hits;
}
