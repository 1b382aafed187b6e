"""Choosing the messages and the sentences that tell a stranger what a subject is."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from unbraid.core.messages import Message
from unbraid.insights.subjects.parts import Line
from unbraid.insights.words.terms import terms_of
from unbraid.insights.words.titles import heading_of

_REPLY_STANDING = 0.6
"""What a reply counts for beside a topic's opening, since it leans on what came before it."""

_FLAWS = (
    # It refers to something that was said, or speaks to one person.
    (0.6, re.compile(r"^(?:it|that|this|they|those|these|which|yes|no|same)\b|\byour?\b", re.I)),
    # It is code, a fragment, or cut short.
    (0.5, re.compile(r"[={}]|\w\(| --\w| ->|::")),
    (0.5, re.compile(r"^[ -\u052f]{,24}(?<!\?)$")),
    (0.85, re.compile("…$")),
)
"""What a sentence counts for if it matches."""

_NOT_SAID = re.compile(r"```.*?(?:```|$)|(?m:^>.*?$)", re.S)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。？！])|\n")
_SENTENCES, _LONGEST_TEXT = 6, 600


def most_telling(lines: Iterable[Line], main: Mapping[str, float]) -> list[Line]:
    """Return the lines that have terms, the best first, and each of several copies once."""
    distinct: dict[frozenset[str], Line] = {}
    for line in sorted(lines, key=lambda line: -_standing(line) * _telling(line.terms, main)):
        distinct.setdefault(frozenset(line.terms), line)
    return [line for line in distinct.values() if line.terms]


def best_sentences(lines: Sequence[Line], main: Mapping[str, float]) -> list[Message]:
    """Return each person's most telling sentence, as the text of its message, the best first.

    One that tells less than half as much as the best is left out.
    """
    found = [(*each, line) for line in lines for each in _sentences(line, main)]
    found.sort(key=lambda each: -each[0])
    best: dict[str, Message] = {}
    for merit, text, line in found:
        if merit > found[0][0] / 2 and all(text != other.text for other in best.values()):
            best.setdefault(line.person, line.message._replace(text=text))
    return list(best.values())


def _sentences(line: Line, main: Mapping[str, float]) -> Iterator[tuple[float, str]]:
    said = _NOT_SAID.sub("\n", line.message.text[:_LONGEST_TEXT])
    for sentence in _SENTENCE_END.split(said)[:_SENTENCES]:
        text = heading_of(sentence, names=line.message.mentions)
        flaws = math.prod(weight for weight, flaw in _FLAWS if flaw.search(text))
        yield flaws * _standing(line) * _telling(terms_of(text), main), text


def _standing(line: Line) -> float:
    return _REPLY_STANDING + (1 - _REPLY_STANDING) * line.stands_alone


def _telling(terms: Mapping[str, str], main: Mapping[str, float]) -> float:
    """Say how well a text stands for a subject: by its main terms, and by little else."""
    return sum(main.get(term, 0.0) for term in terms) / math.sqrt(len(terms) + 8)
