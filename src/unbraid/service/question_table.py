"""The index of requests, and what people have said of them."""

import base64
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple

import msgspec

from unbraid.core.errors import InputError
from unbraid.insights.question import Question
from unbraid.insights.requests import questions_in
from unbraid.service.message_table import MessageTable, Stored

Status = Literal["open", "answered", "solved", "handled", "dismissed"]
"""The first three are the model's, and the last two a person's."""

Order = Literal["oldest", "newest", "surest"]

_IN_TIME = ("moment", "channel", "position")

_LARGE_TOPIC = 60
"""A topic with more messages is searched for requests when they are read, not at each message."""

_MOST_STALE = 40
"""Only so many large topics are put off, so that a reader never waits for a long backlog."""

_RECENT_SECONDS = 300
_OPENING_LENGTH = 200


@dataclass(frozen=True)
class Search:
    """Which requests to list.

    Attributes:
        since: Seconds since 1970.
        after: The `next` of the page before.
    """

    statuses: Sequence[Status]
    channel: str | None = None
    since: float | None = None
    order: Order = "oldest"
    after: str | None = None
    limit: int = 100


class _Topic(NamedTuple):
    rows: dict[str, Stored]
    questions: dict[str, Question]


class QuestionTable:
    """Keeps the index in step with the messages. The caller holds the transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db, self._messages = connection, MessageTable(connection)

    def note_added(self, channel: str, added: Iterable[Stored]) -> None:
        """Take in a channel's new messages. A topic that one of them opens is not read back."""
        by_topic: dict[str, list[Stored]] = {}
        for row in added:
            by_topic.setdefault(row.record.topic, []).append(row)
        for topic, rows in by_topic.items():
            if rows[0].record.id == topic and len(rows) <= _LARGE_TOPIC:
                self._insert(channel, topic, _topic_of(rows))
            else:
                self.note_change(channel, topic)

    def note_change(self, channel: str, topic: str) -> None:
        """Take in that a topic has grown or changed."""
        if self._messages.topic_exceeds(channel, topic, _LARGE_TOPIC):
            self._db.execute("INSERT OR REPLACE INTO stale_topics VALUES (?, ?)", (channel, topic))
            self.catch_up(leave=_MOST_STALE)
        else:
            self._index(channel, topic, self._read(channel, topic))

    def is_stale(self) -> bool:
        """Say whether `catch_up` has to run before the index is read."""
        return bool(self._db.execute("SELECT 1 FROM stale_topics").fetchone())

    def catch_up(self, *, leave: int = 0) -> None:
        """Index the large topics that have changed, except the `leave` that changed last."""
        query = "SELECT rowid, channel, topic FROM stale_topics ORDER BY 1 DESC LIMIT -1 OFFSET ?"
        for row, channel, topic in self._db.execute(query, (leave,)).fetchall():
            self._index(channel, topic, self._read(channel, topic))
            self._db.execute("DELETE FROM stale_topics WHERE rowid = ?", (row,))

    def search(self, search: Search) -> dict[str, Any]:
        """Return a page of `questions`, the `next` page's key or None, and the `total`."""
        where = f"status IN ({', '.join('?' * len(search.statuses))})"
        values: list[Any] = [*search.statuses]
        for test, value in (("channel = ?", search.channel), ("moment >= ?", search.since)):
            if value is not None:
                where += f" AND {test}"
                values.append(value)
        [(total,)] = self._db.execute(f"SELECT count(*) FROM questions WHERE {where}", values)
        key = ("-waiting", *_IN_TIME) if search.order == "surest" else _IN_TIME
        beyond, direction = ("<", "DESC") if search.order == "newest" else (">", "ASC")
        if search.after:
            where += f" AND ({', '.join(key)}) {beyond} ({', '.join('?' * len(key))})"
            values += _read_key(search.after)[-len(key) :]
        rows = self._db.execute(
            f"SELECT channel, topic, id, status, -waiting, {', '.join(_IN_TIME)} FROM questions "
            f"WHERE {where} ORDER BY {', '.join(f'{each} {direction}' for each in key)} LIMIT ?",
            (*values, search.limit + 1),
        ).fetchall()
        page, read = rows[: search.limit], cache(self._read)
        now = time.time()
        return {
            "questions": [
                _described(topic, id_, status, now)
                for channel, topic_id, id_, status, *_ in page
                # The index may have been made by a release that found other requests.
                if id_ in (topic := read(channel, topic_id)).questions
            ],
            "next": _written_key(page[-1][4:]) if len(rows) > len(page) else None,
            "total": total,
        }

    def topics_since(self, channel: str, moment: float) -> list[str]:
        """Return the topics in which something was asked at or after a moment."""
        query = "SELECT DISTINCT topic FROM questions WHERE channel = ? AND moment >= ?"
        return [topic for (topic,) in self._db.execute(query, (channel, moment))]

    def in_topic(self, channel: str, topic_id: str, moment: float) -> list[Question]:
        """Return a topic's requests from a moment on, as people's marks leave them."""
        topic, now = self._read(channel, topic_id), time.time()
        return [
            _with_status(topic, id_, status, now)
            for id_, question in topic.questions.items()
            if (status := self._status(question)) != "dismissed"
            if topic.rows[id_].moment >= moment
        ]

    def set_status(self, stored: Stored, status: str) -> dict[str, Any] | None:
        """Mark a request, or with `open` take the mark back. None if the message is no request."""
        channel, id_ = stored.record.channel, stored.record.id
        topic = self._read(channel, stored.record.topic)
        if id_ not in topic.questions:
            return None
        self._db.execute("DELETE FROM statuses WHERE channel = ? AND id = ?", (channel, id_))
        if status != "open":
            self._db.execute("INSERT INTO statuses VALUES (?, ?, ?)", (channel, id_, status))
        self._index(channel, stored.record.topic, topic)
        return _described(topic, id_, self._status(topic.questions[id_]), time.time())

    def corrections(self) -> list[dict[str, Any]]:
        """Return people's marks as the rows of a corrections file."""
        rows = self._db.execute(
            "SELECT channel, id, status FROM statuses CROSS JOIN messages USING (channel, id) "
            "WHERE text_key IS NOT NULL ORDER BY channel, position"
        )
        return [
            {"channel": channel, "id": id_}
            | (
                {"gold_request": True, "gold_solves": id_}
                if status == "handled"
                else {"gold_request": False}
            )
            for channel, id_, status in rows
        ]

    def _read(self, channel: str, topic: str) -> _Topic:
        return _topic_of(self._messages.topic(channel, topic))

    def _index(self, channel: str, topic_id: str, topic: _Topic) -> None:
        self._db.execute(
            "DELETE FROM questions WHERE channel = ? AND topic = ?", (channel, topic_id)
        )
        self._insert(channel, topic_id, topic)

    def _insert(self, channel: str, topic_id: str, topic: _Topic) -> None:
        for id_, question in topic.questions.items():
            position, moment, *_ = topic.rows[id_]
            self._db.execute(
                "INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    channel,
                    topic_id,
                    id_,
                    position,
                    moment,
                    question.waiting,
                    self._status(question),
                ),
            )

    def _status(self, question: Question) -> str:
        query = "SELECT status FROM statuses WHERE channel = ? AND id = ?"
        if marked := self._db.execute(query, (question.channel, question.id)).fetchone():
            return marked[0]
        return "solved" if question.solved else "answered" if question.answered else "open"


