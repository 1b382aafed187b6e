"""A title for a topic: the sentence, of those near its start, that best says what it is about."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.records import Record
from unbraid.insights.words.terms import ATTACHMENT, prose_of, terms_of
from unbraid.requests.cues import asks

LONGEST = 80

_CANDIDATES = 12
"""The title comes from this many messages at the start."""

_SAMPLE = 60
"""About this many messages tell which terms a topic keeps coming back to."""

_SENTENCES = 6
_LONGEST_TEXT = 1200

_NOT_SAID = re.compile(
    rf"```.*?(?:```|$)|(?m:^>.*?$)|{ATTACHMENT}|\b(?:DEBUG|INFO|TRACE)\b[:\]][^\n]*", re.S
)
_LINK = re.compile(r"\[([^\]\n]+)\]\(https?://[^)\s]*\)")
_MARKUP = re.compile(r"[`*]|^\s*(?:#+|-)\s", re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=[。？！])|\n")
_PEOPLE = r"(?:all|everyone|everybody|guys|folks|team|there|people|y'?all|again|friends)"
_LEAD_IN = re.compile(
    rf"""(?:[\s,.:;!?)>–—…\U0001f300-\U0001faff☀-➿\ufe0f-]+
    |(?:(?:hi|hey|hello|hiya|howdy|greetings|good\ (?:morning|afternoon|evening|day))
        (?:,?\ {_PEOPLE})?
    |(?:(?:i\ ha[dv]e?|i've\ got|just)\ )?
        (?:an?\ |another\ |one\ (?:more\ |other\ )?)?
        (?:(?:not\ so\ )?(?:quick|dumb|stupid|silly|noob|newbie|small|random|general)\ )?
        question(?:\ i\ had)?(?=\s*[,:.!-])
    |{_PEOPLE}(?=,)|ok(?:ay)?|so(?!\ (?:far|much|many))|also|and|but
    |btw|fyi|well(?=,)|oh|ah|hm+|um+|yeah|yep|lol|ha(?:ha)+
    |(?:morning|afternoon|evening)(?:\ {_PEOPLE})?(?=[,!])
    |(?:sorry|i\ apologi[sz]e)[^.?!]{{0,50}}?\ but
    |anyways?|thanks(?=[,.!])|sorry(?=,)|please|just\ curious|out\ of\ curiosity
    |(?:does\ |do\ )?(?:any|some)(?:one|body)\ (?:here\ )?knows?(?=\ (?:how|where)\ to\b)
    |всем\ привет|привет(?:\ всем)?|добрый\ (?:день|вечер)|доброе\ утро|здравствуйте|коллеги|ребята?
    |подскажите|пожалуйста|bonjour(?:\ à\ tous)?|bonsoir|salut|hola(?:\ a\ todos)?|olá|ciao|cześć
    |hallo(?:\ zusammen)?)(?![\w'’-]))*""",
    re.I | re.X,
)
_REFERS_BACK = re.compile(r"(?:it|that|this|they|those|these|he|she|which|yes|no|same)\b", re.I)
_PRONOUN = re.compile(r"\b(?:it|this|that|these|those|them|это)\b", re.I)
_SYMBOL = re.compile(r"[][{}=<>\\$|]|:(?=\S)")


def title_of(messages: Sequence[Message | Record]) -> str:
    """Return a line of at most `LONGEST` characters, in the words of a topic's messages."""
    spoken = [each for each in messages if each.kind in SPOKEN and each.text.strip()]
    sample = spoken[:_CANDIDATES] + spoken[_CANDIDATES :: 1 + len(spoken) // _SAMPLE]
    names = {name for each in sample for name in each.mentions}
    uses = Counter(term for each in sample for term in terms_of(each.text, names))
    scored = (
        (merit - 1.9 * math.log1p(place) - 3 * message.bot, sentence)
        for place, message in enumerate(spoken[:_CANDIDATES])
        for merit, sentence in _titles(message.text, message.mentions, uses, LONGEST)
    )
    best = max(scored, key=lambda each: each[0], default=None)
    return best[1] if best else _cut(" ".join(spoken[0].text.split()), LONGEST) if spoken else ""


def heading_of(
    request: str, answer: str = "", names: Collection[str] = (), *, longest: int = LONGEST
) -> str:
    """Return the sentence or two of a request that best state it, given its answer."""
    uses = Counter([*terms_of(request, names), *terms_of(answer, names)])
    best = max(_titles(request, names, uses, longest), key=lambda each: each[0], default=None)
    return best[1] if best else _cut(" ".join(request.split()), longest)


def _titles(
    text: str, names: Collection[str], uses: Counter[str], longest: int
) -> Iterator[tuple[float, str]]:
    """Yield a text's first sentences, alone and in pairs, each after how well it would serve."""
    text = _NOT_SAID.sub("\n", _LINK.sub(r"\1", text[:_LONGEST_TEXT]))
    prose = prose_of(_MARKUP.sub("", text), names)
    parts = (" ".join(each.split()) for each in _SENTENCE_END.split(prose))
    stripped = (_LEAD_IN.sub("", each, count=1).rstrip(" .,:;(-") for each in parts)
    sentences = list(map(_capitalized, islice(filter(_has_words, stripped), _SENTENCES)))
    for place, sentence in enumerate(sentences):
        title = _cut(sentence, longest)
        yield _merit(title, uses) - 0.55 * place - 1.0 * (title != sentence), title
    for place, (first, second) in enumerate(pairwise(sentences)):
        pair = f"{first}{'' if first[-1] in '?!。？！' else '.'} {second}"
        if len(pair) <= longest and terms_of(first):
            yield _merit(pair, uses) - 0.55 * place - 0.9, pair


def _merit(title: str, uses: Counter[str]) -> float:
    """Score a title by its terms, above all the repeated ones, and by how it reads alone."""
    counts = sorted((max(uses[term], 1) for term in terms_of(title)), reverse=True)
    # Each further term adds less, so that a long sentence does not win by its length.
    merit = sum(min(0.6 + math.log(count), 2) * 0.75**rank for rank, count in enumerate(counts))
    merit += 1.2 * math.log1p(min(len(counts), 6)) - 2 * (not counts)
    merit += 0.8 * title.endswith(("?", "？")) + 0.8 * asks(title.lower().replace("’", "'"))
    merit -= 0.8 * bool(_REFERS_BACK.match(title)) + 0.5 * bool(_PRONOUN.search(title))
    # A line of code or of a log repeats its terms, and is still no title.
    return merit - 25 * len(_SYMBOL.findall(title)) / len(title)


def _capitalized(line: str) -> str:
    first = line.split()[0].rstrip(",").replace("'", "").replace("’", "")
    return line[0].upper() + line[1:] if first.isalpha() and first.islower() else line


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _cut(line: str, longest: int) -> str:
    """Return a line whole if it fits, else up to the end of a clause or a word."""
    if len(line) <= longest:
        return line
    at = line.rfind(", ", longest * 2 // 3, longest)
    at = at if at > 0 else line.rfind(" ", longest // 2, longest)
    return line[: at if at > 0 else longest - 1].rstrip(" ,;:(-") + "…"
