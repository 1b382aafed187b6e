"""Which messages are requests, answers and solutions, so that a chunk can say what it holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.requests.outcome import said
from unbraid.requests.question import Question
from unbraid.requests.whole_log import find_questions

ROLES = ("has_request", "answered", "solved")


class Roles:
    """The ids of each channel's requests, of its answers and of its solutions."""

    def __init__(self, channels: Sequence[Links]) -> None:
        self._ids: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        shared: set[str] = set()
        for question in find_questions(channels):
            self._add(question)
            if others := {copy.channel for copy in question.also_asked} - {question.channel}:
                shared |= {question.channel, *others}
        # A cross-posted request is listed once, but each of its copies has its own solution.
        for links in channels:
            for question in find_questions([links]) if links.channel.name in shared else ():
                self._add(question)

    def _add(self, question: Question) -> None:
        self._ids["has_request", question.channel].add(question.id)
        for copy in question.also_asked:
            if copy.channel == question.channel:
                self._ids["has_request", copy.channel].add(copy.id)
        for reply in question.replies:
            if reply.id in question.answers:
                self._ids["answered", reply.channel].add(reply.id)
        if question.solved:
            solution = _solution(question)
            self._ids["solved", solution.channel].add(solution.id)

    def among(self, channel: str, ids: Iterable[str]) -> dict[str, bool]:
        """Say, for each of `ROLES`, whether one of some messages has it."""
        held = set(ids)
        return {role: not held.isdisjoint(self._ids[role, channel]) for role in ROLES}


def _solution(question: Question) -> Record | Question:
    """Return the message that shows a request to be settled. A person's mark is on the request."""

    def sureness(reply: Record) -> tuple[bool, float]:
        return said(reply, "gold_solves") == question.id, reply.solution_probability or 0.0

    able = [r for r in reversed(question.replies) if r.speaker == question.asker or sureness(r)[0]]
    return max(able, key=sureness) if able else question