def _topic_of(rows: Sequence[Stored]) -> _Topic:
    questions = questions_in([row.record for row in rows])
    return _Topic({row.record.id: row for row in rows}, {each.id: each for each in questions})


def _with_status(topic: _Topic, id_: str, status: str, now: float) -> Question:
    question = topic.questions[id_]
    if status == "handled":
        return replace(question, solved=True, probability=1.0, waiting=0.0)
    if status == "dismissed":
        return replace(question, probability=0.0, waiting=0.0)
    is_recent = abs(now - topic.rows[id_].moment) < _RECENT_SECONDS
    return replace(question, too_recent=is_recent and status == "open")


def _described(topic: _Topic, id_: str, status: str, now: float) -> dict[str, Any]:
    question = _with_status(topic, id_, status, now)
    return dict(question) | {
        "status": status,
        "topic_size": len(topic.rows),
        "topic_opening": topic.rows[question.topic].record.text[:_OPENING_LENGTH],
    }


def _written_key(key: Sequence[Any]) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(key)).decode().rstrip("=")


def _read_key(written: str) -> tuple[float, float, str, float]:
    try:
        key = base64.urlsafe_b64decode(f"{written}==")
        return msgspec.json.decode(key, type=tuple[float, float, str, float])
    except (ValueError, msgspec.DecodeError):
        raise InputError(
            "after: not the `next` of an earlier page. Leave it out to start."
        ) from None
