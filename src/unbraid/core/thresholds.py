"""The values that turn a model's probabilities into requests."""

from typing import Annotated, NamedTuple

import msgspec

OUTSIDE_ANSWER = 0.2
"""A message of another topic is an answer from this weight on: the probability in its `may_answer`
times its `answer_probability`. It was chosen on communities that the model had not trained on."""

Threshold = Annotated[float, msgspec.Meta(gt=0, lt=1)]


class Thresholds(NamedTuple):
    """A model's own values, from its `config.json`.

    The defaults are for models and saved records that state none. Users have stored those, so the
    defaults must never change.

    Attributes:
        request: Consecutive messages of one person are a request from this probability on.
        answer: A reply is listed as an answer from this probability on.
        answered: A request counts as answered once it is this likely that any reply answers it.
        solved: It counts as solved once a message of its asker is this likely to say so.
        waiting_slope, waiting_shift: Platt scaling of the log-odds that it is still open.
    """

    request: Threshold = 0.45
    answer: Threshold = 0.5
    answered: Threshold = 0.3
    solved: Threshold = 0.4
    waiting_slope: Annotated[float, msgspec.Meta(gt=0, le=10)] = 0.75
    waiting_shift: Annotated[float, msgspec.Meta(ge=-10, le=10)] = -0.5


STANDARD = Thresholds()
