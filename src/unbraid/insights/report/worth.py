"""How much an answered request is worth pinning: a logistic regression over it and its answer.

`models/faq/README.md` says how the weights were fitted.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from unbraid.core.scores import Floats
from unbraid.insights.answers import text_of
from unbraid.insights.report.asked import Asked
from unbraid.insights.words.key_words import Rarity
from unbraid.insights.words.meaning import vectors_of
from unbraid.insights.words.terms import ATTACHMENT, prose_of, terms_of
from unbraid.scorers.loading import BUNDLED

WEIGHTS = BUNDLED.parent / "faq" / "weights.json"

_DEMAND, _FEW_ASKERS = 0.6, 3
"""The labels say only whether an entry would be pinned, and not how many people it would serve. So
these were chosen by reading a large server's FAQ."""


def worth_of(able: Sequence[tuple[Asked, int]], every: Sequence[Asked], rarity: Rarity) -> Floats:
    """Return the probability that each of some answered requests is worth pinning.

    Args:
        able: Those requests, each with how many people asked the like.
        every: All the period's requests, which tell who asks and who answers.
    """
    weights = json.loads(_weights())
    odds = np.full(len(able), weights["bias"], np.float32)
    for name, values in features_of(able, every, rarity).items():
        odds += np.dot(values, weights[name])
    return 1 / (1 + np.exp(-odds))


def with_demand(worth: float, askers: int) -> float:
    """Raise the worth of the best entry on a subject about which so many people asked."""
    raised = worth * max(askers / _FEW_ASKERS, 1) ** _DEMAND
    return raised / (raised + 1 - worth)


def features_of(
    able: Sequence[tuple[Asked, int]], every: Sequence[Asked], rarity: Rarity
) -> dict[str, Floats]:
    """Return a column for each feature, and a matrix for each wording."""
    asked = Counter(each.question.asker for each in every)
    answered = Counter(name for each in every for _, name in each.helpers)
    subjects = [each.gist.text for each, _ in able]
    rows = [
        _features(each, subject, askers, rarity)
        | {
            "asker_requests": _log(asked[each.question.asker]),
            "asker_answers": _log(answered[each.question.asker]),
            "helper_answers": _log(max(answered[record.speaker] for record in each.shown)),
        }
        for (each, askers), subject in zip(able, subjects, strict=True)
    ]
    columns = {
        name: np.array([row[name] for row in rows], np.float32) for name in (rows or [{}])[0]
    }
    return columns | {
        "request_wording": vectors_of(subjects, stop_words=True),
        "answer_wording": vectors_of((text_of(each.shown) for each, _ in able), stop_words=True),
    }


def _features(request: Asked, subject: str, askers: int, rarity: Rarity) -> dict[str, float]:
    question, answer = request.question, text_of(request.shown)
    asked, answered = terms_of(subject), terms_of(answer, [question.asker])
    sure = [each.answer_probability or 1.0 for each in request.shown]
    length = math.log1p(len(subject))
    return {
        "askers": math.log(askers),
        "request_probability": question.probability,
        "answer_probability": max(sure),
        "confirmed": request.confirmed,
        "opens_topic": question.id == question.topic,
        "names_someone": bool(request.names),
        "has_file": bool(re.search(ATTACHMENT, question.text)),
        "has_link": "://" in question.text,
        "has_question_mark": "?" in subject or "？" in subject,
        "request_terms": math.log1p(min(len(asked), 6)),
        "request_too_long": max(length - 5.5, 0),
        "request_rarity": sum(map(rarity.__getitem__, asked)) / len(asked) if asked else 7.0,
        "answer_terms": math.log1p(min(len(answered), 30)),
        "answer_has_link": "://" in answer,
        "answer_asks_back": "?" in prose_of(answer[:2000]),
        "answer_is_direct": request.shown[0].parent == question.id,
        "shared_terms": math.log1p(min(len(asked.keys() & answered.keys()), 4)),
        "answers": math.log(max(len(question.answers), 1)),
        "answer_messages": len(request.shown) / 2,
        "replies": _log(request.replies),
    }


def _log(count: int) -> float:
    """Return a count as a feature, within the range that the weights were fitted on."""
    return math.log1p(min(count, 40)) / 2


@cache
def _weights() -> bytes:
    return WEIGHTS.read_bytes()
