"""The answered requests of a chat, each question once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.insights.answers import speakers_of, text_of
from unbraid.insights.arguments import When
from unbraid.insights.report.asked import Asked, asked_in
from unbraid.insights.report.repeats import (
    Comparison,
    Likeness,
    Repeat,
    askers_of,
    find_repeats,
    rarity_in,
)
from unbraid.insights.report.worth import with_demand
from unbraid.insights.timeline import Timeline
from unbraid.insights.words.sentences import ENCODED_FOR_AN_FAQ
from unbraid.insights.written import Written
from unbraid.requests.whole_log import find_questions

FIELDS = (
    *("question", "answer", "confirmed", "times_asked", "url", "answer_url", "key_words"),
    *("channel", "id", "time", "asker", "answer_id", "answered_by"),
    *("title", "askers", "answer_ids", "worth"),
)

_RELATED = 0.8
"""Requests are on one subject at this share of the similarity that makes them one entry."""


def make_faq(
    channels: Sequence[Links],
    *,
    since: When | None = None,
    until: When | None = None,
    likeness: Likeness | None = None,
    min_asked: int = 1,
    writer: Callable[[list[list[Message]]], Sequence[Written | None]] | None = None,
) -> list[dict[str, Any]]:
    """Return an entry for each answered group of a period, the most worth pinning first.

    Args:
        writer: A language model, which gives each entry `written` from some of its messages.
    """
    timeline = Timeline(channels, since, until)
    requests = list(asked_in(timeline.period, find_questions(channels), timeline))
    rarity = rarity_in(channels, requests)
    compared = Comparison(requests, rarity, likeness or Likeness(), ENCODED_FOR_AN_FAQ)
    repeats = _ranked(find_repeats(compared, min_asked=min_asked), compared.groups(_RELATED))
    entries = list(map(entry_of, repeats))
    if writer:
        for entry, written in zip(entries, writer(list(map(_messages_of, repeats))), strict=True):
            entry["written"] = written and written.as_dict()
    return entries


def _ranked(repeats: Sequence[Repeat], subjects: Sequence[Sequence[Asked]]) -> list[Repeat]:
    """Return those that are worth anything, the best first, after raising each subject's best.

    Related requests show what many people care about. They stay entries of their own, since they
    need other answers.
    """
    subject_of = {id(each): number for number, own in enumerate(subjects) for each in own}
    askers, raised = dict(enumerate(map(askers_of, subjects))), []
    for repeat in sorted(repeats, key=lambda each: -each.worth):
        if repeat.worth:
            demand = askers.pop(subject_of[id(repeat.best)], 0)
            raised.append(replace(repeat, worth=with_demand(repeat.worth, demand)))
    return sorted(raised, key=lambda each: -each.worth)


def _messages_of(repeat: Repeat) -> list[Message]:
    """Return the best request of a group and two other answered ones, each with its answer."""
    others = [each for each in repeat.requests if each.shown and each is not repeat.best]
    messages = []
    for asked in (repeat.best, *others[-2:]):
        q = asked.question
        messages.append(Message(q.asker, q.text, id=q.id, channel=q.channel, url=q.url))
        messages += [
            Message(r.speaker, r.text, id=r.id, channel=r.channel, url=r.url) for r in asked.shown
        ]
    return messages


def entry_of(repeat: Repeat) -> dict[str, Any]:
    """Return a group's `FIELDS`. The question is the one that the answer was given to."""
    question, answer = repeat.best.question, repeat.best.answer
    return {
        "question": question.text,
        "answer": answer and text_of(repeat.answer),
        "confirmed": repeat.best.confirmed,
        "times_asked": repeat.times_asked,
        "url": question.url,
        "answer_url": answer and answer.url,
        "key_words": list(repeat.key_words),
        "channel": question.channel,
        "id": question.id,
        "time": question.time,
        "asker": question.asker,
        "answer_id": answer and answer.id,
        "answered_by": answer and speakers_of(repeat.answer),
        "title": repeat.title,
        "askers": repeat.askers,
        "answer_ids": [each.id for each in repeat.answer],
        "worth": round(repeat.worth, 3),
    }
