"""Having a language model write a title and a few sentences about some messages, with citations."""

import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Literal

from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.insights.words.terms import terms_of
from unbraid.insights.written import Sentence, Written
from unbraid.labelling.endpoint import Endpoint, guess_tokens
from unbraid.labelling.parallel import do_each
from unbraid.labelling.reply_cache import ReplyCache
from unbraid.labelling.sheets import LONGEST_TEXT, shown

Kind = Literal["summary", "faq"]

_MOST_SENTENCES = {"summary": 3, "faq": 6}
_LONGEST_TEXT = {"summary": LONGEST_TEXT, "faq": 2000}
_LONGEST_TITLE, _LONGEST_SENTENCE, _LONGEST_REPLY = 160, 400, 8000

# A bracket that follows a name, as in argv[1], is code.
_CITATIONS = re.compile(r"(?<![A-Za-z0-9_\])])((?: ?\[\d{1,4}(?:, ?\d{1,4})*\],?)+)([.?!。]?)")
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+(?=[A-ZА-ЯÀ-Þ])|(?<=[。！？])(?=\w)")
_TITLE = re.compile(r"\W*title\W*?:[*\s]*", re.I)
_LINK_OR_PING = re.compile(r"(?:\b[a-z]+://|\bwww\.|<[@#!]|(?<!\w)@)[^\s<>\"`]*[\w/]", re.I)


class Writing:
    """The work of writing about each of several lists of messages, less what earlier runs wrote.

    Each list is a request of its own, so a message can sway only the text about its own list.
    """

    def __init__(self, kind: Kind, items: Sequence[Sequence[Message]], cache: ReplyCache) -> None:
        self._kind, self._items, self._cache = kind, items, cache
        self._guide = files(__package__).joinpath(f"{kind}_guide.txt").read_text(encoding="utf-8")
        self._sheets = [_sheet(each, _LONGEST_TEXT[kind]) for each in items]
        self._unsent = [each for each in dict.fromkeys(self._sheets) if self._reply(each) is None]
        self.kept = len(items) - len(self._unsent)

    def tokens(self) -> list[int]:
        """Guess at the tokens of each request that is to be sent."""
        return [guess_tokens(self._guide, sheet) for sheet in self._unsent]

    def run(self, endpoint: Endpoint, progress: Progress = silent) -> list[Written | None]:
        """Return the text for each list, or None where no sentence can be kept."""

        def work(sheet: str) -> None:
            if reply := endpoint.ask(self._guide, sheet).text[:_LONGEST_REPLY]:
                self._cache.keep({self._cache.key(self._guide, sheet): reply})

        do_each(work, self._unsent, "Writing", progress)
        return [
            written_in(self._reply(sheet) or "", messages, self._kind, endpoint.model)
            for sheet, messages in zip(self._sheets, self._items, strict=True)
        ]

    def _reply(self, sheet: str) -> str | None:
        return self._cache.get(self._cache.key(self._guide, sheet), str)


def _sheet(messages: Sequence[Message], longest: int) -> str:
    return "\n".join(
        " ".join([str(number), *shown(each, longest)]) for number, each in enumerate(messages, 1)
    )


def written_in(reply: str, messages: Sequence[Message], kind: Kind, model: str) -> Written | None:
    """Return the sound title and sentences of a reply, unless it has no sound sentence."""
    known = {term for each in messages for term in terms_of(each.text)}
    title, sentences = None, []
    for line in reply.split("\n"):
        heading = _TITLE.match(line)
        for sentence in _cited(line[heading.end() :] if heading else line, messages):
            # A weak model copies the guide's example, which shares no word with the chat.
            terms = terms_of(sentence.text)
            if (terms and known.isdisjoint(terms)) or not _is_safe(sentence, kind):
                continue
            if heading and len(sentence.text) <= _LONGEST_TITLE:
                title = title or sentence
            elif not heading and len(sentence.text) <= _LONGEST_SENTENCE:
                sentences.append(sentence)
    kept = tuple(dict.fromkeys(sentences))[: _MOST_SENTENCES[kind]]
    return Written(model, title, kept) if kept else None


def _cited(line: str, messages: Sequence[Message]) -> Iterator[Sentence]:
    """Yield the sentences that are followed by the numbers of messages that were sent."""
    pieces = _CITATIONS.split(line)
    for text, citations, stop in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        numbers = sorted({int(each) for each in re.findall(r"\d+", citations)})
        text = _SENTENCE_END.split(" ".join(text.split()))[-1].lstrip("-*•,; ").rstrip("* ")
        if any(map(str.isalnum, text)) and 1 <= numbers[0] <= numbers[-1] <= len(messages):
            yield Sentence(text.rstrip(stop) + stop, tuple(messages[n - 1] for n in numbers))


def _is_safe(sentence: Sentence, kind: Kind) -> bool:
    """A summary has no link or mention, and an FAQ entry only those of the messages it cites."""
    found = set(_LINK_OR_PING.findall(sentence.text))
    cited = sentence.cites if kind == "faq" else ()
    return found <= {each for message in cited for each in _LINK_OR_PING.findall(message.text)}
