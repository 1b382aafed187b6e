"""One SQLite file of chat with its links, its corrections and an index of its requests."""
