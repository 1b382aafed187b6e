"""The baseline `last-mention` (Findings 5.1.1)."""

from collections.abc import Sequence
from dataclasses import replace

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Scores
from unbraid.papers.features.addressees import MEMORY, Addressees
from unbraid.scorers.base import Feed, WindowScorer
from unbraid.scorers.rules import certain


class LastMention(WindowScorer):
    """Links a message to the latest one of the first person it names, else to the one before it.

    Unlike in the paper, system lines stand alone, as they do with the other baselines.
    """

    reach_back = MEMORY
    lookahead = 0

    def open(self, *, lookahead: int) -> Feed:
        return _MentionFeed()


class _MentionFeed:
    def __init__(self) -> None:
        self._addressees = Addressees()
        self._count = 0
        self._previous: int | None = None

    def extend(self, messages: Sequence[Message]) -> Scores:
        first, chosen, mentions = self._count, [], []
        for index, message in enumerate(messages, first):
            named = self._addressees.read(message)
            mentions.append(message.mentions or tuple(each.name for each in named))
            previous = index if self._previous is None else self._previous
            if message.kind in SPOKEN:
                chosen.append(named[0].latest if named else previous)
                self._previous = index
            else:
                chosen.append(index)
        self._count += len(messages)
        return replace(certain(first, chosen), mentions=mentions)

    def release(self, stop: int) -> Scores:
        return Scores.empty(self._count)
