"""The base of the parsers of text logs whose stamps follow the exporter's locale."""

from unbraid.readers.formats.text_base import TextLog
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.written import read_stamp, shape_of


def is_stamp(written: str) -> bool:
    """Say whether a text is a date and a time, for `count_matches`."""
    try:
        return all(read_stamp(written, Dates(), 0)[:2])
    except ValueError:
        return False


class LocallyStampedLog(TextLog):
    """A parser whose `memory` has a field `stamp_shape`, which starts as an empty string."""

    def time_in_style(self, written: str) -> str | None:
        """Read a local date and time, or return None if it is none or not in the log's style.

        The first stamp sets `memory.stamp_shape`, so that a pasted line of another log is text.
        """
        shape = shape_of(written)
        if self.memory.stamp_shape not in ("", shape):
            return None
        try:
            day, clock, _, _ = read_stamp(written, self.dates, self.count + 1)
        except ValueError:
            return None
        if not (day and clock):
            return None
        self.memory.stamp_shape = shape
        return f"{day}T{clock}"
