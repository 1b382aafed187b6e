"""Cutting a channel into pieces that can each be scored alone, in any process."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from unbraid.core.messages import Message
from unbraid.core.scores import Scores
from unbraid.linking.context import Numbered, RecentMessages, ResumedFeed
from unbraid.linking.settings import LinkSettings
from unbraid.scorers.base import BLOCK


class Piece(NamedTuple):
    """Consecutive messages, with as much of their surroundings as a score depends on.

    Attributes:
        first: The index of the first of them in its channel.
        before: Empty for a whole channel, and so is `after`.
    """

    messages: Sequence[Message]
    first: int = 0
    before: Numbered = ()
    after: Sequence[Message] = ()


def cut(
    messages: Sequence[Message], settings: LinkSettings, sizes: Iterator[int]
) -> Iterator[Piece]:
    """Yield a channel in pieces of these many messages. The settings must have a window."""
    scorer, first = settings.window_scorer, 0
    recent = RecentMessages(scorer.reach_back)
    while first < len(messages):
        stop = first + next(sizes)
        own, after = messages[first:stop], messages[stop : stop + scorer.lookahead]
        yield Piece(own, first, recent.numbered() if first else (), after)
        if stop < len(messages):
            recent.extend(own)
        first = stop


def score_all(pieces: Sequence[Piece], settings: LinkSettings) -> list[Scores]:
    """Return each piece's scores. Those that are whole channels are scored together."""
    is_whole = [not (piece.first or piece.after) for piece in pieces]
    channels = [settings.visible(piece.messages) for piece in compress(pieces, is_whole)]
    together = iter(settings.window_scorer.score_channels(channels))
    pairs = zip(pieces, is_whole, strict=True)
    return [next(together) if whole else score(piece, settings) for piece, whole in pairs]


def score(piece: Piece, settings: LinkSettings) -> Scores:
    """Return the scores that a piece's messages would get in their whole channel."""
    scorer = settings.window_scorer
    indexes, earlier = [at for at, _ in piece.before], [message for _, message in piece.before]
    before = list(zip(indexes, settings.visible(earlier), strict=True))
    feed = ResumedFeed(scorer, scorer.lookahead, before)
    messages = settings.visible([*piece.messages, *piece.after])
    blocks = [feed.extend(messages[at : at + BLOCK]) for at in range(0, len(messages), BLOCK)]
    blocks.append(feed.release(piece.first + len(piece.messages)))
    return Scores.join([block for block in blocks if len(block)])
