"""A report as one JSON object. docs/reference/outputs.md lists its fields."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from msgspec import structs

from unbraid.insights.period import Period
from unbraid.insights.report import Report
from unbraid.insights.report.faq import entry_of
from unbraid.insights.report.health import Compared
from unbraid.insights.report.repeats import Repeat
from unbraid.insights.report.topics import Topic
from unbraid.writers.jsonl import encode
from unbraid.writers.report.subjects import subject_fields
from unbraid.writers.report.wording import as_datetime


def render(report: Report) -> Iterator[bytes]:
    """Yield the object a field at a time, and a long list an item at a time."""
    for at, (name, value) in enumerate(_fields(report).items()):
        yield (b",\n" if at else b"{\n") + encode(name) + b": "
        if isinstance(value, Iterator):
            yield b"["
            yield from ((b",\n" if n else b"\n") + encode(item) for n, item in enumerate(value))
            yield b"]"
        else:
            yield encode(value)
    yield b"\n}\n"


def as_dict(report: Report) -> dict[str, Any]:
    """Return the object that `render` writes."""
    fields = _fields(report).items()
    return {name: list(value) if isinstance(value, Iterator) else value for name, value in fields}


def _fields(report: Report) -> dict[str, Any]:
    def stamp(seconds: float) -> str | None:
        if math.isnan(seconds):
            return None
        moment = as_datetime(seconds)
        return moment.isoformat() + "Z" * report.utc if report.dated else f"{moment:%H:%M:%S}"

    def bounds(period: Period) -> dict[str, str | None]:
        return {"since": stamp(period.start), "until": stamp(period.stop)}

    health = report.health
    return {
        "period": bounds(report.period),
        "period_before": report.before and bounds(report.before),
        "channels": list(report.channels),
        "messages": report.messages,
        "subjects": map(subject_fields, report.subjects),
        "waiting": (dict(each.question) for each in report.waiting),
        "older_waiting": report.older_count,
        "repeated": map(_repeat, report.repeats),
        "health": {
            **_compared(health.total),
            "step_seconds": health.step_seconds,
            "over_time": [
                {"start": stamp(step.start), "in_period": not step.before, **asdict(step.figures)}
                for step in health.steps
            ],
            "by_channel": [
                {"channel": name, **_compared(each)} for name, each in health.channels.items()
            ],
        },
        "helpers": map(asdict, report.helpers),
        "topics": map(_topic, report.topics),
    }


def _compared(figures: Compared) -> dict[str, Any]:
    return {**asdict(figures.now), "before": figures.before and asdict(figures.before)}


def _repeat(repeat: Repeat) -> dict[str, Any]:
    names = ("channel", "id", "time", "asker", "text", "url")
    requests = []
    for each in repeat.requests:
        first = {name: each.question[name] for name in names}
        requests += [first, *(first | structs.asdict(copy) for copy in each.question.also_asked)]
    return {**entry_of(repeat), "waiting": repeat.waiting, "requests": requests}


def _topic(topic: Topic) -> dict[str, Any]:
    opening = topic.opening
    return {
        "channel": opening.channel,
        "topic": topic.id,
        "messages": topic.messages,
        "people": topic.people,
        "key_words": list(topic.key_words),
        "opening": {
            name: getattr(opening, name) for name in ("id", "time", "speaker", "text", "url")
        },
    }
