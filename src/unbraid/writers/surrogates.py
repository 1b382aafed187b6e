"""Replacing lone surrogates, which JSON allows but Arrow refuses since they are not UTF-8."""

import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(value: Any) -> Any:
    """Return a value, or tuples of them, with U+FFFD in the place of each lone surrogate."""
    if isinstance(value, tuple):
        return tuple(map(encodable, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
