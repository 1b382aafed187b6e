"""From a path to text: archives, encodings, JSON text and limits."""
