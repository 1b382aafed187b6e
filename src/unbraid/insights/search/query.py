"""Reading what a person typed. Every text is a valid query."""

import re
from typing import NamedTuple

from unbraid.insights.words.terms import folded, words_of

LONGEST = 1000
"""The characters of a query that count."""

_QUOTED = re.compile(r'["“”„«»「」]([^"“”„«»「」]+)["“”„«»「」]')


class Query(NamedTuple):
    """A query's words in order, and the runs of them that were in quotation marks."""

    words: list[str]
    phrases: list[list[str]]

    @classmethod
    def of(cls, text: str) -> "Query":
        """Read a query. A quotation mark without a partner is ignored."""
        text = text[:LONGEST]
        return cls(words_of(text), list(filter(None, map(words_of, _QUOTED.findall(text)))))


def as_phrase(words: list[str]) -> str:
    """Return what stands in `folded(passage.words)` if the passage has these words in a row."""
    return f" {folded(' '.join(words))} "
