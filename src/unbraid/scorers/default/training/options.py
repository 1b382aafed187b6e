"""The settings of the recipe `default`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from unbraid.core.errors import ModelError
from unbraid.scorers.default.features.extractor import MOST_LOOKAHEAD
from unbraid.scorers.default.network import Sizes


@dataclass(frozen=True)
class Options:
    """How the default model is trained.

    Attributes:
        teachers: How many wider networks are trained first, to label the lines that come before
            each log's labels. None is trained if there are no such lines.
        variation: The share of logs that each epoch sees changed to resemble other chat.
        lookahead: How many later lines the model may see.
        words: The most that the lexicon holds.
    """

    epochs: int = 12
    teachers: int = 4
    learning_rate: float = 0.003
    batch_size: int = 256
    variation: float = 0.35
    lookahead: int = 16
    words: int = 12_000
    word_width: int = 48
    message_width: int = 64
    first_width: int = 64
    second_width: int = 48

    @property
    def sizes(self) -> Sizes:
        """The four widths."""
        return Sizes(self.word_width, self.message_width, self.first_width, self.second_width)


FINE_TUNING = Options(epochs=10, learning_rate=0.0005, batch_size=64, variation=0)

_RANGES = {
    "teachers": (0, 20),
    "variation": (0, 1),
    "lookahead": (0, MOST_LOOKAHEAD),
    "words": (10, 65_000),
    "learning_rate": (0, 1),
}


def changed(options: Options, overrides: Mapping[str, str]) -> Options:
    """Return the options with some replaced by values given as text."""
    names = [each.name for each in fields(options)]
    for name, text in overrides.items():
        if name not in names:
            raise ModelError(
                f"default: there is no setting {name!r}. Choose from: {', '.join(names)}."
            )
        kind = type(getattr(options, name))
        low, high = _RANGES.get(name, (1, 10_000))
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            number = "whole number" if kind is int else "number"
            raise ModelError(
                f"default: {name} cannot be {text!r}. Give a {number} from {low} to {high:,}."
            )
        options = replace(options, **{name: value})
    return options
