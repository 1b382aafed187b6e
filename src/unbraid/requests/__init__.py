"""Who asked for help, what became of it, and the figures over that.

Everything here is a function of records, which carry their corrections. Files, streams and the
archive all get their requests from `TopicRequests`, and their order and figures from this package.
"""

RULES_VERSION = 1
"""Raise this when the same records would give other requests, so that archives index them again."""
