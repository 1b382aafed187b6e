"""Cutting a stored channel into stretches that can each be scored alone."""

from collections.abc import Iterator, Sequence

from unbraid.archive.message_table import MessageTable
from unbraid.core.messages import Message
from unbraid.linking.context import Numbered
from unbraid.linking.pieces import Piece
from unbraid.linking.settings import LinkSettings

LONGEST_STRETCH = 8192
"""Positions that are scored and stored at a time."""

_LONGEST_SKIP = 1000
"""Scoring so many messages in vain costs about as much as reading a new window."""

_BLANK = Message("", "", kind="system")


def stretches(positions: Sequence[int]) -> Iterator[Sequence[int]]:
    """Cut rising positions into groups that are worth scoring together."""
    start = 0
    for at, position in enumerate(positions):
        is_far = at and position - positions[at - 1] > _LONGEST_SKIP
        if is_far or position - positions[start] >= LONGEST_STRETCH:
            yield positions[start:at]
            start = at
    if positions:
        yield positions[start:]


def piece_of(
    messages: MessageTable,
    settings: LinkSettings,
    channel: str,
    wanted: range,
    new: Numbered,
    lookahead: int,
) -> Piece:
    """Return some positions of a channel with their surroundings, as if `new` were stored too."""
    start = messages.reach(channel, wanted.start, settings.window_scorer.reach_back)
    before = list(messages.as_given(channel, start, wanted.start))
    # A scorer takes its first index from the last line before, and positions can have gaps.
    if wanted.start and not (before and before[-1][0] == wanted.start - 1):
        before.append((wanted.start - 1, _BLANK))
    known = dict(messages.as_given(channel, wanted.start, wanted.stop + lookahead)) | dict(new)
    after = [known[at] for at in range(wanted.stop, wanted.stop + lookahead) if at in known]
    return Piece([known.get(at, _BLANK) for at in wanted], wanted.start, before, after)
