"""The types and defaults that `Result` names, apart from the code that is slow to import."""

from datetime import date, timedelta

When = str | date | timedelta
"""A length of time back from the log's end, a date, or a date with a time."""

MAX_CHARS = 2000
"""The default cap on a chunk: about 500 tokens of English, which most embedding models take."""
