"""What the routes take, checked field by field so that an error can name the field."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool, model_validator
from starlette.exceptions import HTTPException

from unbraid.archive.marks import Mark
from unbraid.core.messages import Kind, Message
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.columns import find_columns
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.timestamps import Stamps
from unbraid.requests.question import Status

LARGEST_BATCH = 1_000
"""Messages in one request to a channel."""

LARGEST_SPLIT = 10_000
"""Messages in one request to split."""

LONGEST_TEXT = 100_000
LONGEST_NAME = 500
"""Characters in a name or an id."""

_LONGEST_URL = 2_000
_MOST_MENTIONS = 200
_KNOWN_BY_OTHER_NAMES = ("time", "reply_to", "export_thread", "speaker_id", "bot", "url")


def _digits(value: Any) -> Any:
    """Let an id be a whole number. A float is refused, since it may have lost digits."""
    return str(value) if type(value) is int else value


def _time(value: Any) -> str | None:
    if isinstance(value, list | dict):
        raise ValueError("must be a string or a number")
    dates = Dates()
    try:
        time = Stamps(dates).read(value, 0)
    except ValueError:
        raise ValueError("not a time. Write it as in 2025-04-03T09:30:00Z") from None
    if dates.seen:
        raise ValueError("day and month may be swapped. Write it as in 2025-04-03T09:30:00Z")
    return time


def _filled(value: str) -> str:
    if not value:
        raise ValueError("must not be empty")
    return value


def _batch_limit(most: int) -> BeforeValidator:
    """Refuse a long list before any of its items is looked at."""

    def check(items: Any) -> Any:
        if isinstance(items, list) and len(items) > most:
            raise HTTPException(
                413,
                f"The list has {len(items):,} messages, and the limit is {most:,}. "
                "Send smaller batches.",
            )
        return items

    return BeforeValidator(check)


Name = Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(str.strip)]
Id = Annotated[Name, BeforeValidator(_digits)]
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class _Said(BaseModel):
    """The fields that a message has in every route."""

    speaker: Name = Field(description="The name as people read it.")
    text: Text
    time: Annotated[
        str | None, BeforeValidator(_time, json_schema_input_type=str | float | None)
    ] = Field(None, description="ISO 8601, or seconds since 1970.")
    reply_to: Id | None = Field(None, description="The id of the message replied to.")
    export_thread: Id | None = Field(
        None, description="The id of the first message of the platform's own thread."
    )
    speaker_id: Id | None = None
    bot: StrictBool | None = None
    kind: Kind = "message"
    mentions: list[Name] | None = Field(
        None, max_length=_MOST_MENTIONS, description="The names of those addressed."
    )
    url: str | None = Field(None, max_length=_LONGEST_URL, description="A permalink.")
    channel_category: Name | None = Field(
        None, description="The category, forum or channel that its channel lies in."
    )

    @model_validator(mode="before")
    @classmethod
    def _read_other_names(cls, given: Any) -> Any:
        """Read `timestamp` or `replyTo` as a file's reader would, instead of dropping them."""
        if not isinstance(given, dict):
            return given
        return {own: given[other] for own, other in _other_names(tuple(given))} | given

    def _message(self, id_: str, channel: str) -> Message:
        return Message(
            self.speaker,
            self.text,
            id=id_,
            time=self.time,
            channel=channel,
            kind=self.kind,
            speaker_id=self.speaker_id or None,
            bot=is_bot(self.speaker) if self.bot is None else self.bot,
            mentions=tuple(filter(None, self.mentions or ())),
            url=self.url or None,
            reply_to=self.reply_to or None,
            export_thread=self.export_thread or None,
            channel_category=self.channel_category or None,
        )


@lru_cache(maxsize=16)
def _other_names(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    columns = find_columns(keys, {})
    return [(name, keys[columns[name]]) for name in _KNOWN_BY_OTHER_NAMES if name in columns]


class NewMessage(_Said):
    """A message of the channel that the path names."""

    id: Annotated[Id, AfterValidator(_filled)] = Field(description="Unique in its channel.")


class MessageToSplit(_Said):
    """A message of any channel."""

    id: Id | None = Field(None, description="By default, its position in the list.")
    channel: Id | None = None


class Edit(BaseModel):
    """A message's new text."""

    text: Text


class StatusChange(BaseModel):
    """What a person says of a request. `open` takes back what was said."""

    status: Mark
    if_status: Status | None = Field(
        None, description="Mark it only if this is still its status, as the client last saw it."
    )

    @model_validator(mode="before")
    @classmethod
    def _read_bare_word(cls, given: Any) -> Any:
        return {"status": given} if isinstance(given, str) else given


Batch = Annotated[list[NewMessage], _batch_limit(LARGEST_BATCH)]
ChatToSplit = Annotated[list[MessageToSplit], _batch_limit(LARGEST_SPLIT)]


def batch_messages(batch: Sequence[NewMessage], channel: str) -> list[Message]:
    """Return a batch as messages. One may be there twice, but two may not share an id."""
    messages = [each._message(each.id, channel) for each in batch]
    first_with_id: dict[str, Message] = {}
    for at, message in enumerate(messages):
        if first_with_id.setdefault(message.id, message) != message:
            raise HTTPException(
                422,
                f"body[{at}].id: another message in this list has the id {message.id}. "
                "Give each its own.",
            )
    return messages


def split_messages(chat: Sequence[MessageToSplit]) -> list[Message]:
    """Return a chat as messages."""
    return [each._message(each.id or "", each.channel or "") for each in chat]
