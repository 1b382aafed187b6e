"""What the routes give, and its description in the OpenAPI schema."""

from dataclasses import fields
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.responses import JSONResponse

from unbraid.archive.channel_table import stamp_of
from unbraid.archive.marks import Mark
from unbraid.archive.request_list import Listed, Page
from unbraid.core.records import Record
from unbraid.requests import question
from unbraid.requests.question import Status
from unbraid.writers import jsonl

_OPENING_LENGTH = 200
_REFERENCE = "#/components/schemas/{name}"

Next = Annotated[str | None, Meta(description="Give this as `after` for the next page.")]


class SafeJson(JSONResponse):
    """JSON that is escaped as the command's is, so that it is safe to print in a terminal."""

    def render(self, content: Any) -> bytes:
        return jsonl.encode(content)


class Problem(Struct):
    """Why a request was refused, and what to do. Nothing of it was stored."""

    detail: str


class Records(Struct):
    """Messages with their links."""

    records: list[Record]


class RecordPage(Records):
    """Part of a channel."""

    next: Next


class Hit(Struct):
    """A topic that a search found, with the request that matches best and its answer."""

    channel: str
    topic: str
    title: str
    score: float
    url: str | None
    question: str | None
    answer: str | None
    confirmed: bool
    id: str
    time: str | None
    asker: str
    status: Status | None
    answer_ids: list[str]
    answer_url: str | None
    answered_by: str | None
    excerpt: str
    messages: int


class Hits(Struct):
    """What a search found, the best first."""

    hits: list[Hit]


class Channels(Struct):
    """The channels that have messages."""

    channels: list[str]


_QUESTION_FIELDS = {each.name: each.type for each in fields(question.Question)} | {
    "replies": list[dict[str, Any]],
    "topic_size": int,
    "topic_opening": str,
    "age_seconds": int,
    "mark": Mark | None,
}
Question: Any = msgspec.defstruct(
    "Question", list(_QUESTION_FIELDS.items()), namespace={"__doc__": question.Question.__doc__}
)


class Clock(Struct):
    """The time that `since` and `age_seconds` count back from.

    It is the present if `live`, and otherwise the time of the latest stored message.
    """

    time: str
    live: bool


class QuestionPage(Struct):
    """Part of a list of requests. `total` counts those on all pages."""

    questions: list[Question]
    next: Next
    total: int
    clock: Clock


def described(listed: Listed) -> Any:
    """Return a request as the routes give it."""
    more = listed._replace(topic_opening=listed.topic_opening[:_OPENING_LENGTH])._asdict()
    return Question(**more.pop("question"), **more)


def described_page(page: Page) -> QuestionPage:
    """Return a page of requests as the routes give it."""
    clock = Clock(stamp_of(page.now.seconds), page.now.is_live)
    return QuestionPage(list(map(described, page.requests)), page.next, page.total, clock)


def giving(reply: type, status: int | str = 200) -> dict[int | str, dict[str, Any]]:
    """Return a route's `responses`, for one of the types in `schemas`."""
    schema = {"$ref": _REFERENCE.format(name=reply.__name__)}
    return {status: {"content": {"application/json": {"schema": schema}}}}


def schemas() -> dict[str, Any]:
    """Return the JSON schema of each type of reply, by name."""
    replies = Problem, Records, RecordPage, Channels, QuestionPage, Hits
    return msgspec.json.schema_components(replies, ref_template=_REFERENCE)[1]
