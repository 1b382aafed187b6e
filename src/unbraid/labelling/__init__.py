"""Having a language model label a log, through an OpenAI-compatible endpoint."""
