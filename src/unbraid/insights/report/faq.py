"""The answered requests of a chat, each subject once."""

from collections.abc import Callable, Sequence
from typing import Any

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.insights.answers import speakers_of, text_of
from unbraid.insights.arguments import When
from unbraid.insights.report.asked import asked_in
from unbraid.insights.report.repeats import (
    Likeness,
    Repeat,
    find_repeats,
    rarity_in,
)
from unbraid.insights.timeline import Timeline
from unbraid.insights.words.sentences import ENCODED_FOR_AN_FAQ
from unbraid.insights.written import Written
from unbraid.requests.whole_log import find_questions

FIELDS = (
    *("question", "answer", "confirmed", "times_asked", "url", "answer_url", "key_words"),
    *("channel", "id", "time", "asker", "answer_id", "answered_by"),
    *("title", "askers", "answer_ids", "worth"),
)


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
    repeats = find_repeats(
        requests, rarity, likeness or Likeness(), min_asked=min_asked, encoded=ENCODED_FOR_AN_FAQ
    )
    repeats.sort(key=lambda each: -each.worth)
    repeats = [each for each in repeats if each.worth]
    entries = list(map(entry_of, repeats))
    if writer:
        for entry, written in zip(entries, writer(list(map(_messages_of, repeats))), strict=True):
            entry["written"] = written and written.as_dict()
    return entries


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
