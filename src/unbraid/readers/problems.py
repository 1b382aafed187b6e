"""What was skipped or guessed in one file, held until the file is known to be readable."""

from collections import Counter

from unbraid.core.errors import warn

_SHOWN = 5


class Remarks:
    """Counts every problem, and keeps the first few of each kind.

    Attributes:
        unit: What a place's number counts, from 1: lines if empty, else as in "record".
        skipped: How many lines or records were not understood.
    """

    def __init__(self, name: str, unit: str = "") -> None:
        self.name, self.unit = name, unit
        self.skipped = 0
        self.texts: list[str] = []
        self._counts: Counter[str] = Counter()

    def place(self, where: int) -> str:
        """Name a line or a record of the file."""
        return f"{self.name}, {self.unit} {where}" if self.unit else f"{self.name}:{where}"

    def note(self, where: int, text: str, kind: str) -> None:
        """Record a problem. `kind` completes "12 more ...", should there be many."""
        self._counts[kind] += 1
        if self._counts[kind] <= _SHOWN:
            self.texts.append(f"{self.place(where)}: {text}")

    def skip(self, where: int, why: str) -> None:
        """Record a line or record that is left out."""
        self.skipped += 1
        text = f"{why}. It is skipped; mend it there if it is a message."
        self.note(where, text, f"{self.unit or 'line'}s were not understood, and are skipped")

    def warn(self) -> None:
        """Issue the warnings held so far."""
        for text in self.texts:
            warn(text)
        for kind, count in self._counts.items():
            if count > _SHOWN:
                warn(f"{self.name}: {count - _SHOWN:,} more {kind}.")
        self.texts.clear()
        self._counts.clear()


def excerpt(value: object) -> str:
    """Quote the start of a value for a warning."""
    text = str(value)
    return repr(text if len(text) <= 50 else f"{text[:50]}...")
