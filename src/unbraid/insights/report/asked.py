"""The requests of a period, each with no more of its replies than a report needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from unbraid.core.records import Record
from unbraid.insights.period import Period
from unbraid.insights.timeline import Timeline
from unbraid.requests.question import Question


@dataclass(frozen=True, slots=True)
class Asked:
    """A request on the log's timeline.

    Attributes:
        question: Unless it is open, its `replies` are left out, to keep a long log small.
        seconds: When it was asked; NaN if that is not known.
        answer: The record of its best answer.
        helpers: The name of each person who answered, by their id or else their name.
        names: People whom its text may name, which say nothing of its subject.
    """

    question: Question
    seconds: float
    answer: Record | None
    helpers: tuple[tuple[str, str], ...]
    names: tuple[str, ...]

    @property
    def confirmed(self) -> bool:
        """Whether it has an answer, and its asker said that it was settled."""
        return self.answer is not None and self.question.solved


def asked_in(period: Period, questions: Iterable[Question], timeline: Timeline) -> Iterator[Asked]:
    """Yield the questions that were asked in a period."""
    for question in questions:
        times = timeline.channels[question.channel]
        index = times.index_of(question.id)
        if not period.holds(seconds := times.seconds.item(index)):
            continue
        ids = set(question.answers)
        answers = [reply for reply in question.replies if reply.id in ids and not reply.bot]
        yield Asked(
            question if question.is_open else replace(question, replies=()),
            seconds,
            next((each for each in answers if each.id == question.best_answer), None),
            tuple({each.speaker_id or each.speaker: each.speaker for each in answers}.items()),
            times.mentions[index],
        )
