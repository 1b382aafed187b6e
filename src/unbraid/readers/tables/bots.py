"""Telling bots by their names, where the export does not flag them."""

import re
from functools import lru_cache

_BOT = re.compile(
    r"(?:ubot+u|floodbot.*|(?:chan|nick|memo)serv|wikibugs|gerrit-wm|dpkg|streamelements"
    r"|streamlabs|.*(?<!ro)(?<!tal)(?<!ab)(?<!ca)(?<!sa)(?<!tur)bot|.*\[bot\])[\d_`]*",
    re.I,
)


@lru_cache(maxsize=16_384)
def is_bot(name: str) -> bool:
    """Say whether a name is a well-known bot's, or ends in "bot" as no word or surname does."""
    return len(name) < 40 and _BOT.fullmatch(name) is not None
