"""The heuristic that extracted the Ubuntu Dialogue Corpus (Lowe et al., 2015 and 2017)."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from unbraid.core.clock import elapsed
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Scores
from unbraid.papers.features.addressees import Addressees, Speaker, speaker_key
from unbraid.scorers.rules import certain

_SECONDS = 180
"""The longest wait for a first response, and for each later message between the two people."""


class Lowe:
    """Finds dialogues between two people. A message in no dialogue stands alone."""

    def score(self, messages: Sequence[Message], *, first: int = 0) -> Iterator[Scores]:
        """Yield the scores of `messages[first:]`: each answers the one before in its dialogue."""
        finder = Addressees()
        recipients = [next(iter(finder.read(each)), None) for each in messages]
        speakers = list(map(speaker_key, messages))
        spoken_by = defaultdict(list)
        for at, message in enumerate(messages):
            if message.kind in SPOKEN:
                spoken_by[speakers[at]].append(at)

        parents = list(range(len(messages)))
        seconds = elapsed([each.time for each in messages])
        for addressed in _dialogues(speakers, recipients, seconds):
            pair, members = {speakers[at] for at in addressed}, set(addressed)
            for own in map(spoken_by.__getitem__, pair):
                during = own[bisect_left(own, addressed[0]) : bisect_right(own, addressed[-1])]
                # Someone who talks to nobody else meanwhile need not name their partner.
                if all(each.key in pair for at in during if (each := recipients[at])):
                    members.update(during)
            dialogue = sorted(members)
            if _is_balanced([speakers[at] for at in dialogue]):
                for parent, child in pairwise(dialogue):
                    if parents[child] == child:
                        parents[child] = parent
        if first < len(messages):
            yield certain(first, parents[first:])


def _dialogues(
    speakers: Sequence[str], recipients: Sequence[Speaker | None], seconds: Sequence[float]
) -> list[list[int]]:
    """Return each question, followed by the messages in which its two people name each other."""
    dialogues: list[list[int]] = []
    latest: dict[frozenset[str], list[int]] = {}
    for at, recipient in enumerate(recipients):
        if recipient is None:
            continue
        pair = frozenset((speakers[at], recipient.key))
        if pair in latest and seconds[at] - seconds[latest[pair][-1]] <= _SECONDS:
            latest[pair].append(at)
        elif seconds[at] - seconds[recipient.latest] <= _SECONDS:
            latest[pair] = [recipient.latest, at]
            dialogues.append(latest[pair])
    return dialogues


def _is_balanced(speakers: Sequence[str]) -> bool:
    """Apply the corpus's filters: three turns, and if long, at most 80% from one person."""
    one_sided = len(speakers) > 5 and max(Counter(speakers).values()) > 0.8 * len(speakers)
    return len(list(groupby(speakers))) >= 3 and not one_sided
