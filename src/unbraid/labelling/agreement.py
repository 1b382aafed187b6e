"""Telling a weak language model by how often it contradicts what unbraid's own model is sure of."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from unbraid.core.links import Links
from unbraid.labelling.roles import NEAR, Roles, request_near, same_speaker
from unbraid.requests.whole_log import find_questions

_SURE, _UNLIKELY, _LIKELY_OPEN = 0.9, 0.05, 0.7

Verdicts = Counter[tuple[str, bool]]
"""How often a check was made, by its wording and by whether it failed."""

_MISSED = "it missed {} of {} plain requests"
_INVENTED = "{} of its {} requests look nothing like one"
_REOPENED = "it saw no answer to {} of {} plainly answered requests"
_CLOSED = "it saw an answer to {} of {} plainly open requests"

_TOLERATED = {_MISSED: 0.25, _REOPENED: 0.25, _INVENTED: 0.55, _CLOSED: 0.7}
"""The share of each check that a sound model may fail. unbraid's own model overlooks requests and
answers far more often than it imagines them, and finding those is what the review is for."""


class Agreement:
    """Compares roles with the probabilities of one channel. Without those, it finds no fault."""

    def __init__(self, links: Links, index_of: Mapping[str, int]) -> None:
        self._messages, self._index_of = links.channel.messages, index_of
        self._asks = links.roles[:, 0]
        found = ((index_of[each.id], each) for each in find_questions([links]))
        self._sure = {at: each for at, each in found if self._asks[at] >= _SURE}

    def verdicts(self, roles: Mapping[int, Roles]) -> Verdicts:
        """Check the roles of some messages, which are given by index."""
        return Counter(self._verdicts(roles))

    def _verdicts(self, roles: Mapping[int, Roles]) -> Iterator[tuple[str, bool]]:
        messages = self._messages
        closed = {id_ for own in roles.values() for id_ in (*own.answers, *own.solves)}
        for at, own in roles.items():
            if own.request:
                near = range(max(at - NEAR, 0), min(at + NEAR + 1, len(messages)))
                theirs = (n for n in near if same_speaker(messages[n], messages[at]))
                yield _INVENTED, all(self._asks[n] < _UNLIKELY for n in theirs)
            if (question := self._sure.get(at)) is None:
                continue
            request = request_near(at, messages, roles)
            yield _MISSED, request is None
            if request is None:
                continue
            is_closed = messages[request].id in closed
            if question.waiting >= _LIKELY_OPEN:
                yield _CLOSED, is_closed
            elif (
                question.waiting < _UNLIKELY
                and self._index_of.get(question.best_answer or "") in roles
            ):
                yield _REOPENED, not is_closed


def fault_in(verdicts: Verdicts) -> str | None:
    """Return what is wrong, if any check fails two standard deviations beyond its share."""
    for wording, share in _TOLERATED.items():
        failed = verdicts[wording, True]
        made = failed + verdicts[wording, False]
        if failed > made * share + 2 * math.sqrt(made * share * (1 - share)):
            return wording.format(f"{failed:,}", f"{made:,}")
    return None
