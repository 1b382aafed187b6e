"""KakaoTalk's chat export from macOS, a table that does not mark its notices."""

from collections.abc import Sequence

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.formats import delimited
from unbraid.readers.formats.table_base import TableFormat


def matches(header: Sequence[str]) -> bool:
    """Say whether these are the export's column names. Any other table may have them too."""
    return tuple(header) == ("Date", "User", "Message")


def read(context: ReadContext, header: delimited.Header) -> None:
    """Read the table, and tell the notices by their wording."""
    # Every table is shown to this module, so the parser is imported only for one that matches.
    from unbraid.readers.formats.kakaotalk import NOTICE

    def marked(m: Message) -> Message:
        return m._replace(kind="system") if not m.speaker or NOTICE.fullmatch(m.text) else m

    delimited.read(context, header)
    if context.stem.startswith("KakaoTalk") or context.options.format == "kakaotalk":
        for fragment in context.fragments:
            fragment.format = "kakaotalk"
            fragment.revise(marked)


FORMAT = TableFormat("kakaotalk", matches=matches, read=read)
