"""Finding a table's columns by their usual names."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from unbraid.core.errors import InputError
from unbraid.readers.context import NotChatError

_NAMES = {
    "text": "text message content body msg messagetext messagebody messagecontent msgtext "
    "textcontent chatmessage utterance comment commenttext chattext line post nachricht mensaje "
    "mensagem messaggio texte texto bericht сообщение "
    "内容 內容 消息 訊息 メッセージ 本文 내용 메시지",
    "speaker": "speaker author sender authorname sendername displayname username user from "
    "fromuser fromname nick nickname speakername userdisplayname screenname name who participant "
    "person handle login postedby sentby createdby poster member commenter autor absender auteur "
    "usuario benutzer автор role speakerid authorid senderid userid fromid 发送者 發送者 "
    "发送人 昵称 送信者 名前 보낸사람 이름",
    "id": "messageid msgid id mid eventid postid commentid utteranceid uuid",
    "time": "time timestamp datetime createdat sentat ts sent created postedat createdutc "
    "timestampms timestamputc timeutc datetimeutc sentdate senttime createdtime createdon "
    "creationtime createdate createat messagetime publishedat epoch unixtime when date dateutc "
    "zeit uhrzeit zeitstempel datum heure hora fecha 时间 時間 時刻 日時 시간 일시 日期 日付 날짜",
    "channel": "channel channelname room roomname chatname channelid roomid chatid",
    "reply_to": "replyto replytoid inreplyto inreplytoid replytomessageid replytomsgid "
    "repliedto replytomessage messagereference referencemessageid referencedmessageid parentid "
    "parentmessageid parent",
    "export_thread": "exportthread threadts threadid threadroot threadrootid rootid",
    "kind": "kind type messagetype",
    "speaker_id": "speakerid authorid senderid userid fromid",
    "bot": "bot isbot",
    "mentions": "mentions",
    "url": "url permalink",
    "channel_category": "channelcategory",
    "gold_parent": "goldparent goldparents",
    "gold_thread": "goldthread",
    "gold_topic": "goldtopic",
    "gold_request": "goldrequest",
    "gold_answers": "goldanswers",
    "gold_solves": "goldsolves",
    "context": "context",
    "deleted": "deleted isdeleted deletedat",
    "date": "date day datum fecha 日期 日付 날짜",
    "media": "attachments attachment media file files image photo photos videos sticker",
}
FIELDS = tuple(_NAMES)
_USUAL = {field: names.split() for field, names in _NAMES.items()}
_NAMEABLE = FIELDS[:-2]
_LISTED = 30


@lru_cache(maxsize=1024)
def plain(name: Any) -> str:
    """Drop a column name's case, spaces, punctuation, and any unit in brackets."""
    return re.sub(r"(?<=.)[(\[][^()\[\]]{0,20}[)\]]|[\W_]", "", str(name)[:200]).casefold()


def check_names(chosen: Mapping[str, str]) -> None:
    """Refuse a `columns` argument that names something a message lacks."""
    for field in chosen:
        if field not in _NAMEABLE:
            raise InputError(
                f"columns: a message has no field {field!r}. Map any of these to a column's "
                f"name: {', '.join(_NAMEABLE)}."
            )


def find_columns(header: Sequence[Any], chosen: Mapping[str, str]) -> dict[str, int]:
    """Return the position of each field that the header has, by the user's name or a usual one."""
    by_plain = {plain(name): at for at, name in reversed(list(enumerate(header)))}
    exact = {name: at for at, name in enumerate(header)}
    found: dict[str, int] = {}
    for field, name in chosen.items():
        if (at := exact.get(name, by_plain.get(plain(name)))) is not None:
            found[field] = at
    taken = set(found.values())
    for field, names in _USUAL.items():
        if field not in chosen:
            usual = (exact.get(name, by_plain.get(name)) for name in names)
            if (at := next((at for at in usual if at not in (None, *taken)), None)) is not None:
                found[field] = at
    if "id" not in found and "threadts" in by_plain and "ts" in by_plain:
        found["id"] = by_plain["ts"]
    if found.get("date") == found.get("time"):
        found.pop("date", None)
    return found


def is_own_output(header: Sequence[Any]) -> bool:
    """Say whether these are the fields of unbraid's records."""
    return {"export_thread", "parent", "thread", "source"} <= set(header)


def missing_column(
    where: str, header: Sequence[Any], field: str, chosen: Mapping[str, str]
) -> InputError:
    """Return the error for a table that lacks the column for `field`."""
    listed = ", ".join(str(name)[:40] for name in header[:_LISTED]) or "none"
    option = f"--{field.removeprefix('export_').replace('_', '-')}-column"
    lacking = f"column {chosen[field]!r}" if field in chosen else f"{field} column"
    return NotChatError(
        f"{where}: no {lacking} was found. The columns are: {listed}. "
        f"Name the right one with {option} NAME, or columns={{{field!r}: NAME}} in Python."
    )
