"""What the routes give. These types describe it in the OpenAPI schema, and check nothing."""

from typing import Any

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse

from unbraid.core.records import Record
from unbraid.service.question_table import Status
from unbraid.writers import jsonl


class SafeJson(JSONResponse):
    """JSON that is escaped as the command's is, so that it is safe to print in a terminal."""

    def render(self, content: Any) -> bytes:
        return jsonl.encode(content, compact=True)


class Problem(BaseModel):
    """Why a request was refused. Nothing of it was stored."""

    detail: str = Field(description="Names the field or header, and says what to do.")


class Records(BaseModel):
    """Messages with their links."""

    records: list[Record]


class RecordPage(Records):
    """Part of a channel."""

    next: str | None = Field(description="Give this as `after` for the next page.")


class Channels(BaseModel):
    """The channels that have messages."""

    channels: list[str]


class Question(BaseModel):
    """A request, as `unbraid questions` gives it, with its status."""

    channel: str
    id: str = Field(description="The id of its first message.")
    time: str | None
    asker: str
    text: str
    url: str | None
    answered: bool
    answered_by: list[str]
    wait_seconds: int | None
    solved: bool
    too_recent: bool = Field(description="It is open, and less than five minutes old.")
    replies: list[dict[str, Any]]
    topic: str
    probability: float = Field(description="That it is a request.")
    waiting: float = Field(description="The probability that it is a request and still open.")
    answers: list[str]
    best_answer: str | None
    status: Status
    topic_size: int
    topic_opening: str = Field(description="The start of its topic's first message.")


class QuestionPage(BaseModel):
    """Part of a list of requests."""

    questions: list[Question]
    next: str | None = Field(description="Give this as `after` for the next page.")
    total: int = Field(description="How many there are on all pages.")
