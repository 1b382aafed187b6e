"""What was skipped or guessed in one file, held until the file is known to be readable."""

from collections import Counter

from unbraid.core.errors import warn

_SHOWN = 5


class Problems:
    """Counts every problem, and keeps the first few of each kind.

    Attributes:
        unit: What the numbers in warnings count, from 1, such as "record". Empty means lines.
        texts: The warnings that have not been issued yet.
        skipped: How many lines or records were not understood.
        absorbed: How many lines look like messages, but were read as part of another's text.
        first_skip: The warning about the first of those.
    """

    def __init__(self, name: str, unit: str = "") -> None:
        self.name, self.unit = name, unit
        self.skipped, self.first_skip = 0, ""
        self.absorbed = 0
        self.texts: list[str] = []
        self._counts: Counter[str] = Counter()
        self._last_bad_line = 0

    def place(self, where: int) -> str:
        """Name a line or a record of the file."""
        return f"{self.name}, {self.unit} {where}" if self.unit else f"{self.name}:{where}"

    def note(self, where: int, text: str, kind: str) -> None:
        """Record a problem.

        Args:
            kind: Ends the warning that sums up many such problems, as in "12 more ...".
        """
        self._add(f"{self.place(where)}: {text}", kind)

    def bad_bytes(self, encoding: str, line: int) -> None:
        """Record a line in which bytes that do not fit the encoding were replaced."""
        # A line can arrive in pieces, and detection may read the start of a file twice.
        if line > self._last_bad_line:
            self._last_bad_line = line
            self._add(
                f"{self.name}:{line}: has bytes that are not {encoding}, which are read as U+FFFD. "
                "If the file is in another encoding, name it with --encoding.",
                f"lines have bytes that are not {encoding}",
            )

    def _add(self, warning: str, kind: str) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= _SHOWN:
            self.texts.append(warning)

    def skip(self, where: int, why: str) -> None:
        """Record a line or record that is left out."""
        self.skipped += 1
        text = f"{why}. It is skipped; mend it there if it is a message."
        self.first_skip = self.first_skip or f"{self.place(where)}: {text}"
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
