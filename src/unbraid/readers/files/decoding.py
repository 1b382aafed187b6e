"""Turning a file's bytes into text, in an encoding that the user names or chardet guesses."""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from unbraid.core.errors import InputError
from unbraid.readers.files.limits import LimitError

HEAD = 1 << 16
"""How many bytes at the start of a file are used to detect its encoding and its format."""

_BINARY_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"%PDF-", b"SQLite format", b"\x7fELF")
# Control characters other than white space, the terminal's bell and escape, and IRC's codes.
_CONTROLS = "\x00\x05\x06\x0e\x10\x12\x13\x14\x15\x17\x18\x19\x1c"
# chardet takes a log with IRC's colour codes for a binary file, so it is shown spaces instead.
_CODES_TO_SPACES = bytes.maketrans(b"\x01\x02\x03\x04\x07\x0f\x11\x16\x1b\x1d\x1e\x1f", b" " * 12)
# In UTF-16 and UTF-32, zero bytes can follow the byte of a line feed.
_WHOLE_LINES = re.compile(rb".*\n\x00*", re.S)
_LONGEST_HELD = 1 << 20


def check_encoding(name: str | None) -> None:
    """Raise `InputError` for a name that is not a text encoding's. None asks for a guess."""
    try:
        "\n".encode("utf-8" if name is None else name)
    except (LookupError, ValueError):
        raise InputError(
            f"{name}: no such encoding. Give a name that Python knows, such as utf-8, utf-16, "
            "cp1252, cp1251 or shift_jis."
        ) from None


def guess_encoding(head: bytes, *, whole: bool) -> str:
    """Return the encoding of a file that starts with `head`.

    Args:
        whole: Whether the file ends there. If not, its last line may be cut inside a character,
            and is left out of the guess.
    """
    if not whole and (lines := _WHOLE_LINES.match(head)):
        head = lines[0]
    # chardet takes valid UTF-8 for just that, and loading it takes a tenth of a second.
    if not (wide := b"\x00" in head) and not head.startswith(codecs.BOM_UTF8):
        with suppress(UnicodeError):
            head.decode()
            return "utf-8"
    import chardet

    # In UTF-16 and UTF-32, the bytes of the codes are also parts of other characters.
    sample = head if wide else head.translate(_CODES_TO_SPACES)
    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(sample, encoding_era=era, compat_names=False)["encoding"]
    # UTF-8 includes ASCII, and is by far the likeliest encoding of the rest of the file.
    return "utf-8" if guess in (None, "ascii") or _would_garble(head) else str(guess)


def _would_garble(head: bytes) -> bool:
    """Say whether most of the text is UTF-8, which chardet rules out for one stray byte."""
    text = head.decode("utf-8", "replace")
    stray = text.count("\ufffd")
    return 0 < 2 * stray <= len(text) - len(text.encode("ascii", "ignore")) and "\x00" not in text


def guess_warning(name: str, encoding: str) -> str | None:
    """Return the warning that names a guessed encoding, or None if it is one of Unicode's."""
    if encoding.startswith("utf"):
        return None
    return (
        f"{name}: is not UTF-8, and was read as {encoding}. "
        "If the text looks wrong, name its encoding with --encoding."
    )


def refuse_bad_bytes(name: str, encoding: str, line: int) -> NoReturn:
    """Raise for a line that does not fit the guessed encoding, since the guess may be wrong."""
    raise LimitError(
        f"{name}:{line}: has bytes that are not {encoding}, as the start of the file is. If only a "
        f"few are damaged, --encoding {encoding} reads them as U+FFFD. Otherwise name the right "
        "encoding, as in --encoding cp1252."
    )


def line_end_of(head: bytes, encoding: str) -> str:
    """Return a carriage return if that alone ends the file's lines, and else a line feed."""
    if b"\r" not in head:
        return "\n"
    text = head.decode(encoding, "replace")
    # Excel on a Mac ends rows with it, but keeps line feeds inside cells.
    # A final carriage return may be the first half of a CRLF.
    ends_first_line = "\r" in text[:-1].partition("\n")[0] and "\r\n" not in text
    return "\r" if ends_first_line and text.count("\r") >= text.count("\n") else "\n"


def is_binary(head: bytes, encoding: str) -> bool:
    """Say whether the start of a file is something other than text."""
    text = head.decode(encoding, "replace")
    controls = sum(text.count(each) for each in _CONTROLS if each in text)
    if controls and "\x00" * 16 in text and text.lstrip("\x00")[:200].count("\x00") < 20:
        # A crash can leave a run of zeros in a log.
        controls -= text.count("\x00") * (not text.startswith("\x00"))
    return head.startswith(_BINARY_STARTS) or controls > 1 + len(text) / 50


class Decoder:
    """Decodes a file piece by piece, giving whole lines that end in a bare line feed.

    Args:
        name: The file's name, for errors.
        on_bad_bytes: Called with the encoding and the number, from 1, of each line in which bytes
            were replaced by U+FFFD.

    Attributes:
        lines_decoded: How many line ends have been decoded.
        unfinished_line: The text after the last line end, which has not been returned yet.
    """

    def __init__(
        self,
        name: str,
        encoding: str,
        line_end: str,
        on_bad_bytes: Callable[[str, int], None] = lambda encoding, line: None,
    ) -> None:
        self.encoding, self.line_end = encoding, line_end
        self.codec = codecs.getincrementaldecoder(encoding)()
        self.lines_decoded, self.unfinished_line = 0, ""
        self._name, self._on_bad_bytes = name, on_bad_bytes

    @property
    def inside_line(self) -> bool:
        """Whether the bytes so far stop before the end of a line."""
        return bool(self.unfinished_line or self.codec.getstate()[0])

    def decode(self, data: bytes, *, final: bool = False) -> str:
        """Return the lines that are complete. A very long line comes in pieces."""
        text = self._characters(data, final)
        self.lines_decoded += text.count(self.line_end)
        text = self.unfinished_line + text
        end = len(text) if final else text.rfind(self.line_end) + 1
        if not end and len(text) >= _LONGEST_HELD:
            end = len(text)
        text, self.unfinished_line = text[:end], text[end:]
        if "\r" in text:
            # The second pass is for CR CR LF, which Windows makes of a CRLF written in text mode.
            text = text.replace("\r\n", "\n").replace("\r\n", "\n").replace(self.line_end, "\n")
        if "\ufeff" in text:
            # Files that were joined end to end keep their byte order marks.
            text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        return text

    def _characters(self, data: bytes, final: bool) -> str:
        before = self.codec.getstate()

        def decoded(errors: str) -> str:
            self.codec.setstate(before)
            self.codec.errors = errors
            return self.codec.decode(data, final)

        try:
            return decoded("strict")
        except UnicodeError:
            pass
        try:
            dropped, replaced = decoded("ignore"), decoded("replace")
        except UnicodeError as error:
            raise InputError(
                f"{self._name}: cannot be read as {self.encoding} ({error}). Check --encoding."
            ) from error
        # Comparing the two finds the bad lines even if the file has U+FFFD of its own.
        pairs = zip(dropped.split(self.line_end), replaced.split(self.line_end), strict=False)
        for number, (without, line) in enumerate(pairs, self.lines_decoded + 1):
            if without != line:
                self._on_bad_bytes(self.encoding, number)
        return replaced
