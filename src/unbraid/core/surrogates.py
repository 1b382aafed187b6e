"""Replacing lone surrogates, which an export in JSON can hold but UTF-8 cannot."""

import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(value: Any) -> Any:
    """Return a value, or a container of them, with U+FFFD in place of each lone surrogate."""
    if isinstance(value, tuple):
        return tuple(map(encodable, value))
    if isinstance(value, list):
        return list(map(encodable, value))
    if isinstance(value, dict):
        return dict(map(encodable, value.items()))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
