"""What messages are about: their terms, their key words, and which of them are alike."""
