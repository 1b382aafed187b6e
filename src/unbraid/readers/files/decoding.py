"""Turning bytes into text, whatever the encoding, even if it changes from line to line."""

import codecs
import re
from dataclasses import dataclass

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_BINARY_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"%PDF-", b"SQLite format", b"\x7fELF")
# Without white space, the terminal's bell and escape, and IRC's formatting codes.
_CONTROLS = re.compile("[\x00\x05\x06\x0e\x10\x12-\x15\x17-\x19\x1c]")
_STRAY = re.compile("[\udc80-\udcff]")
# Pairs of cp1252 such as É” and ß“ happen to be UTF-8 for rare letters.
_MISREAD = re.compile("[\udc80-\udcff\u0240-\u02af\u0700-\u07ff]+")
_LONGEST_HELD = 1 << 20
_NOT_LATIN = "cp1251 koi8_r cp1253 cp1255 cp1256 cp874 cp932 euc_jp gb18030 big5 cp949".split()


@dataclass
class Decoder:
    """Decodes a file piece by piece, giving whole lines that end in a bare line feed.

    Attributes:
        legacy: The encoding of lines that are not UTF-8.
        held: Bytes not yet decoded, as Latin-1 so that they can be saved as JSON.
    """

    encoding: str = "utf-8"
    legacy: str = "cp1252"
    line_end: str = "\n"
    held: str = ""

    @classmethod
    def of(cls, head: bytes) -> "Decoder":
        """Choose the encoding and the line end from the start of a file."""
        encoding = _encoding(head)
        text = head.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")
        # A final carriage return may be the first half of a CRLF.
        old_mac = "\n" not in text and "\r" in text[:-1]
        return cls(encoding, _legacy_encoding(text), "\r" if old_mac else "\n")

    def decode(self, data: bytes, *, final: bool = False) -> str:
        """Return the lines that are complete. A very long line comes in pieces."""
        data = self.held.encode("latin-1") + data
        end = len(data) if final else self._end_of_lines(data)
        if not end and len(data) < _LONGEST_HELD:
            self.held = data.decode("latin-1")
            return ""
        text, used = self._text(data[:end] if end else data, final or end > 0)
        self.held = data[used:].decode("latin-1")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r\n", "\n").replace(self.line_end, "\n")
        if "\ufeff" in text:
            # Files that were joined keep their byte order marks.
            text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        return text

    def _end_of_lines(self, data: bytes) -> int:
        mark = self.line_end.encode(self.encoding)
        at = data.rfind(mark)
        while at > 0 and at % len(mark):
            at = data.rfind(mark, 0, at + len(mark) - 1)
        return at + len(mark) if at >= 0 else 0

    def _text(self, data: bytes, whole: bool) -> tuple[str, int]:
        if self.encoding != "utf-8":
            decoder = codecs.getincrementaldecoder(self.encoding)("replace")
            return decoder.decode(data, whole), len(data) - len(decoder.getstate()[0])
        try:
            return codecs.utf_8_decode(data, "strict", whole)
        except UnicodeDecodeError:
            text, used = codecs.utf_8_decode(data, "surrogateescape", whole)
            return "\n".join(map(self._mended, text.split("\n"))), used

    def _mended(self, line: str) -> str:
        if line.isascii() or not _STRAY.search(line):
            return line
        if self.legacy != "cp1252":
            return _bytes_of(line).decode(self.legacy, "replace")
        return _MISREAD.sub(lambda found: _bytes_of(found[0]).decode("cp1252", "replace"), line)


def is_binary(head: bytes, text: str) -> bool:
    """Say whether the start of a file, also given decoded, is something other than text."""
    controls = len(_CONTROLS.findall(text))
    if controls and "\x00" * 16 in text and text.lstrip("\x00")[:200].count("\x00") < 20:
        # A crash can leave a run of zeros in a log.
        controls -= text.count("\x00") * (not text.startswith("\x00"))
    return head.startswith(_BINARY_STARTS) or controls > 1 + len(text) / 50


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) > len(head[:400]) / 8 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _legacy_encoding(text: str) -> str:
    """Guess at another script only where it fills the file: on a few accents, guesses fail."""
    if text.isascii() or len(_STRAY.findall(text)) < 20 or len(_CONTROLS.findall(text)) > 9:
        return "cp1252"
    lines = text.split("\n")
    damaged = [_bytes_of(line) for line in lines if _STRAY.search(line)]
    sample = b"\n".join(damaged)[:8000].rsplit(b"\n", 1)[0]
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if len(damaged) * 5 < len(lines) or sum(map(len, runs)) < 2 * len(runs):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_NOT_LATIN).best()
    return best.encoding if best else "cp1252"


def _bytes_of(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
