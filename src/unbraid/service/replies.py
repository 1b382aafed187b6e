"""What the routes give, and its description in the OpenAPI schema."""

from dataclasses import fields
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.responses import JSONResponse

from unbraid.archive.request_list import Listed
from unbraid.core.records import Record
from unbraid.requests import question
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


class Channels(Struct):
    """The channels that have messages."""

    channels: list[str]


_QUESTION_FIELDS = {each.name: each.type for each in fields(question.Question)} | {
    "replies": list[dict[str, Any]],
    "topic_size": int,
    "topic_opening": str,
}
Question: Any = msgspec.defstruct(
    "Question", list(_QUESTION_FIELDS.items()), namespace={"__doc__": question.Question.__doc__}
)


class QuestionPage(Struct):
    """Part of a list of requests. `total` counts those on all pages."""

    questions: list[Question]
    next: Next
    total: int


def described(listed: Listed) -> Any:
    """Return a request as the routes give it."""
    opening = listed.topic_opening[:_OPENING_LENGTH]
    return Question(**listed.question, topic_size=listed.topic_size, topic_opening=opening)


def giving(reply: type, status: int | str = 200) -> dict[int | str, dict[str, Any]]:
    """Return a route's `responses`, for one of the types in `schemas`."""
    schema = {"$ref": _REFERENCE.format(name=reply.__name__)}
    return {status: {"content": {"application/json": {"schema": schema}}}}


def schemas() -> dict[str, Any]:
    """Return the JSON schema of each type of reply, by name."""
    replies = Problem, Records, RecordPage, Channels, QuestionPage
    return msgspec.json.schema_components(replies, ref_template=_REFERENCE)[1]
