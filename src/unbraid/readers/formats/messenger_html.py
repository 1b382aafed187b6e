"""Facebook Messenger and Instagram, as Meta's downloads have them in HTML, their default."""

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.html_page import Part
from unbraid.readers.files.html_text import Element, classes_of, visible_text
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.html_base import has_sign, read_parts
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.formats.messenger import add_chat, by_wording
from unbraid.readers.formats.written_times import WrittenTimes

# Meta's class names are generated. In each pair, the second is that of older downloads.
_ENTRIES = ("_a6-g", "_2lej")
_SENDERS = ("_a6-h", "_2lek")
_CONTENTS = ("_a6-p", "_2let")
_STAMPS = ("_a6-o", "_2lem", "_a72d")
_REACTIONS = frozenset({"_a6-q", "_tqp"})
_TITLES = ("_a70e", "_3b0d")
_MEDIA = {"img": "photo", "video": "video", "audio": "audio"}


def matches(context: ReadContext) -> bool:
    """Say whether this is a chat's page. Meta's other pages differ only in their names."""
    is_asked = context.options.format == "messenger"
    has_classes = has_sign(context, *_ENTRIES, "uiBoxWhite")
    return has_classes and (is_asked or "message" in context.stem.lower())


def read(context: ReadContext) -> None:
    """Read one part of a chat."""
    times, titles = WrittenTimes(context), list[str]()

    def read_part(part: Part) -> Message | None:
        if part.kind in _TITLES:
            titles.append(visible_text(part.element))
        # The boxes that list the participants and the group's link have no time.
        if not (stamp := part.text(*_STAMPS)):
            return None
        speaker = part.text(*_SENDERS)
        kind, text = by_wording(speaker, _words(part.first(*_CONTENTS)))
        return Message(speaker, text, time=times.read(stamp, part.line), kind=kind)

    messages = list(read_parts(context, {*_ENTRIES, *_TITLES}, read_part))
    add_chat(context, messages, titles[0] if titles else "", "", [])


def _words(content: Element | None) -> str:
    if content is None:
        return ""
    text = visible_text(
        content,
        lambda inner: None if _REACTIONS.isdisjoint(classes_of(inner)) else "",
        keeps_breaks=True,
    )
    return text or placeholder(*(_MEDIA[str(each.tag)] for each in content.iter(*_MEDIA)))


FORMAT = FileFormat("messenger", matches=matches, read=read)
