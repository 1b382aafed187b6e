"""Times that an export writes out in its user's language."""

from unbraid.readers.context import ReadContext
from unbraid.readers.problems import excerpt
from unbraid.readers.times.timestamps import Stamps


class WrittenTimes:
    """Reads one file's stamps. A stamp that cannot be read costs a message only its time."""

    def __init__(self, context: ReadContext) -> None:
        self._stamps, self._problems = Stamps(context.dates), context.problems
        self._has_warned = False

    def read(self, text: str, where: int) -> str | None:
        """Return the ISO form, or else None. The first such failure draws a warning."""
        try:
            return self._stamps.read(" ".join(text.split()), where)
        except ValueError:
            if not self._has_warned:
                self._has_warned = True
                self._problems.note(
                    where,
                    f"the time {excerpt(text)} is not understood, so messages with such times have "
                    "none and keep the file's order. An export made in English has known dates.",
                    "times are not understood",
                )
            return None
