"""Making chat text safe to show on a terminal."""

import re

# C0 and C1 controls, line separators, direction overrides and lone surrogates.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Spell out, as in `\\x1b`, whatever a terminal would act on. Tabs and line feeds stay."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)
