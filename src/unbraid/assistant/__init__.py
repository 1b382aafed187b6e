"""Read-only tools over a chat for an assistant, by the Model Context Protocol."""
