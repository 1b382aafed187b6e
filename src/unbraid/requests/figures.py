"""The counts of some requests, their answer rate and their median wait."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from unbraid.requests.question import Question


@dataclass(frozen=True, slots=True)
class Figures:
    """`answered`, `handled`, `solved_alone` and `waiting` add up to `requests`.

    Attributes:
        handled: Marked by a person as needing no answer, without having one.
        solved: Settled in any way, and `solved_alone` by the asker without an answer.
        waiting: Open, the `too_recent` ones among them.
        answer_rate: The share that were answered or handled, of those that are not too recent.
    """

    requests: int
    answered: int
    handled: int
    solved: int
    solved_alone: int
    waiting: int
    too_recent: int
    answer_rate: float | None
    median_wait_seconds: float | None

    @classmethod
    def of(cls, questions: Iterable[Question]) -> "Figures":
        """Count some requests."""
        tally = Tally()
        for question in questions:
            tally.add(question)
        return tally.figures()


class Tally:
    """Counts requests as they pass, for a caller that does not keep them."""

    def __init__(self) -> None:
        self._outcomes = Counter[str]()
        self._solved = self._too_recent = 0
        self._waits: list[int] = []

    def add(self, question: Question) -> Question:
        """Count a request, and return it so that this can be used with `map`."""
        self._outcomes["answered" if question.answered else question.status] += 1
        self._solved += question.solved
        self._too_recent += question.too_recent
        if question.wait_seconds is not None:
            self._waits.append(question.wait_seconds)
        return question

    def figures(self) -> Figures:
        """Return the figures so far."""
        outcomes = self._outcomes
        due, helped = (
            outcomes.total() - self._too_recent,
            outcomes["answered"] + outcomes["handled"],
        )
        return Figures(
            requests=outcomes.total(),
            answered=outcomes["answered"],
            handled=outcomes["handled"],
            solved=self._solved,
            solved_alone=outcomes["solved"],
            waiting=outcomes["open"],
            too_recent=self._too_recent,
            answer_rate=round(helped / due, 4) if due else None,
            median_wait_seconds=median(self._waits) if self._waits else None,
        )
