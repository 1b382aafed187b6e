"""Splitting a chat while it goes on: the stream, following a file, and their saved state."""
