"""Finding topics by words and by meaning. docs/community/search.md describes the method."""
