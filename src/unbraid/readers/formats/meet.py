"""The chat of a Google Meet recording, which is saved as subtitles."""

import re
from collections.abc import Sequence
from itertools import pairwise

from unbraid.core.messages import Message
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.problems import excerpt

_CUE = re.compile(r"((?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d)\.\d{3},\d\d?:\d\d:\d\d\.\d{3}\s*", re.A)
_SPEAKER = re.compile(r"\s*+([^\n]{1,100}?) ?(?::(?![\d/)])|：)")


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines of the cues, if nearly all name a speaker. Those of captions do not."""
    named = [bool(_SPEAKER.match(text)) for cue, text in pairwise(lines) if _CUE.fullmatch(cue)]
    return 2 * sum(named) if 3 * sum(named) >= 2 * len(named) else 0


class Parser(TextLog):
    """Reads one chat. Its times are those elapsed in the recording."""

    format = "meet"

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the time, if this line starts a cue. The speaker is on the next."""
        found = _CUE.fullmatch(line)
        return ("", found[1].zfill(8), "") if found else None

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of a cue's lines."""
        if found := _SPEAKER.match(text):
            return super().message(id_, found[1], time, text[found.end() :])
        self.problems.note(
            int(id_) + 1,
            f"{excerpt(text.strip())} names no speaker, so it is read as a system line.",
            "cues name no speaker",
        )
        return super().message(id_, "", time, text)


FORMAT = LineFormat("meet", count_matches=count_matches, parser=Parser)
