"""The lines that a model has given so far, kept on disk so that none is paid for twice."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import msgspec

from unbraid.labelling.replies import Line
from unbraid.labelling.sheets import Sheet


class _Entry(msgspec.Struct):
    """One reply's sound lines, by number, with the digest of the model and the sheet."""

    sheet: str
    lines: dict[int, Line]


class Journal:
    """A hidden file beside the output, with a JSON line for each reply. It holds no chat text.

    Args:
        asked_with: The model's name and the guide. Lines that were given under others are not used.
    """

    def __init__(self, output: Path, asked_with: tuple[str, ...]) -> None:
        self.path = output.with_name(f".{output.name}.progress")
        self._asked_with = asked_with
        self._lines: dict[str, dict[int, Line]] = {}
        for text in self.path.read_bytes().split(b"\n") if self.path.exists() else ():
            # A run that was killed may have left half a line, whose sheet is asked about again.
            with suppress(msgspec.DecodeError):
                entry = msgspec.json.decode(text, type=_Entry)
                self._lines.setdefault(entry.sheet, {}).update(entry.lines)

    def lines_of(self, sheet: Sheet) -> dict[int, Line]:
        """Return the lines that are known for a sheet."""
        return dict(self._lines.get(self._digest(sheet), {}))

    def add(self, sheet: Sheet, lines: dict[int, Line]) -> None:
        """Keep more of a sheet's lines."""
        entry = _Entry(self._digest(sheet), lines)
        self._lines.setdefault(entry.sheet, {}).update(lines)
        with self.path.open("ab") as file:
            # The line end comes first, so that it also ends a half-written line.
            file.write(b"\n" + msgspec.json.encode(entry))

    def _digest(self, sheet: Sheet) -> str:
        content = json.dumps([*self._asked_with, sheet.text(sheet.asked, {}, set())])
        return hashlib.sha256(content.encode()).hexdigest()[:32]
