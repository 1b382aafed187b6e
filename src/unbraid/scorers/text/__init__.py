"""Text code that several scorers share: tokens and mentions."""
