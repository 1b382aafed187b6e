"""Limits far above real use, past which input is refused at once."""

from unbraid.core.errors import InputError

LONGEST_RECORD = 16_000_000
"""Characters in one line, one message or one JSON record."""

DEEPEST_NESTING = 200
"""Levels of arrays and objects in one JSON record, or of elements in HTML."""

MOST_ELEMENTS = 50_000
"""Elements in one message of a web page."""

MOST_ATTRIBUTES = 1000
"""Attributes in one HTML tag. The parser's time grows with their square."""

GREATEST_EXPANSION = 300
"""How many times its own size an archive may grow to, once past `FREE_EXPANSION`."""

FREE_EXPANSION = 64_000_000
"""Bytes that any archive may grow to."""

DEEPEST_ZIP = 3
"""Levels of zips inside one another, the outermost included."""


class LimitError(InputError):
    """Input is refused as a whole. Unlike other faults, this stops the reading of a folder."""


class CrowdedTagError(Exception):
    """A tag has more than `MOST_ATTRIBUTES`. Whoever catches this knows where the tag is."""


def too_long(where: str) -> LimitError:
    """Return the error for a record over `LONGEST_RECORD`."""
    return LimitError(
        f"{where}: a line or message is longer than the limit of {LONGEST_RECORD:,} characters. "
        "Check that the file is a chat log, or shorten that message."
    )


def too_many_elements(where: str) -> LimitError:
    """Return the error for a message over `MOST_ELEMENTS`."""
    return LimitError(
        f"{where}: a message has more than the limit of {MOST_ELEMENTS:,} HTML elements. "
        "Check that the file is a chat export, or shorten that message."
    )


def too_many_attributes(where: str) -> LimitError:
    """Return the error for a tag over `MOST_ATTRIBUTES`."""
    return LimitError(
        f"{where}: an HTML tag has more than the limit of {MOST_ATTRIBUTES:,} attributes. "
        "Check that the file is a chat export."
    )


def too_deep(where: str, what: str = "JSON") -> LimitError:
    """Return the error for a record over `DEEPEST_NESTING`."""
    return LimitError(
        f"{where}: {what} is nested deeper than the limit of {DEEPEST_NESTING} levels. "
        "Check that the file is a chat export."
    )


def no_temporary_room(error: OSError) -> LimitError:
    """Return the error for a temporary file that cannot be written."""
    import tempfile

    return LimitError(
        f"{tempfile.tempdir or 'TMPDIR'}: a long log needs a temporary file in this folder, and "
        f"writing it failed: {error.strerror}. Make room there, or set TMPDIR to another folder."
    )


def expansion_allowed(packed: int) -> int:
    """Return the most bytes that an archive of this size may grow to."""
    return max(FREE_EXPANSION, packed * GREATEST_EXPANSION)


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    """Refuse an archive that grows more than chat does."""
    if unpacked > expansion_allowed(packed):
        raise LimitError(
            f"{name}: expands to more than the limit of {GREATEST_EXPANSION} times its size. "
            "If you trust it, unpack it, or save its table as CSV, and give that."
        )
