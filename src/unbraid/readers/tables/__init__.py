"""Turning rows and columns into messages."""
