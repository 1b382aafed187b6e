"""Judging whether a format has explained a file, so that no misreading passes silently.

Detection sees only the start of a file. These checks see what came of reading all of it.
"""

import re
from itertools import islice

from unbraid.core.errors import InputError
from unbraid.core.messages import SPOKEN
from unbraid.readers.context import EmptyError, NotChatError, ReadContext
from unbraid.readers.formats.registry import LINE_FORMATS, format_names

_FEW_SKIPPED = 2
_FEW_ABSORBED = 4
_FEW_MESSAGES = 2
_LONG_TEXT = 25
"""So many lines under one or two stamps are more likely a document that quotes a chat."""
_JUDGED_LINES = 200
_EVENT = re.compile(
    r"\b(?:join(?:ed|s)|left|parts|quits?|added|known as|end-to-end|deleted|created (?:the )?group"
    r"|log (?:opened|closed)|logging at|day changed)\b|[(\[]\S+@\S+[)\]]",
    re.I,
)
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b")


def check_explained(context: ReadContext) -> None:
    """Refuse a file that gave no message, or whose lines mostly went unexplained.

    If the user named the format, the unexplained lines draw only their warnings.
    """
    problems = context.problems
    if any(fragment.left_unread for fragment in context.fragments):
        return
    read = sum(len(fragment.store) for fragment in context.fragments)
    if not read and problems.skipped:
        raise InputError(
            f"{context.name}: has no messages. {problems.first_skip} {_advice(context)}"
        )
    if not read:
        raise EmptyError(f"{context.name}: has no messages. Check that the export is whole.")
    if context.options.format:
        return
    unit = f"{problems.unit or 'line'}s"
    if problems.skipped > max(read, _FEW_SKIPPED):
        why = f"{problems.skipped:,} of its {problems.skipped + read:,} {unit} would be skipped"
        why += f", starting at {problems.first_skip.rpartition('. It is skipped')[0]}"
    elif problems.absorbed > max(read, _FEW_ABSORBED):
        why = f"{problems.absorbed:,} lines that look like messages become the text of others"
    elif (
        read <= _FEW_MESSAGES
        and (lines := _lines_of_text(context)) > _LONG_TEXT
        and not _has_heading(context)
    ):
        why = f"only {read} of its {lines:,} lines start a message"
    elif level := _log_level_as_speaker(context):
        why = f"its speakers are {level} and the like, as in the log of a program"
    else:
        return
    raise InputError(
        f"{context.name}: is mostly not understood. Read as {format_of(context)}, {why}. "
        f"{_advice(context)}"
    )


def is_chat(context: ReadContext) -> bool:
    """Say whether anybody speaks in the file, or its system lines are those of a chat.

    In a text log, any stamped line can pass for a system line, so their wording has to tell.
    """
    fragments = context.fragments
    if any(each.left_unread or not each.read_by_line for each in fragments):
        return True
    if any(message.kind in SPOKEN for each in fragments for message in each.store):
        return True
    events = [bool(_EVENT.search(m.text)) for m in islice(fragments[0].store, _JUDGED_LINES)]
    return 2 * sum(events) >= len(events)


def format_of(context: ReadContext) -> str:
    """Return the name of the format that the file was read in."""
    return context.fragments[0].format


def no_speech(context: ReadContext) -> InputError:
    """Return the error for a file in which nobody speaks."""
    return NotChatError(
        f"{context.name}: has no messages that anybody wrote. Read as {format_of(context)}, it "
        f"holds only system lines. Check that the export is whole. {_advice(context)}"
    )


def not_recognised(context: ReadContext) -> InputError:
    """Return the error for a text that fits no format."""
    return NotChatError(
        f"{context.name}: is not recognised as a chat log. Give an export as it was downloaded, or "
        f"a table with the columns speaker and text. {_advice(context)}"
    )


def _log_level_as_speaker(context: ReadContext) -> str | None:
    """Return a level such as INFO, if most of the first speakers of a text log hold one."""
    first = context.fragments[0]
    messages = islice(first.store, _JUDGED_LINES if first.read_by_line else 0)
    found = [_LOG_LEVEL.search(message.speaker) for message in messages if message.speaker]
    levels = [each[0] for each in found if each]
    return levels[0] if 2 * len(levels) > len(found) else None


def _first_lines(context: ReadContext) -> list[str]:
    return [line for line in context.head.split("\n") if line.strip()][:_JUDGED_LINES]


def _has_heading(context: ReadContext) -> bool:
    """Say whether the format claims every line, as it does below its app's own heading."""
    lines = _first_lines(context)
    formats = LINE_FORMATS.load(format_of(context))
    return any(each.count_matches(lines) == len(lines) for each in formats)


def _lines_of_text(context: ReadContext) -> int:
    """Count the filled lines in the messages of a text log."""
    return sum(
        bool(line.strip())
        for fragment in context.fragments
        if fragment.read_by_line
        for message in fragment.store
        for line in message.text.split("\n")
    )


def _advice(context: ReadContext) -> str:
    closest = [fragment.format for fragment in context.fragments[:1]]
    if all(fragment.read_by_line for fragment in context.fragments) and not context.problems.unit:
        lines = _first_lines(context)
        counts = [(each.count_matches(lines), each.name) for each in LINE_FORMATS.load()]
        closest += [name for count, name in sorted(counts, reverse=True) if count]
    if not closest:
        return f"Or name the format with --from: {', '.join(format_names())}."
    names = list(dict.fromkeys(closest))[:3]
    return (
        f"The closest {'formats are' if len(names) > 1 else 'format is'} {', '.join(names)}; "
        "name the right one with --from."
    )
