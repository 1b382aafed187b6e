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

Mark = Literal["open", "handled", "dismissed", "reopened"]
"""What a person says of a request. `open` takes back what was said."""

Ranks = Mapping[Rank, Gold]


def marked(
    request: Record, question: Question, mark: Mark, ranks_of: Callable[[str, str], Ranks]
) -> dict[str, dict[str, Ranks]]:
    """Return all that is said of a request and its replies once marked, by channel and id.

    Args:
        ranks_of: Gives what has been said of a message so far, by its channel and id.
    """
    own = _of_request(ranks_of(request.channel, request.id), request.id, mark)
    changed = defaultdict[str, dict[str, Ranks]](dict, {request.channel: {request.id: own}})
    for reply in question.replies:
        name = _role_field(request, reply)
        if mark == "reopened" and _closes(question, reply, name):
            ranks = ranks_of(reply.channel, reply.id)
            changed[reply.channel][reply.id] = {
                **ranks,
                Rank.MARK: {**ranks.get(Rank.MARK, {}), name: None},
            }
        elif mark == "open" and said(reply, name, reply.id) is None:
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
        if (
            name
            and ranks_of(reply.channel, reply.id).get(Rank.MARK, {}).get(name, reply.id) is None
        ):
            return "reopened"
    return None


def _role_field(request: Record, reply: Record) -> str:
    is_asker = (reply.speaker_id or reply.speaker) == (request.speaker_id or request.speaker)
    return "gold_solves" if is_asker else "gold_answers"


def _closes(question: Question, reply: Record, name: str) -> bool:
    if name == "gold_answers":
        return reply.id in question.answers
    is_likely = (reply.solution_probability or 0) >= (reply.thresholds or STANDARD).solved
    named = said(reply, name, question.id if is_likely else None)
    return named in {question.id, *(copy.id for copy in question.also_asked)}


def _of_request(ranks: Ranks, id_: str, mark: Mark) -> Ranks:
    # The earlier mark's limit stays, or a later request would be merged into this one.
    fields = {k: v for k, v in ranks.get(Rank.MARK, {}).items() if k == LAST or v is None}
    if mark == "handled":
        return {**ranks, Rank.MARK: {**fields, "gold_request": True, "gold_solves": id_}}
    if mark == "dismissed":
        return {**ranks, Rank.MARK: {**fields, "gold_request": False}}
    # A mark that came in a corrections file is taken back too.
    marks = [("gold_request", False), ("gold_solves", id_)]
    filed = {name: v for name, v in ranks.get(Rank.FILE, {}).items() if (name, v) not in marks}
    return {**ranks, Rank.FILE: filed, Rank.MARK: fields}
