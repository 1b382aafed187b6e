"""The messages that together make a request's answer."""

import re
from collections.abc import Sequence

from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.insights.words.sentences import Gist
from unbraid.insights.words.terms import ATTACHMENT, prose_of, words_of
from unbraid.requests.question import Question

MOST_MESSAGES = 4

_LONGEST_GIST = 1200

_CONTINUES = 0.25
"""The least probability of being an answer, for a message with which an answer's author goes on."""

_FILE = re.compile(rf"{ATTACHMENT}|(?<!\S)\S+\.(?i:pdf|zip|uf2|bin|stl)(?!\S)")
_POINTS_AWAY = re.compile(
    r"scroll(?:ing)? (?:up|back|down)|(?:see|read|look|check|answered|posted) (?:\w+ ){0,3}above"
    r"|(?:check|see|read) (?:the )?pin(?:s|ned)|\b(?:dm|pm)(?:ed|'d| me| you| sent)\b"
    r"|sent you a [dp]m|google it|(?:смотри|читай)\w* выше|в личку",
    re.I,
)
_ADDS_NOTHING = re.compile(
    r"[^.!\n]{0,50}[?？]|(?:me too|same (?:here|problem|issue)|\+1|у меня тоже)\b[^.!\n]{0,80}\W?",
    re.I,
)
_FEW_WORDS = 12
_REPEATED = re.compile(r"(.)\1+")
_FILLER = """
    ah aha ahah ahaha bruh dunno eh haha hahah hahaha hehe heh here hm idk jk kek lmao lol maybe meh
    oh omg oof perhaps rofl see this try uh um welp wow xd вот лол хаха ахах ахаха хз
    mdr jaja jajaja
"""
_FILLERS = frozenset(_REPEATED.sub(r"\1", word) for word in _FILLER.split())


def answer_of(question: Question) -> tuple[Record, ...]:
    """Return the best answer and the few messages that add most to it, in order."""
    ids = set(question.answers)
    chosen = [each for each in question.replies if each.id == question.best_answer][:1]
    left = [each for each in question.replies if each.kind in SPOKEN and each not in chosen]
    while chosen and len(chosen) < MOST_MESSAGES:
        able = [
            each
            for each in left
            if (each.id in ids and says_something(each.text)) or _continues(each, chosen)
            if not _is_aside(each, question, chosen)
        ]
        if not able:
            break
        chosen.append(best := max(able, key=lambda each: _merit(each, chosen)))
        left.remove(best)
    return tuple(each for each in question.replies if each in chosen)


def text_of(answer: Sequence[Record]) -> str:
    """Return an answer's messages as one text."""
    return "\n".join(each.text for each in answer)


def gist_of(question: Question, answer: Sequence[Record], names: Sequence[str]) -> Gist:
    """Return what a request and its answer say, without the `names` that the request mentions."""
    return Gist(
        prose_of(question.text[:_LONGEST_GIST], names),
        prose_of(text_of(answer)[:_LONGEST_GIST], [question.asker]),
    )


def speakers_of(answer: Sequence[Record]) -> str:
    """Return the names of an answer's authors."""
    return ", ".join(dict.fromkeys(each.speaker for each in answer))


def says_something(text: str) -> bool:
    """Say whether a text is more than links, files, laughter or a hint to look elsewhere."""
    words = words_of(prose_of(_FILE.sub(" ", text[:2000])))
    if len(words) <= _FEW_WORDS and _POINTS_AWAY.search(text[:2000]):
        return False
    return any(_REPEATED.sub(r"\1", word) not in _FILLERS for word in words)


def _is_aside(record: Record, question: Question, chosen: Sequence[Record]) -> bool:
    """Say whether a message only agrees or asks back, or speaks to somebody who has no part."""
    if (record.correction or {}).get("gold_answers"):
        return False
    people = {question.asker, *(each.speaker for each in chosen)}
    is_to_others = bool(record.mentions) and people.isdisjoint(record.mentions)
    return is_to_others or bool(_ADDS_NOTHING.fullmatch(record.text.strip()))


def _continues(record: Record, chosen: Sequence[Record]) -> bool:
    """Say whether a chosen message's author goes on in this one, or gives its link."""
    if (record.correction or {}).get("gold_answers", True) is None:
        return False
    follows = any(record.parent == each.id and record.speaker == each.speaker for each in chosen)
    adds = (record.answer_probability or 0.0) >= _CONTINUES and says_something(record.text)
    return follows and (adds or "://" in record.text)


def _merit(record: Record, chosen: Sequence[Record]) -> float:
    is_same = any(record.speaker == each.speaker for each in chosen)
    return (record.answer_probability or 0.0) + min(len(record.text), 300) / 1000 + 0.1 * is_same
