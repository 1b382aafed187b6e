"""A module for each format, the kinds of format (`*_base`), and the `registry` that lists them."""
