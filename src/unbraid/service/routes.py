"""The routes under /v1. Their docstrings appear in the OpenAPI docs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from starlette.convertors import StringConvertor, register_url_convertor

from unbraid.archive import request_list
from unbraid.archive.request_list import LISTED, Order
from unbraid.archive.store import Archive
from unbraid.core.links import records_of
from unbraid.core.records import Record
from unbraid.insights.period import parse_bound
from unbraid.linking.whole_channel import link_channel
from unbraid.readers import as_log
from unbraid.requests.question import Status
from unbraid.service import bodies, replies
from unbraid.service.replies import SafeJson, described, giving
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

router = APIRouter(prefix="/v1", responses=giving(replies.Problem, "4XX"))


async def _archive(request: Request) -> Archive:
    return request.app.state.archive


OpenArchive = Annotated[Archive, Depends(_archive)]
Name = Annotated[str, Path(max_length=bodies.LONGEST_NAME)]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]


@router.post(f"{_CHANNEL}/messages", responses=giving(replies.Records), tags=["Messages"])
def add_messages(archive: OpenArchive, channel: Name, batch: bodies.Batch) -> Response:
    """Link and store up to 1,000 messages, all or none, and return a record for each.

    A message whose id is stored already changes nothing, and gets its stored record.
    """
    return _records(archive.add(channel, bodies.batch_messages(batch, channel)))


@router.patch(f"{_CHANNEL}/messages/{{id:escaped}}", responses=giving(Record), tags=["Messages"])
def edit_message(archive: OpenArchive, channel: Name, id: Name, edit: bodies.Edit) -> Response:
    """Change a message's text. Its link stays."""
    return SafeJson(archive.edit(channel, id, edit.text))


@router.delete(f"{_CHANNEL}/messages/{{id:escaped}}", responses=giving(Record), tags=["Messages"])
def delete_message(archive: OpenArchive, channel: Name, id: Name) -> Response:
    """Erase a message's text for good. Its id, speaker, time and link stay."""
    return SafeJson(archive.delete(channel, id))


@router.get("/channels", responses=giving(replies.Channels), tags=["Records"])
def list_channels(archive: OpenArchive) -> Response:
    """List the channels that have messages."""
    return SafeJson(replies.Channels(list(archive.channels())))


@router.get("/latest", responses=giving(replies.Records), tags=["Records"])
def list_latest(archive: OpenArchive) -> Response:
    """List each channel's last record, from which a bot can go on."""
    return _records(archive.latest_records())


@router.get("/messages/{id:escaped}", responses=giving(replies.Records), tags=["Records"])
def find_message(archive: OpenArchive, id: Name) -> Response:
    """List the records that have this id, in whichever channel."""
    return _records(archive.records_with_id(id))


@router.get(f"{_CHANNEL}/records", responses=giving(replies.RecordPage), tags=["Records"])
def list_records(
    archive: OpenArchive, channel: Name, after: str = "", limit: Limit = LARGEST_PAGE
) -> Response:
    """List a channel's records in order, from the one after the id `after`."""
    records = archive.records(channel, after or None, limit + 1)
    following = records[limit - 1].id if len(records) > limit else None
    return SafeJson(replies.RecordPage(records[:limit], following))


@router.get(
    f"{_CHANNEL}/topics/{{id:escaped}}", responses=giving(replies.Records), tags=["Records"]
)
def get_topic(archive: OpenArchive, channel: Name, id: Name) -> Response:
    """List the records of the topic that a message opens or is in."""
    return _records(archive.topic(channel, id))


@router.post("/split", responses=giving(replies.Records), tags=["Records"])
def split(archive: OpenArchive, chat: bodies.ChatToSplit) -> Response:
    """Split up to 10,000 messages as `unbraid split` would, and store nothing."""
    channels = as_log(bodies.split_messages(chat)).channels
    settings = replace(archive.settings, lookahead=None)
    return _records(records_of([link_channel(channel, settings) for channel in channels]))


@router.get("/questions", responses=giving(replies.QuestionPage), tags=["Questions"])
def list_questions(
    archive: OpenArchive,
    unanswered: Annotated[bool, Query(description="Keep only the open ones.")] = False,
    status: Status | None = None,
    channel: str = "",
    since: Annotated[
        str, Query(description="A date, or a time back from the `clock`, such as 7d.")
    ] = "",
    order: Order = "oldest",
    after: str = "",
    limit: Limit = 100,
) -> Response:
    """List requests for help. Dismissed ones are left out, unless `status` asks for them."""
    statuses = [status] if status else list(LISTED)
    if unanswered:
        statuses = [each for each in statuses if each == "open"]
    start = parse_bound(since, "since") if since else None
    query = request_list.Query(statuses, channel or None, start, order, after or None, limit)
    return SafeJson(replies.described_page(archive.questions(query)))


@router.put(
    f"{_CHANNEL}/questions/{{id:escaped}}/status",
    responses=giving(replies.Question),
    tags=["Questions"],
)
def set_status(
    archive: OpenArchive, channel: Name, id: Name, change: bodies.StatusChange
) -> Response:
    """Mark a request: `handled`, `dismissed` if it is none, or `reopened` if it still waits.

    `open` takes the mark back.
    """
    return SafeJson(described(archive.mark(channel, id, change.status, change.if_status)))


@router.get("/corrections", response_class=Response, tags=["Questions"])
def download_corrections(archive: OpenArchive) -> Response:
    """Download people's marks and corrections as JSONL, for `--corrections`, `eval` and `train`."""
    return Response(
        b"".join(jsonl.encode(row) + b"\n" for row in archive.corrections()),
        media_type="application/jsonl",
        headers={"Content-Disposition": 'attachment; filename="corrections.jsonl"'},
    )


def _records(records: Iterable[Record]) -> Response:
    return SafeJson(replies.Records(list(records)))
