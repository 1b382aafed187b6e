"""Bringing a topic's questions in line with what a user said of requests and answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from unbraid.core.clock import elapsed
from unbraid.core.records import Record
from unbraid.insights.question import Question
from unbraid.insights.rule_questions import question_by_rules

NAMING_FIELDS = ("gold_answers", "gold_solves")
"""The fields that name a request, and so imply that it is one."""


def corrected_questions(
    records: Sequence[Record],
    elsewhere: Sequence[Record],
    find: Callable[[Sequence[Record]], list[Question]],
) -> list[Question]:
    """Return what `questions_in` does. `find` gives the model's own questions in some records."""
    everyone = {record.id: record for record in (*records, *elsewhere)}
    position = {id_: at for at, id_ in enumerate(everyone)}
    naming: dict[tuple[str, str], list[Record]] = {}
    for record in everyone.values():
        for name in NAMING_FIELDS:
            request = _said(record, name)
            last = position[record.id] - (name == "gold_answers")
            if position.get(request, last + 1) <= last:
                naming.setdefault((name, request), []).append(record)
    named = {request for _, request in naming}
    asks = {r.id: _said(r, "gold_request", r.id in named or None) for r in records}
    found = {q.id: q for q in find(_as_corrected(records, asks)) if asks[q.id] is not False}
    for at, record in enumerate(records):
        if asks[record.id] and record.id not in found:
            _add_request(found, records, at, asks)
    return [
        _with_outcome(
            found[id_], everyone, *(naming.get((name, id_), []) for name in NAMING_FIELDS)
        )
        for id_ in sorted(found, key=position.__getitem__)
    ]


def _said(record: Record, name: str, default: Any = None) -> Any:
    return (record.correction or {}).get(name, default)


def _as_corrected(records: Sequence[Record], asks: dict[str, bool | None]) -> list[Record]:
    """Return the records with certainty in place of the probabilities that were corrected."""
    changed = []
    # A request that was spread over several messages is dismissed whole by its first.
    dismissed_from: dict[str | None, str] = {}
    for record in records:
        said, fields = asks[record.id], dict[str, Any]()
        if record.request_probability is not None:
            if said is None and dismissed_from.get(record.parent) == record.speaker:
                said = False
            if said is not None:
                fields["request_probability"] = float(said)
            if said is False:
                dismissed_from[record.id] = record.speaker
            if "gold_solves" in (record.correction or ()):
                fields["solution_probability"] = 0.0
        if said:
            fields["correction"] = {**(record.correction or {}), "gold_request": True}
        changed.append(replace(record, **fields) if fields else record)
    return changed


def _add_request(
    found: dict[str, Question], records: Sequence[Record], at: int, asks: dict[str, bool | None]
) -> None:
    """Add a request that the model has no way to find. The rules judge the replies to it."""
    request = records[at]
    below = {request.id: request}
    for record in records[at + 1 :]:
        if record.parent in below:
            below[record.id] = record
    # The rules name a request after the greeting before it, and it must not be listed twice.
    opening = found.get(records[0].id)
    by_rules = request.request_probability is None
    if by_rules and opening and not asks[opening.id] and at < len(records) - len(opening.replies):
        del found[opening.id]
    if question := question_by_rules(list(below.values()), asking=[0]):
        found[request.id] = question


def _with_outcome(
    question: Question, everyone: dict[str, Record], answering: list[Record], solving: list[Record]
) -> Question:
    """Put the answers and solutions that were corrected in place of the model's."""
    request = everyone[question.id]
    left = {
        id_ for id_ in question.answers if "gold_answers" not in (everyone[id_].correction or ())
    }
    answer_ids = left | {record.id for record in answering}
    answers = [record for id_, record in everyone.items() if id_ in answer_ids]
    reopened = _said(request, "gold_solves", question.id) is None
    solved = bool(solving) or (question.solved and not reopened)
    reply_ids = {record.id for record in (*question.replies, *answering, *solving)} - {question.id}
    replies = tuple(record for id_, record in everyone.items() if id_ in reply_ids)
    judged = any(
        name in (r.correction or ()) for r in (request, *replies) for name in NAMING_FIELDS
    )
    if not judged:
        return replace(question, replies=replies)
    wait = None
    if answers and request.time and answers[0].time:
        wait = elapsed([question.time, answers[0].time])[-1]
    best = [record.id for record in answering or answers]
    return replace(
        question,
        answered=bool(answers),
        answered_by=tuple(dict.fromkeys(record.speaker for record in answers)),
        wait_seconds=wait,
        solved=solved,
        replies=replies,
        waiting=0.0 if answering or solving else _waiting(question, bool(answers) or solved),
        answers=tuple(record.id for record in answers),
        best_answer=question.best_answer
        if question.best_answer in best
        else next(iter(best), None),
    )


def _waiting(question: Question, is_closed: bool) -> float:
    """Keep the model's figure, unless corrections took away all that closed the request."""
    return question.probability if not is_closed and not question.is_open else question.waiting
