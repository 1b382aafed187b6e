"""The kind of format that is a list of JSON records, and helpers for reading such records."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeVar

from unbraid.core.errors import InputError
from unbraid.core.messages import DELETED as DELETED
from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.files.json_text import Cursor
from unbraid.readers.files.limits import CrowdedTagError, too_deep, too_many_attributes
from unbraid.readers.problems import Problems
from unbraid.readers.tables.values import as_id

T = TypeVar("T")
_HANDLE = re.compile(r"(?<![\w@<])@(\w(?:[\w.-]{0,40}\w)?)")
_INVISIBLE = " \t\n\xa0\u200b\u200e\u2800\u3164"

"""The text of the system line that stands for a deleted message."""

RECORD_ERRORS = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError)
"""The errors that parsing a record of the wrong shape can raise."""


class Document(NamedTuple):
    """One chat in a JSON file.

    Attributes:
        header: The fields of the object that holds the records. Fields that come after the
            records in the file are added once `records` has been read to its end.
    """

    header: dict[str, Any]
    records: Iterable[Any]


@dataclass(frozen=True)
class JsonFormat:
    """An export whose messages are JSON objects. Give either `parse` or `read`.

    Attributes:
        name: The name that `--from` takes and the summary line shows.
        matches: Given the header and one of the first records, says whether they are this export's.
        parse: Makes the message of one record, or returns None for a record that is not one. The
            message needs an id. Raising one of `RECORD_ERRORS` skips the record with a warning.
        channel_field: With `parse`, the field of each record, or else of the header, that names
            the channel. Without it, the channel is named after the file.
        read: Reads a whole document, for an export that needs state or other files.
        fields: A `TypedDict` of all that is read of a record. Other fields may then be left out,
            which makes parsing faster.
    """

    name: str
    _: KW_ONLY
    matches: Callable[[dict[str, Any], dict[str, Any]], bool]
    parse: Callable[[dict[str, Any]], Message | None] | None = None
    channel_field: str = ""
    read: Callable[[ReadContext, Document], None] | None = None
    fields: type | None = None

    def __post_init__(self) -> None:
        if (self.parse is None) == (self.read is None):
            raise TypeError(f"The format {self.name} needs either parse or read, and not both.")

    def read_document(self, context: ReadContext, document: Document) -> None:
        """Add the messages of one document to `context`."""
        if self.read:
            self.read(context, document)
            return
        for channel, fragment in by_channel(
            context, self.name, document.records, self._parse
        ).items():
            if name := channel or field_of(document.header, self.channel_field):
                fragment.name, fragment.key = name, (self.name, name)

    def _parse(self, record: dict[str, Any]) -> tuple[str, Message | None]:
        assert self.parse
        return field_of(record, self.channel_field), self.parse(record)


def by_channel(
    context: ReadContext,
    format: str,
    records: Iterable[Any],
    read: Callable[[Any], tuple[str, Message | None]],
) -> dict[str, ChannelFragment]:
    """Add each record's message to the fragment of its channel, and return those by channel.

    Args:
        read: Gives the export's id for a record's channel, and its message or None. Fragments with
            one id are joined across files. An empty id stands for this file's own channel.
    """
    fragments: dict[str, ChannelFragment] = {}
    for channel, message in parse_each(records, read, context.problems):
        if message:
            if channel not in fragments:
                key = (format, channel) if channel else None
                fragments[channel] = context.fragment(format, key=key)
            fragments[channel].add(message)
    if len(fragments) > 1:
        for channel, fragment in fragments.items():
            fragment.name = channel or fragment.name
    return fragments


def with_replies(records: Iterable[Any], key: str) -> Iterator[Any]:
    """Yield each record, and then the replies that it holds under `key`."""
    for record in records:
        yield record
        if isinstance(record, dict) and (replies := record.get(key)):
            yield from replies if isinstance(replies, list) else [replies]


class TimeIds:
    """Ids for an export that has none, made of times so that a later export gives the same."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def next(self, time: str | None) -> str:
        """Return an id such as `20240301T090000.417`. Later uses of one time get `-2` and so on."""
        id_ = (time or "undated").replace("-", "").replace(":", "").removesuffix("Z")
        self._uses[id_] += 1
        return id_ if self._uses[id_] == 1 else f"{id_}-{self._uses[id_]}"


