"""Reading chat exports, tables and Python objects into logs."""

from unbraid.readers.files.grouping import exports
from unbraid.readers.logs import as_log, read

__all__ = ["as_log", "exports", "read"]
