"""Scoring against labels, listing wrong links, and downloading the labelled corpus."""
