"""Finding topics by their words and by what those mean. docs/search.md describes the method."""
