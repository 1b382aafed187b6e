"""Long ids that became floats, as pandas makes them in any column that has a blank."""

import re
from collections.abc import Set
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment

_EXACT_UP_TO = 2**53
_WRITTEN = re.compile(r"\d\.\d{8,17}[eE]\+?(?:1[5-9]|20)")


def is_rounded(value: Any) -> bool:
    """Say whether a cell is a float, or spells one, that is too large to hold an id exactly."""
    if type(value) is str:
        return value[1:2] == "." and bool(_WRITTEN.fullmatch(value))
    return isinstance(value, float) and value > _EXACT_UP_TO


def restore_targets(fragment: ChannelFragment, rounded: Set[str]) -> None:
    """Replace each rounded id that a message names by the one id of its channel that gives it."""
    fragment.flush()
    found: dict[float, set[str]] = {float(id_): set() for id_ in rounded}
    for message in fragment.store:
        if message.id.isdecimal() and float(message.id) in found:
            found[float(message.id)].add(message.id)

    def exact(id_: str | None) -> str | None:
        ids = found[float(id_)] if id_ and id_ in rounded else ()
        return next(iter(ids)) if len(ids) == 1 else id_

    def restored(m: Message) -> Message:
        return m._replace(reply_to=exact(m.reply_to), export_thread=exact(m.export_thread))

    fragment.revise(restored)
