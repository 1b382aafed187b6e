"""Scorers say how likely each earlier message is to be the parent of a later one."""
