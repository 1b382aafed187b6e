"""Short invented chats that show what the labelled logs seldom do.

Those have few askers who settle a request alone, few bystanders, few short logs, and only three
languages. The chats are drawn anew for each epoch from the phrases in `phrases.toml`.
"""

import math
import random
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import count

from unbraid.core.messages import Message
from unbraid.scorers.default.training.samples import Line, Sample
from unbraid.scorers.default.training.variation import between, stamped

Exchange = tuple[str, str]
"""A request and an answer to it."""

_NAMES = "ana raj lee mia omar tess kofi yuki ben sofia ivan chen noor pablo greta sam".split()
_MOST_TOPICS = 8


@cache
def _phrases() -> dict[str, dict[str, list[str]]]:
    languages = tomllib.loads((files(__package__) / "phrases.toml").read_text("utf-8"))
    return {
        language: {kind: [each.strip() for each in text.split("|")] for kind, text in own.items()}
        for language, own in languages.items()
    }


def exchanges_in(samples: Sequence[Sample]) -> list[Exchange]:
    """Return the requests that open a topic in English, each with an answer straight to it."""
    found = []
    for sample in samples:
        asked = {
            line.message.id: line.message.text
            for line in sample
            if line.outputs[1] == 1 and line.parents == (line.message.id,)
        }
        answers = (line for line in sample if line.outputs[2] == 1 and line.parents)
        found += [
            (asked.pop(a.parents[0]), a.message.text) for a in answers if a.parents[0] in asked
        ]
    return [pair for pair in found if "".join(pair).isascii()]


def invented(messages: int, real: Sequence[Exchange], chance: random.Random) -> Iterator[Sample]:
    """Yield chats of about so many messages in all.

    Args:
        real: Used in half of the English topics, so that the phrases are not all that is learned.
    """
    while messages > 0:
        language = "en" if chance.random() < 0.55 else chance.choice(list(_phrases()))
        ids, pace = map(str, count()), between(chance, 15, 600)
        apart, naming = between(chance, 1, 40), chance.choice([0, 0, 0.3, 0.8])
        lines, start = [], chance.uniform(0, 60)
        for asker in chance.sample(_NAMES, chance.randint(1, _MOST_TOPICS)):
            topic = _Topic(language, asker, ids, start, pace, naming, chance)
            lines += topic.written(real if language == "en" else ())
            start += pace * apart * chance.lognormvariate(0, 0.7)
        if chance.random() < 0.4:
            lines = [line._replace(second=line.second // 60 * 60) for line in lines]
        messages -= len(lines)
        yield stamped(sorted(lines, key=lambda line: line.second))


class _Topic:
    """Writes one conversation, with its labels.

    Args:
        pace: The usual seconds between its messages.
        naming: How often a reply starts with the name of the person whom it answers.
    """

    def __init__(
        self,
        language: str,
        asker: str,
        ids: Iterator[str],
        second: float,
        pace: float,
        naming: float,
        chance: random.Random,
    ) -> None:
        self._phrases, self._asker, self._ids = _phrases()[language], asker, ids
        self._second, self._pace, self._naming, self._chance = second, pace, naming, chance
        self._lines: list[Line] = []
        self._asked = False

    def written(self, real: Sequence[Exchange]) -> list[Line]:
        chance, asker = self._chance, self._asker
        helper, bystander = chance.sample([name for name in _NAMES if name != asker], 2)
        if chance.random() < 0.25:
            remark, response = self._phrase("chatter").split(" > ")
            first = self._say(asker, remark, None)
            if chance.random() < 0.7:
                self._say(helper, response, first)
            return self._lines
        request, answer = self._phrase("exchanges").split(" > ")
        if real and chance.random() < 0.5:
            request, answer = chance.choice(real)
        last = self._say(asker, self._phrase("greeting"), None) if chance.random() < 0.15 else None
        last = self._say(asker, request, last, asks=True)
        if chance.random() < 0.2:
            last = self._say(asker, self._phrase("detail"), last)
        if chance.random() < 0.35:
            self._say(bystander, self._phrase("bystander"), last)
        if chance.random() < 0.3:
            question = self._say(helper, self._phrase("clarifying"), last)
            if chance.random() < 0.3:
                return self._lines
            last = self._say(asker, self._phrase("particulars"), question)
        ending = chance.choices(["answer", "settled_alone", "bump", None], [5, 2, 1, 2])[0]
        if ending == "answer":
            last = self._say(helper, answer, last, answers=True)
            ending = chance.choice(["worked", "worked", "polite", "failed", None])
        if ending:
            self._say(
                asker, self._phrase(ending), last, solves=ending in ("worked", "settled_alone")
            )
        return self._lines

    def _phrase(self, kind: str) -> str:
        text = self._chance.choice(self._phrases[kind])
        return text[:1].upper() + text[1:] if self._chance.random() < 0.4 else text

    def _say(
        self,
        speaker: str,
        text: str,
        parent: Message | None,
        *,
        asks: bool = False,
        answers: bool = False,
        solves: bool = False,
    ) -> Message:
        if parent and parent.speaker != speaker and self._chance.random() < self._naming:
            text = self._chance.choice(["{}: ", "@{} "]).format(parent.speaker) + text
        self._second += self._pace * self._chance.lognormvariate(0, 0.9) * bool(parent)
        # The time is a placeholder, which `stamped` fills in.
        message = Message(speaker, text, next(self._ids), time="?")
        is_asker = speaker == self._asker
        outputs = (
            0.0 if parent else math.nan,
            float(asks),
            float(answers) if self._asked and not is_asker else math.nan,
            float(solves) if self._asked and is_asker else math.nan,
        )
        parents = ((parent or message).id,)
        self._lines.append(Line(message, self._second, self._asker, parents, True, (), outputs))
        self._asked |= asks
        return message
