"""Joining, ordering and storing the messages that were read."""
