"""The Lounge's IRC logs, in which a message can have further lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.core.messages import Message
from unbraid.readers.formats import irc
from unbraid.readers.formats.text_base import LineFormat

_STAMP = re.compile(r"\[\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\] (\|(?: |$))?")


def count_matches(lines: Sequence[str]) -> int:
    """Count the IRC lines that have The Lounge's stamp, and the lines that continue them."""
    stamped = [found for line in lines if (found := _STAMP.match(line))]
    starts = irc.count_matches([found.string for found in stamped])
    return starts and starts + sum(bool(found[1]) for found in stamped)


@dataclass
class Parser(irc.Parser):
    """Holds back each line unparsed, until the next shows whether the message goes on."""

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages that these lines complete."""
        found: list[Message] = []
        for line in lines:
            stamp = _STAMP.match(line)
            if stamp and stamp[1]:
                self.add_line(line[stamp.end() :])
            elif line.strip():
                found += self.open("", None, line)
            self.count += 1
        return found

    def finish(self) -> list[Message]:
        """Return the message that is held back, if there is one."""
        if not self.opened:
            return []
        (first, *later), next_line = self.body, self.count
        self.count, self.opened, self.body = self.opened[0], None, []
        found = super().parse([first])
        self.count = next_line
        more = irc.without_codes("".join(f"\n{line}" for line in later))
        return [m._replace(text=(m.text + more).strip()) for m in found] if more else found


FORMAT = LineFormat("irc", count_matches=count_matches, parser=Parser, variant="lounge")
