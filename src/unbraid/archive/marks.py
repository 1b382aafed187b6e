"""What a person's mark on a request means as corrections."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Literal

from unbraid.archive.corrections import Rank
from unbraid.core.corrections import LAST, Gold
from unbraid.core.records import Record
from unbraid.core.thresholds import STANDARD
from unbraid.requests.outcome import said
from unbraid.requests.question import Question
from unbraid.requests.topic import TopicRequests

Mark = Literal["open", "handled", "dismissed", "reopened"]
"""What a person says of a request. `open` takes back what was said."""

Ranks = Mapping[Rank, Gold]


def marked(
    request: Record,
    question: Question,
    mark: Mark,
    ranks_of: Callable[[str, str], Ranks],
    topic_of: Callable[[str, str], TopicRequests],
) -> dict[str, dict[str, Ranks]]:
    """Return all that is said of a request and its replies once marked, by channel and id.

    Args:
        ranks_of: Gives what has been said of a message so far, by its channel and id.
        topic_of: Gives a topic's requests, by its channel and id.
    """
    own = _of_request(ranks_of(request.channel, request.id), request.id, mark)
    changed = defaultdict[str, dict[str, Ranks]](dict, {request.channel: {request.id: own}})
    for reply in question.replies:
        name = _role_field(request, reply)
        if mark == "reopened" and _closes(question, reply, name):
            ranks = ranks_of(reply.channel, reply.id)
            other = _also_answered(question, reply, topic_of) if name == "gold_answers" else None
            changed[reply.channel][reply.id] = {
                **ranks,
                Rank.MARK: {**ranks.get(Rank.MARK, {}), name: other},
            }
        elif mark == "open" and _overrules(reply.correction or {}, name, question):
            ranks = ranks_of(reply.channel, reply.id)
            kept = {key: value for key, value in ranks.get(Rank.MARK, {}).items() if key != name}
            changed[reply.channel][reply.id] = {**ranks, Rank.MARK: kept}
    return changed


def mark_of(
    request: Record, question: Question, ranks_of: Callable[[str, str], Ranks]
) -> Mark | None:
    """Return the mark that a request has, if any."""
    if question.status == "handled" or question.status == "dismissed":
        return question.status
    for reply in question.replies:
        name = reply.correction and _role_field(request, reply)
        if name and _overrules(
            ranks_of(reply.channel, reply.id).get(Rank.MARK, {}), name, question
        ):
            return "reopened"
    return None


def _also_answered(
    question: Question, reply: Record, topic_of: Callable[[str, str], TopicRequests]
) -> str | None:
    """Return the request of its own topic that an outside answer has to go on answering."""
    others = topic_of(reply.channel, reply.topic).questions() if reply.may_answer else ()
    answered = (each.id for _, each in others if reply.id in each.answers)
    return next((id_ for id_ in answered if id_ not in _ids(question)), None)


def _overrules(fields: Gold, name: str, question: Question) -> bool:
    """Say whether what is said of a reply keeps it from closing a request."""
    if name == "gold_answers":
        return fields.get(name, question.id) not in _ids(question)
    return fields.get(name, question.id) is None


def _ids(question: Question) -> set[str]:
    return {question.id, *(copy.id for copy in question.also_asked)}


def _role_field(request: Record, reply: Record) -> str:
    is_asker = (reply.speaker_id or reply.speaker) == (request.speaker_id or request.speaker)
    return "gold_solves" if is_asker else "gold_answers"


def _closes(question: Question, reply: Record, name: str) -> bool:
    if name == "gold_answers":
        return reply.id in question.answers
    is_likely = (reply.solution_probability or 0) >= (reply.thresholds or STANDARD).solved
    named = said(reply, name, question.id if is_likely else None)
    return named in _ids(question)


def _of_request(ranks: Ranks, id_: str, mark: Mark) -> Ranks:
    # The earlier mark's limit stays, or a later request would be merged into this one.
    earlier = ranks.get(Rank.MARK, {}).items()
    fields = {k: v for k, v in earlier if k in (LAST, "gold_answers") or v is None}
    if mark == "handled":
        return {**ranks, Rank.MARK: {**fields, "gold_request": True, "gold_solves": id_}}
    if mark == "dismissed":
        return {**ranks, Rank.MARK: {**fields, "gold_request": False}}
    # A mark that came in a corrections file is taken back too.
    marks = [("gold_request", False), ("gold_solves", id_)]
    filed = {name: v for name, v in ranks.get(Rank.FILE, {}).items() if (name, v) not in marks}
    return {**ranks, Rank.FILE: filed, Rank.MARK: fields}
