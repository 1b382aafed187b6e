"""Records as a pandas frame."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.core.links import Links, records_of
from unbraid.core.records import as_builtin
from unbraid.core.surrogates import encodable
from unbraid.writers.columns import columns_of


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
    values = attrgetter(*columns)
    rows = [list(map(as_builtin, values(record))) for record in records_of(channels)]
    try:
        return pandas.DataFrame(rows, columns=columns)
    except UnicodeEncodeError:
        return pandas.DataFrame(encodable(rows), columns=columns)
