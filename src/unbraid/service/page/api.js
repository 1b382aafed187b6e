// The routes that the page calls.

async function call(path, options) {
  // An address that holds a password cannot be fetched, so it is rebuilt without one.
  const response = await fetch(new URL(path, location.origin + location.pathname), options);
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
}

function inChannel(question, kind, id) {
  return `v1/channels/${encodeURIComponent(question.channel)}/${kind}/${encodeURIComponent(id)}`;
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

export async function topicOf(question) {
  return (await call(inChannel(question, "topics", question.topic))).records;
}

export function setStatus(question, status) {
  return call(`${inChannel(question, "questions", question.id)}/status`, {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ status }),
  });
}
