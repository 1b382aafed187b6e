"""Colour and width, for what is written to a terminal."""

import os
from dataclasses import dataclass
from typing import BinaryIO

BOLD, DIM = "1", "2"


@dataclass(frozen=True)
class Screen:
    """What a file can show. `width` is None if lines may be of any length."""

    colour: bool = False
    width: int | None = None

    @classmethod
    def of(cls, file: BinaryIO) -> "Screen":
        """Detect whether the file is a terminal. NO_COLOR and FORCE_COLOR override its colour."""
        terminal = file.isatty()
        wanted = os.environ.get("FORCE_COLOR") or (terminal and os.environ.get("TERM") != "dumb")
        try:
            width = os.get_terminal_size(file.fileno()).columns if terminal else None
        except OSError:
            width = None
        return cls(bool(wanted) and not os.environ.get("NO_COLOR"), width or None)

    def paint(self, text: str, style: str) -> str:
        """Return text in an ANSI style, if colour is on."""
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and text and style else text
