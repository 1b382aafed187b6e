"""Dates, month names and timestamps, as exports spell them."""