def side_file(context: ReadContext, relative: str, *, lists: Container[str] = ()) -> Any:
    """Return the JSON in another file of the export, or None if that is absent or damaged.

    Args:
        lists: For a file that may be large, the names of the only lists to take from its object.
    """
    if not (other := context.beside(relative)):
        return None
    key = ("side file", other.source.path)
    if key not in context.options.shared:
        context.options.shared[key] = None
        try:
            cursor = Cursor(other.text(), other.name)
            context.options.shared[key] = _lists_in(cursor, lists) if lists else cursor.value()
        except InputError as error:
            context.problems.texts.append(f"{error} The names in that file are not used.")
    return context.options.shared[key]


def _lists_in(cursor: Cursor, names: Container[str]) -> dict[str, list[Any]]:
    found = {}
    for key in cursor.keys():  # noqa: SIM118
        if key in names:
            found[key] = list(cursor.values())
        else:
            cursor.skip()
    return found


def parse_each(records: Iterable[Any], read: Callable[[Any], T], problems: Problems) -> Iterator[T]:
    """Yield what `read` makes of each record. One that it cannot read is skipped with a warning."""
    problems.unit = "record"
    for number, record in enumerate(records, 1):
        try:
            made = read(record)
        except RECORD_ERRORS as error:
            problems.skip(number, describe_error(record, error))
        except RecursionError:
            raise too_deep(problems.place(number), "HTML or JSON inside a field") from None
        except CrowdedTagError:
            raise too_many_attributes(problems.place(number)) from None
        else:
            yield made


def describe_error(record: Any, error: Exception) -> str:
    """Say why a record could not be read, and which one it is."""
    if not isinstance(record, dict):
        return "this is not a JSON object"
    ids = [record[key] for key in ("id", "_id", "ts", "event_id", "message_id") if key in record]
    which = f"the message {str(ids[0])[:60]}" if ids else "this message"
    if isinstance(error, KeyError):
        return f"{which} has no {error}"
    return f"{which} has a field of the wrong form ({str(error)[:80]})"


def needed_id(value: Any) -> str:
    """Return an id as a string. Raises ValueError if it is empty, which skips the record."""
    if (id_ := as_id(value)) is None:
        raise ValueError("its id is empty")
    return id_


def field_of(header: Any, *path: str) -> str:
    """Return a name or an id from a header, or nothing if it is absent or of another shape."""
    for key in path:
        header = header.get(key) if isinstance(header, dict) else None
    return str(header).strip() if isinstance(header, str | int) else ""


def by_handle(text: str, names: Mapping[str, str]) -> list[str]:
    """Return the names of those whose handle someone typed. `names` is by lower-case handle."""
    handles = _HANDLE.findall(text) if "@" in text else ()
    return [names[key] for handle in handles if (key := handle.lower()) in names]


def by_name(text: str, names: Collection[str]) -> tuple[str, ...]:
    """Return the names that follow an `@` in a text, taking the longest where several fit."""
    present = [name for name in names if name and f"@{name}" in text] if "@" in text else ()
    if not present:
        return ()
    choices = "|".join(map(re.escape, sorted(present, key=len, reverse=True)))
    return tuple(dict.fromkeys(re.findall(rf"(?<!\w)@({choices})(?![a-z0-9])", text)))


def strings_under(value: Any, keys: Container[str]) -> Iterator[str]:
    """Yield, in order, the strings that stand under any of `keys` at any depth of a value."""
    if isinstance(value, list):
        for item in value:
            yield from strings_under(item, keys)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in keys and isinstance(item, str):
                yield item
            else:
                yield from strings_under(item, keys)


def as_lines(*texts: str) -> str:
    """Join texts by line breaks, leaving out those in which nothing can be seen."""
    return "\n".join(text for text in texts if text.strip(_INVISIBLE))


def placeholder(*names: Any) -> str:
    """Return the text for a message that is only media, as in `[photo.png]`."""
    return " ".join(f"[{name}]" for name in names if name and isinstance(name, str))
