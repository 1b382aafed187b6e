"""Linking every channel of a log, perhaps in several processes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from unbraid.core.links import Links
from unbraid.core.log import Channel
from unbraid.core.progress import Progress, silent
from unbraid.core.scores import Scores
from unbraid.core.workers import Workers
from unbraid.linking.engine import ChannelLinker
from unbraid.linking.joining import joined
from unbraid.linking.marks import Marks
from unbraid.linking.pieces import Piece, cut
from unbraid.linking.pool import LONGEST_TASK, WORTH_A_PROCESS, Pool
from unbraid.linking.settings import LinkSettings
from unbraid.linking.whole_channel import link_channel

_SHORTEST_TASK = 2048


def link_log(
    channels: Sequence[Channel],
    settings: LinkSettings,
    *,
    pool: Pool | None = None,
    progress: Progress = silent,
    on_block: Callable[[Links], None] | None = None,
) -> list[Links]:
    """Return the links of each channel.

    Args:
        pool: One with the same settings. Without it, all is done in this process.
        on_block: Called with every block of links in turn, as soon as it is final. Writing a block
            there overlaps with the scoring of the next ones.
    """
    total, done = sum(len(channel.messages) for channel in channels), 0

    def passed_on(block: Links, channel: Channel) -> Links:
        nonlocal done
        done += len(block)
        progress("Splitting", done, total)
        if on_block:
            ids = {at: channel.messages[at].id for at in sorted(block.named_earlier())}
            on_block(replace(block, earlier_ids=ids) if ids else block)
        return block

    def advance(task: str, within: float, _: float | None) -> None:
        progress(task, done + within, total)

    def blocks_of(channel: Channel, scored: Iterator[tuple[Piece, Scores]]) -> Iterator[Links]:
        marks = None if settings.ignore_replies else Marks.of(channel.messages)
        linker = ChannelLinker(settings, marks, length=len(channel.messages))
        while linker.placed < len(channel.messages):
            piece, scores = next(scored)
            yield passed_on(linker.place(piece.messages, scores), channel)

    if not settings.gains_from_workers:
        return [passed_on(link_channel(c, settings, progress=advance), c) for c in channels]
    pool = pool or Pool(settings, Workers())
    outcomes = pool.scored(_tasks(channels, pool, pool.workers.start(total // WORTH_A_PROCESS)))
    scored = chain.from_iterable(zip(*outcome, strict=True) for outcome in outcomes)
    return [joined(channel, blocks_of(channel, scored)) for channel in channels]


def _tasks(channels: Sequence[Channel], pool: Pool, workers: int) -> Iterator[list[Piece]]:
    """Yield a long channel's pieces one by one, and short channels several at a time."""
    left = sum(len(channel.messages) for channel in channels)

    def size() -> int:
        # Tasks shrink towards the end, so that all the workers finish together.
        share = left // (4 * workers) if workers > 1 else LONGEST_TASK
        return min(max(share, _SHORTEST_TASK), LONGEST_TASK)

    task: list[Piece] = []
    count = 0
    for channel in channels:
        for piece in cut(channel.messages, pool.settings, chain(pool.early_sizes, iter(size, 0))):
            if task and len(piece.messages) == LONGEST_TASK:
                yield task
                left, task, count = left - count, [], 0
            task.append(piece)
            count += len(piece.messages)
            if count >= size():
                yield task
                left, task, count = left - count, [], 0
    if task:
        yield task
