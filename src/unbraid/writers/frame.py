"""Records as a pandas frame."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.core.links import Links, columns_of, records_of
from unbraid.writers.surrogates import encodable

_LISTS = ("mentions", "extra_parents")


def to_pandas(channels: Sequence[Links]) -> Any:
    """Return a `pandas.DataFrame` with a row for each record."""
    try:
        import pandas
    except ImportError as error:
        raise UnbraidError(
            f"Making a frame needs pandas, which cannot be imported ({error}). "
            "Run: pip install pandas"
        ) from error
    columns = columns_of(channels)
    rows = list(map(attrgetter(*columns), records_of(channels)))
    try:
        frame = pandas.DataFrame(rows, columns=columns)
    except UnicodeEncodeError:
        frame = pandas.DataFrame(list(map(encodable, rows)), columns=columns)
    for name in frame.columns.intersection(_LISTS):
        frame[name] = frame[name].map(list)
    if "candidates" in columns:
        frame["candidates"] = frame["candidates"].map(
            lambda best: [{"parent": parent, "probability": p} for parent, p in best]
        )
    return frame
