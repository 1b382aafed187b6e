"""The header of a table of records."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.links import Links
from unbraid.core.records import FIELDS, OPTIONAL_FIELDS, ROLE_FIELDS


def columns_of(channels: Sequence[Links]) -> list[str]:
    """Return the fields that any of the records has."""
    used = (name for name in OPTIONAL_FIELDS if any(_has(links, name) for links in channels))
    return [*FIELDS, *used]


def _has(links: Links, name: str) -> bool:
    if name in ROLE_FIELDS:
        return not np.isnan(links.roles).all()
    if name == "channel_category":
        return bool(links.channel.category)
    return bool(links.corrections if name == "correction" else getattr(links, name))
