"""The default model: a small network over who spoke, to whom, when and in which words."""

from unbraid.scorers.default.scorer import DefaultScorer
from unbraid.scorers.default.storage import load

__all__ = ["DefaultScorer", "load"]
