"""A title for a topic: the sentence, of those near its start, that best says what it is about."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.records import Record
from unbraid.insights.words.terms import prose_of, terms_of

LONGEST = 80

_CANDIDATES = 12
"""The title comes from this many messages at the start."""

_SAMPLE = 60
"""About this many messages tell which terms a topic keeps coming back to."""

_SENTENCES = 6
_LONGEST_TEXT = 1200

_NOT_SAID = re.compile(
    r"```.*?(?:```|$)|(?m:^>.*?$)|\[attachment\]|\S+\.(?:mp4|mov|webp|heic)\b", re.S
)
_LINK = re.compile(r"\[([^\]\n]+)\]\(https?://[^)\s]*\)")
_MARKUP = re.compile(r"[`*]|^\s*(?:#+|-)\s", re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=[。？！])|\n")
_PEOPLE = r"(?:all|everyone|everybody|guys|folks|team|there|people|y'?all|again|friends)"
_LEAD_IN = re.compile(
    rf"""(?:[\s,.:;!?)>–—…\U0001f300-\U0001faff☀-➿\ufe0f-]+
    |(?:(?:hi|hey|hello|hiya|howdy|greetings|good\ (?:morning|afternoon|evening|day))
        (?:,?\ {_PEOPLE})?
    |(?:(?:i\ have|i've\ got|just)\ )?(?:an?\ |another\ |one\ )?
        (?:(?:quick|dumb|stupid|silly|noob|newbie|small|random|general)\ )?question(?=\s*[,:.!-])
    |{_PEOPLE}(?=,)|ok(?:ay)?|so|also|and|but|btw|fyi|well(?=,)|oh|ah|hm+|um+|yeah|yep|lol|ha(?:ha)+
    |anyways?|thanks(?=[,.!])|sorry(?=,)|please|just\ curious|out\ of\ curiosity
    |(?:does\ |do\ )?(?:any|some)(?:one|body)\ (?:here\ )?knows?(?=\ (?:how|what|where|why|which))
    |всем\ привет|привет(?:\ всем)?|добрый\ (?:день|вечер)|доброе\ утро|здравствуйте|коллеги|ребята?
    |подскажите|пожалуйста|bonjour(?:\ à\ tous)?|bonsoir|salut|hola(?:\ a\ todos)?|olá|ciao|cześć
    |hallo(?:\ zusammen)?)(?![\w'’-]))*""",
    re.I | re.X,
)
_REFERS_BACK = re.compile(r"(?:it|that|this|they|those|these|he|she|which|yes|no|same)\b", re.I)


def title_of(messages: Sequence[Message | Record]) -> str:
    """Return a line of at most `LONGEST` characters, in the words of a topic's messages."""
    spoken = [each for each in messages if each.kind in SPOKEN and each.text.strip()]
    sample = spoken[:_CANDIDATES] + spoken[_CANDIDATES :: 1 + len(spoken) // _SAMPLE]
    names = {name for each in sample for name in each.mentions}
    uses = Counter(term for each in sample for term in terms_of(each.text, names))
    scored = (
        (merit - 1.1 * math.log1p(place) - 2 * message.bot, sentence)
        for place, message in enumerate(spoken[:_CANDIDATES])
        for merit, sentence in _sentences(message.text, message.mentions, uses)
    )
    best = max(scored, key=lambda each: each[0], default=None)
    return best[1] if best else _cut(" ".join(spoken[0].text.split())) if spoken else ""


def heading_of(request: str, answer: str = "", names: Collection[str] = ()) -> str:
    """Return the sentence of a request that best states it, given its answer."""
    uses = Counter([*terms_of(request, names), *terms_of(answer, names)])
    best = max(_sentences(request, names, uses), key=lambda each: each[0], default=None)
    return best[1] if best else _cut(" ".join(request.split()))


def _sentences(
    text: str, names: Collection[str], uses: Counter[str]
) -> Iterator[tuple[float, str]]:
    """Yield a text's first sentences as titles, each after how well it would serve."""
    text = _NOT_SAID.sub("\n", _LINK.sub(r"\1", text[:_LONGEST_TEXT]))
    prose = prose_of(_MARKUP.sub("", text), names)
    parts = (" ".join(each.split()) for each in _SENTENCE_END.split(prose))
    sentences = (_LEAD_IN.sub("", each, count=1).rstrip(" .,:;(-") for each in parts)
    for place, sentence in zip(range(_SENTENCES), filter(_has_words, sentences), strict=False):
        title = _cut(sentence)
        weights = sorted(0.6 + math.log(max(uses[term], 1)) for term in terms_of(title))
        # Each further term adds less, so that a long sentence does not win by its length.
        merit = sum(min(weight, 2) * 0.75**rank for rank, weight in enumerate(reversed(weights)))
        merit += 0.6 * sentence.endswith(("?", "？")) - 0.7 * (title != sentence) - 0.25 * place
        merit -= 0.8 * bool(_REFERS_BACK.match(sentence)) + 2 * (not weights)
        first = title.split()[0]
        yield merit, title[0].upper() + title[1:] if first.isalpha() and first.islower() else title


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _cut(line: str) -> str:
    """Return a line whole if it fits, else up to the end of a clause or a word."""
    if len(line) <= LONGEST:
        return line
    at = line.rfind(", ", LONGEST * 2 // 3, LONGEST)
    at = at if at > 0 else line.rfind(" ", LONGEST // 2, LONGEST)
    return line[: at if at > 0 else LONGEST - 1].rstrip(" ,;:(-") + "…"
