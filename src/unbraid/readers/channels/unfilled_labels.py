"""Telling the rows that nobody labelled from those whose empty `gold_parent` opens a thread."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from unbraid.core.errors import warn
from unbraid.core.log import Channel, RoleLabels
from unbraid.core.messages import SPOKEN

_TOO_MANY_OPENINGS = 20
"""So many spoken messages in a row are taken to be unlabelled, not each to open a thread."""


def without_unfilled(channels: Sequence[Channel]) -> list[Channel]:
    """Return the channels without the labels of the runs of rows that were left blank."""
    # Somebody who opens threads with their own ids meant nothing by the blanks around their work.
    uses_own_ids = any(
        parents == (id_,) and id_ not in channel.gold_blank
        for channel in channels
        for id_, parents in channel.gold_parents.items()
    )
    return [_without(channel, _unfilled(channel, uses_own_ids)) for channel in channels]


def _unfilled(channel: Channel, uses_own_ids: bool) -> set[str]:
    if not (channel.gold_blank and channel.gold_parents):
        return set()
    runs = [
        (blank, list(run))
        for blank, run in groupby(channel.messages, lambda each: each.id in channel.gold_blank)
    ]
    unfilled: set[str] = set()
    for number, (blank, run) in enumerate(runs):
        spoken = sum(message.kind in SPOKEN for message in run)
        at_an_end = uses_own_ids and number in (0, len(runs) - 1)
        if blank and (spoken >= _TOO_MANY_OPENINGS or (at_an_end and spoken > 1)):
            unfilled.update(message.id for message in run)
    return unfilled


def _without(channel: Channel, unfilled: set[str]) -> Channel:
    if not unfilled:
        return channel
    warn(
        f"{channel.name}: {len(unfilled):,} rows in a run have an empty gold_parent, so they are "
        "read as unlabelled context. To say that such a row opens a thread, give its own id."
    )
    roles = channel.gold_roles
    return replace(
        channel,
        gold_parents={k: v for k, v in channel.gold_parents.items() if k not in unfilled},
        gold_roles=RoleLabels(
            *(
                {id_: label for id_, label in labels.items() if label or id_ not in unfilled}
                for labels in vars(roles).values()
            )
        ),
    )
