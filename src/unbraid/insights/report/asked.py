"""The requests of a period, each with no more of its replies than a report needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from unbraid.core.records import Record
from unbraid.insights.answers import answer_of, gist_of
from unbraid.insights.period import Period
from unbraid.insights.timeline import Timeline
from unbraid.insights.words.sentences import Gist
from unbraid.requests.question import Question


@dataclass(frozen=True, slots=True)
class Asked:
    """A request on the log's timeline.

    Attributes:
        question: Unless it is open, its `replies` are left out, to keep a long log small.
        seconds: When it was asked; NaN if that is not known.
        again: When its asker made it again in the same channel and period.
        answer: The record of its best answer.
        shown: The messages that make its answer, that one among them.
        helpers: The name of each person who answered, by their id or else their name.
        names: People whom its text may name, which say nothing of its subject.
        replies: How many messages follow from it.
    """

    question: Question
    seconds: float
    again: tuple[float, ...]
    answer: Record | None
    shown: tuple[Record, ...]
    helpers: tuple[tuple[str, str], ...]
    names: tuple[str, ...]
    replies: int

    @property
    def gist(self) -> Gist:
        """What it and its answer say."""
        return gist_of(self.question, self.shown, self.names)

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
        copies = (each.id for each in question.also_asked if each.channel == question.channel)
        again = (times.seconds.item(times.index_of(id_)) for id_ in copies)
        ids = set(question.answers)
        answers = [reply for reply in question.replies if reply.id in ids]
        yield Asked(
            question if question.is_open else replace(question, replies=()),
            seconds,
            tuple(each for each in again if period.holds(each)),
            next((each for each in answers if each.id == question.best_answer), None),
            answer_of(question),
            tuple({a.speaker_id or a.speaker: a.speaker for a in answers if not a.bot}.items()),
            times.mentions[index],
            len(question.replies),
        )
