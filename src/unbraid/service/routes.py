"""The routes under /v1. Their docstrings appear in the OpenAPI docs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, get_args
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from starlette.convertors import StringConvertor, register_url_convertor

from unbraid.core.links import records_of
from unbraid.core.records import Record
from unbraid.insights.period import parse_bound
from unbraid.linking.whole_channel import link_channel
from unbraid.readers import as_log
from unbraid.service import bodies, replies
from unbraid.service.question_table import Order, Search, Status
from unbraid.service.replies import SafeJson
from unbraid.service.store import ChatStore
from unbraid.writers import jsonl

LARGEST_PAGE = 1_000


class _Escaped(StringConvertor):
    """A part of a path that is decoded only after routing, so that it may hold a slash."""

    def convert(self, value: str) -> str:
        return unquote(value)

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


register_url_convertor("escaped", _Escaped())
_CHANNEL = "/channels/{channel:escaped}"

router = APIRouter(prefix="/v1", responses={"4XX": {"model": replies.Problem}})


async def _store(request: Request) -> ChatStore:
    return request.app.state.store


Store = Annotated[ChatStore, Depends(_store)]
Name = Annotated[str, Path(max_length=bodies.LONGEST_NAME)]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]


@router.post(f"{_CHANNEL}/messages", response_model=replies.Records, tags=["Messages"])
def add_messages(store: Store, channel: Name, batch: bodies.Batch) -> Response:
    """Link and store up to 1,000 messages, all or none, and return a record for each.

    A message whose id is stored already changes nothing, and gets its stored record.
    """
    return _records(store.add(channel, bodies.batch_messages(batch, channel)))


@router.patch(f"{_CHANNEL}/messages/{{id:escaped}}", response_model=Record, tags=["Messages"])
def edit_message(store: Store, channel: Name, id: Name, edit: bodies.Edit) -> Response:
    """Change a message's text. Its link stays."""
    return SafeJson(dict(store.edit(channel, id, edit.text)))


@router.delete(f"{_CHANNEL}/messages/{{id:escaped}}", response_model=Record, tags=["Messages"])
def delete_message(store: Store, channel: Name, id: Name) -> Response:
    """Erase a message's text for good. Its id, speaker, time and link stay."""
    return SafeJson(dict(store.delete(channel, id)))


@router.get("/channels", response_model=replies.Channels, tags=["Records"])
def list_channels(store: Store) -> Response:
    """List the channels that have messages."""
    return SafeJson({"channels": list(store.channels())})


@router.get(f"{_CHANNEL}/records", response_model=replies.RecordPage, tags=["Records"])
def list_records(
    store: Store, channel: Name, after: str = "", limit: Limit = LARGEST_PAGE
) -> Response:
    """List a channel's records in order of arrival, from the one after the id `after`."""
    records = store.records(channel, after or None, limit + 1)
    return _records(records[:limit], next=records[limit - 1].id if len(records) > limit else None)


@router.get(f"{_CHANNEL}/topics/{{id:escaped}}", response_model=replies.Records, tags=["Records"])
def get_topic(store: Store, channel: Name, id: Name) -> Response:
    """List the records of the topic that a message opens or is in."""
    return _records(store.topic(channel, id))


@router.post("/split", response_model=replies.Records, tags=["Records"])
def split(store: Store, chat: bodies.ChatToSplit) -> Response:
    """Split up to 10,000 messages as `unbraid split` would, and store nothing."""
    channels = as_log(bodies.split_messages(chat)).channels
    settings = replace(store.settings, lookahead=None)
    return _records(records_of([link_channel(channel, settings) for channel in channels]))


@router.get("/questions", response_model=replies.QuestionPage, tags=["Questions"])
def list_questions(
    store: Store,
    unanswered: Annotated[bool, Query(description="Keep only the open ones.")] = False,
    status: Status | None = None,
    channel: str = "",
    since: Annotated[
        str, Query(description="A date, or a time back from the latest message, such as 7d.")
    ] = "",
    order: Order = "oldest",
    after: str = "",
    limit: Limit = 100,
) -> Response:
    """List requests for help. Dismissed ones are left out, unless `status` asks for them."""
    statuses = [status] if status else [each for each in get_args(Status) if each != "dismissed"]
    if unanswered:
        statuses = [each for each in statuses if each == "open"]
    start = None
    if since:
        seconds, from_end = parse_bound(since, "since")
        start = store.latest() - seconds if from_end else seconds
    search = Search(statuses, channel or None, start, order, after or None, limit)
    return SafeJson(store.questions(search))


@router.put(
    f"{_CHANNEL}/questions/{{id:escaped}}/status",
    response_model=replies.Question,
    tags=["Questions"],
)
def set_status(store: Store, channel: Name, id: Name, change: bodies.StatusChange) -> Response:
    """Mark a request as `handled`, or as `dismissed` if it is none. `open` takes the mark back."""
    return SafeJson(store.set_status(channel, id, change.status))


@router.get("/corrections", response_class=Response, tags=["Questions"])
def download_corrections(store: Store) -> Response:
    """Download the marks as JSONL, for `--corrections`, `eval` and `train`."""
    return Response(
        b"".join(jsonl.encode(row) + b"\n" for row in store.corrections()),
        media_type="application/jsonl",
        headers={"Content-Disposition": 'attachment; filename="corrections.jsonl"'},
    )


def _records(records: Iterable[Record], **more: Any) -> Response:
    # The writer of JSONL is several times faster than making a dict of each record.
    rest = b"".join(b',"%b":%b' % (key.encode(), jsonl.encode(each)) for key, each in more.items())
    body = b'{"records":[%b]%b}' % (b",".join(map(jsonl.line, records)), rest)
    return Response(body, media_type="application/json")
