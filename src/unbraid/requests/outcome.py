"""What became of one request: the model's view, with the corrections on top."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from unbraid.core.clock import elapsed
from unbraid.core.records import Record
from unbraid.core.thresholds import Thresholds
from unbraid.requests.question import Question, Status
from unbraid.requests.turns import Turn, outside_weight

InOrder = Callable[[Sequence[Record]], list[Record]]


def said(record: Record, name: str, default: Any = None) -> Any:
    """Return what corrections say of a record in one field."""
    return record.correction.get(name, default) if record.correction else default


def question_of(
    turn: Turn, naming: Sequence[Record], outside: Sequence[Record], in_order: InOrder
) -> Question:
    """Return a request with its answers and its status. It is not marked `too_recent`.

    Args:
        naming: The records whose corrections name it as the request that they answer or solve.
        outside: The records whose `may_answer` leads to it.
        in_order: Sorts records as the chat has them, and drops repeats.
    """
    first, thresholds = turn.asking[0], turn.thresholds
    answering = [r for r in naming if said(r, "gold_answers") == first.id != r.id]
    solving = [r for r in naming if said(r, "gold_solves") == first.id]
    likely = _likely_answers(turn)
    # Those that a correction overrules stay among the replies, so that a mark can be taken back.
    overruled = [r for r in outside if "gold_answers" in (r.correction or ())]
    outside = [] if likely else _uncorrected(outside, "gold_answers")
    answers = in_order([*_uncorrected(likely, "gold_answers"), *outside, *answering])
    is_reopened = said(first, "gold_solves", first.id) is None
    solutions = [] if is_reopened else _uncorrected(turn.solutions, "gold_solves")
    solution = 1.0 if solving else max((r.solution_probability or 0 for r in solutions), default=0)
    unanswered = 0.0 if answering else _unanswered(_uncorrected(turn.answers, "gold_answers"))
    unanswered *= math.prod(1 - outside_weight(r) for r in outside if r not in turn.answers)
    replies = in_order([*turn.replies, *naming, *outside, *overruled])
    probability = float(said(first, "gold_request", turn.probability))
    solved, stated = solution >= thresholds.solved, {record.id for record in turn.asking}
    wait = None
    if answers and first.time and answers[0].time:
        wait = elapsed([first.time, answers[0].time])[-1]
    return Question(
        channel=first.channel,
        id=first.id,
        time=first.time,
        asker=first.speaker,
        text="\n".join(record.text for record in turn.asking),
        url=first.url,
        answered=bool(answers),
        answered_by=tuple(dict.fromkeys(record.speaker for record in answers)),
        wait_seconds=wait,
        solved=solved,
        too_recent=False,
        replies=tuple(r for r in replies if r.id not in stated),
        topic=first.topic,
        probability=round(probability, 3),
        waiting=round(_calibrated(probability * unanswered * (1 - solution), thresholds), 3),
        answers=tuple(record.id for record in answers),
        best_answer=_best(in_order(answering) or answers, turn, solutions),
        status=_status(first, answered=bool(answers), solved=solved),
    )


def _uncorrected(records: Sequence[Record], name: str) -> list[Record]:
    return [record for record in records if name not in (record.correction or ())]


def _unanswered(records: Sequence[Record]) -> float:
    return math.prod(1 - (record.answer_probability or 0.0) for record in records)


def _likely_answers(turn: Turn) -> list[Record]:
    if 1 - _unanswered(turn.answers) < turn.thresholds.answered:
        return []
    # Several doubtful answers can add up to a likely one. The likeliest then stands for them.
    shares = [record.answer_probability or 0.0 for record in turn.answers]
    least = min(turn.thresholds.answer, max(shares))
    return [record for record, share in zip(turn.answers, shares, strict=True) if share >= least]


def _calibrated(product: float, thresholds: Thresholds) -> float:
    """Correct the product of the probabilities, which misses answers that were linked elsewhere."""
    odds = product**thresholds.waiting_slope * math.exp(thresholds.waiting_shift)
    return odds / (odds + (1 - product) ** thresholds.waiting_slope)


def _best(answers: Sequence[Record], turn: Turn, solutions: Sequence[Record]) -> str | None:
    """Return the answer that is likeliest, confirmed by the asker, full and early.

    The weights were fitted on model-labelled best answers from three communities, but for that of
    the confirmation, which is raised so that the asker decides between two likely answers.
    """
    confirmed = {each.parent: each.solution_probability or 0.0 for each in solutions}
    places = {each.id: place for place, each in enumerate(turn.answers)}

    def merit(answer: Record) -> float:
        sure = 4.3 * (answer.answer_probability or 0.0) + 1.5 * confirmed.get(answer.id, 0.0)
        fullness = math.log(min(len(answer.text), 400) + 10)
        return sure + fullness - 0.75 * math.log1p(places.get(answer.id, 0))

    return max(answers, key=merit).id if answers else None


def _status(first: Record, *, answered: bool, solved: bool) -> Status:
    if said(first, "gold_request") is False:
        return "dismissed"
    if said(first, "gold_solves") == first.id:
        return "handled"
    return "solved" if solved else "answered" if answered else "open"
