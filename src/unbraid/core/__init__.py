"""The types that every layer passes on, with errors, clocks and safe writing."""
