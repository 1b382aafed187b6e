"""Walking a JSON file of any size, holding one record at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from unbraid.core.errors import InputError
from unbraid.readers.files.limits import DEEPEST_NESTING, LONGEST_RECORD, too_deep, too_long

# Fractions stay strings, so that no id or stamp passes through a float.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,\s*")
_NEXT_OBJECT = re.compile(r'\s*,\s*(\{\s*"\w+")')
_RAW_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])
_NOT_OPENING = bytes(set(range(256)) - set(b"[{"))
# An escaped backslash is matched too, so that the "x" after it is left alone.
_HEX_ESCAPE = re.compile(r"\\\\|\\x([0-9A-Fa-f]{2})")
_BARE_DOCUMENT_ID = re.compile(r'(?m)^([ \t]*"document_id": )[^"\n]*?(?=,?\n)')
_MARGIN = 16
"""A value or an error this near the end of what has been read may come of its being cut there."""


def parse_at(text: str, start: int = 0) -> tuple[Any, int]:
    """Return the value at `start` and its end. Raises ValueError, or RecursionError if too deep."""
    value, end = _DECODER.raw_decode(text, start)
    if end - start > 2 * DEEPEST_NESTING and (
        text.count("[", start, end) + text.count("{", start, end) > DEEPEST_NESTING
    ):
        level = [value]
        for _ in range(DEEPEST_NESTING):
            inside = (each.values() if type(each) is dict else each for each in level)
            level = [item for items in inside for item in _containers(items)]
            if not level:
                break
        else:
            raise RecursionError
    return value, end


def parse_lines(lines: Sequence[str]) -> list[Any] | None:
    """Parse many lines in one call, which is faster. None if any needs a closer look."""
    text = f"[{','.join(lines)}]"
    long = (line for line in lines if len(line) > 2 * DEEPEST_NESTING)
    if any(line.count("[") + line.count("{") > DEEPEST_NESTING for line in long):
        return None
    try:
        values, end = _DECODER.raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return values if end == len(text) and len(values) == len(lines) else None


def _containers(items: Any) -> list[Any]:
    return [] if isinstance(items, str | int) else [i for i in items if isinstance(i, dict | list)]


class Cursor:
    """A place in a JSON text. The caller reads, enters or skips each value in turn."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = pieces, name
        self._text, self._at, self._ended = "", 0, False
        self._line, self._counted = 1, 0
        self._narrow: msgspec.json.Decoder[Any] | None = None

    @property
    def line(self) -> int:
        """The number of the present line, from 1."""
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """Return the next character that is not white space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]
            self._read_more()

    def value(self) -> Any:
        """Read the next value whole."""
        self.peek()
        while True:
            try:
                value, end = parse_at(self._text, self._at)
                if end - self._at > LONGEST_RECORD:
                    raise too_long(f"{self._name}:{self.line}")
                if self._ended or end + _MARGIN < len(self._text):
                    self._at = end
                    return value
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos + _MARGIN > len(self._text)
                if (self._ended or not cut) and self._mend():
                    continue
                if self._ended or not cut:
                    self._at = error.pos
                    raise self._invalid(error.msg.removesuffix(" at").lower()) from None
            except ValueError:
                raise self._invalid("a number has too many digits") from None
            except RecursionError:
                raise too_deep(f"{self._name}:{self.line}") from None
            if len(self._text) - self._at > LONGEST_RECORD + _MARGIN:
                raise too_long(f"{self._name}:{self.line}")
            self._read_more()

    def items(self) -> Iterator[None]:
        """Enter an array, stopping before each item."""
        return self._members("[", "]")

    def values(self) -> Iterator[Any]:
        """Enter an array and read its items."""
        for _ in self.items():
            yield self.value()
            yield from self._narrowed_at_hand()
            yield from self._values_at_hand()
        self._narrow = None

    def narrow(self, fields: type) -> None:
        """Let the rest of the present array's objects lack what a `TypedDict` does not name."""
        self._narrow = msgspec.json.Decoder(fields, float_hook=str)

    def _narrowed_at_hand(self) -> list[Any]:
        """Read most of the objects in hand at once. If any needs a closer look, read none."""
        if not self._narrow or not (opening := _NEXT_OBJECT.match(self._text, self._at)):
            return []
        # The last object is taken to start as the next one does. A wrong guess is invalid JSON.
        end = self._text.rfind(opening[0], self._at, self._at + LONGEST_RECORD)
        try:
            items = list(map(bytes, _RAW_ITEMS.decode(f"[{self._text[opening.start(1) : end]}]")))
            values = list(map(self._narrow.decode, items))
        except (ValueError, RecursionError, msgspec.DecodeError):
            return []
        long = (item for item in items if len(item) > 2 * DEEPEST_NESTING)
        if not values or any(len(i.translate(None, _NOT_OPENING)) > DEEPEST_NESTING for i in long):
            return []
        self._at = end
        # The next object is cut off, and its error would count every line in hand again.
        self._drop_read_text()
        return values

    def _values_at_hand(self) -> Iterator[Any]:
        """Read on through the items that are wholly in hand, with far fewer calls for each."""
        text = self._text
        while comma := _COMMA.match(text, self._at):
            try:
                value, end = parse_at(text, comma.end())
            except (ValueError, RecursionError):
                return
            if end + _MARGIN >= len(text) or end - self._at > LONGEST_RECORD:
                return
            self._at = end
            yield value

    def keys(self) -> Iterator[str]:
        """Enter an object, stopping before each value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._invalid("expecting a name in double quotes")
            key = self.value()
            self._take(":")
            yield key

    def skip(self, depth: int = 3) -> None:
        """Pass over a value that may be too large to hold, such as embedded pictures."""
        if depth and self.peek() in ("[", "{"):
            for _ in self.items() if self.peek() == "[" else self.keys():
                self.skip(depth - 1)
        else:
            self.value()

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._at += 1

    def _mend(self) -> bool:
        """Correct what Telegram Desktop writes that JSON lacks, and say whether there was any."""
        rest = self._text[self._at :]
        mended = _HEX_ESCAPE.sub(lambda found: rf"\u00{found[1]}" if found[1] else found[0], rest)
        mended = _BARE_DOCUMENT_ID.sub(r"\1null", mended)
        self._text = self._text[: self._at] + mended
        return mended != rest

    def _take(self, expected: str) -> None:
        if self.peek() != expected:
            raise self._invalid(f"expecting '{expected}'")
        self._at += 1

    def _read_more(self) -> None:
        """At least double what is held, so that a long value is not parsed over and over."""
        self._drop_read_text()
        pieces = [self._text]
        wanted = len(pieces[0]) + 1
        while wanted > 0 and not self._ended:
            piece = next(self._pieces, None)
            self._ended = piece is None
            pieces.append(piece or "")
            wanted -= len(pieces[-1])
        self._text = "".join(pieces)

    def _drop_read_text(self) -> None:
        self._line, self._text, self._at, self._counted = self.line, self._text[self._at :], 0, 0

    def _invalid(self, why: str) -> InputError:
        return InputError(
            f"{self._name}:{self.line}: the JSON is incomplete or invalid at this line ({why}). "
            "If the export or its download was cut short, make it again."
        )
