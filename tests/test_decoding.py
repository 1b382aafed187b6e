"""The decoders, the baselines and the clock, on made-up scores and stamps."""

import numpy as np
import pytest

import unbraid
from unbraid.core.clock import elapsed
from unbraid.core.scores import Scores
from unbraid.decoders.greedy import greedy

# Column k is the message k places earlier. Messages 0 and 1 are one thread, and 2 is another.
PROBABILITIES = [
    [1.0, 0.0, 0.0, 0.0],
    [0.1, 0.9, 0.0, 0.0],
    [0.8, 0.1, 0.1, 0.0],
    [0.05, 0.4, 0.3, 0.25],
]
SCORES = Scores.from_window(0, np.log(np.array(PROBABILITIES, np.float32) + 1e-9))


class MadeUp:
    def score(self, messages, *, first=0):
        yield SCORES


def links(decoder):
    log = [{"speaker": "ana", "text": "hi"}] * 4
    result = unbraid.Model(MadeUp(), "made up").disentangle(log, decoder=decoder)
    return [(record.parent, record.thread, record.confidence) for record in result]


def test_greedy_takes_the_likeliest_parent():
    assert links("greedy") == [(None, "0", 1), ("0", "0", 0.9), (None, "2", 0.8), ("2", "2", 0.4)]


def test_thread_mass_takes_the_best_parent_in_the_likeliest_thread():
    assert links("thread-mass")[3] == ("1", "0", 0.3)


def test_a_tie_goes_to_the_nearest():
    logits = np.array([[0, 0, 0], [-1, 0, 0], [-1, 0, 0]], np.float32)

    assert greedy(Scores.from_window(0, logits)).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("model", "parents"),
    [
        ("previous", [None, None, "0", "2"]),
        ("time-gap", [None, None, "0", None]),
        ("time-gap:10", [None, None, None, None]),
    ],
)
def test_the_baselines_skip_system_lines_and_cut_at_silences(model, parents):
    log = [
        {"speaker": "ana", "text": "hi", "time": "09:00:00"},
        {"speaker": "", "text": "lee has joined", "time": "09:29:00", "kind": "system"},
        {"speaker": "lee", "text": "hello", "time": "09:30:00"},
        {"speaker": "raj", "text": "anyone?", "time": "10:31:00"},
    ]

    assert [record.parent for record in unbraid.disentangle(log, model=model)] == parents


@pytest.mark.parametrize(
    ("stamps", "seconds"),
    [
        (["23:59:00", "00:01:00"], [0, 120]),
        (["12:59:00", "01:00:00"], [0, 60]),
        (["10:05:00", "10:04:00"], [0, 0]),
        (["2031-10-26T02:59:00", "2031-10-26T02:00:00"], [0, 0]),
        (["2031-03-01T09:00:00Z", None, "2031-03-02T09:00:01Z"], [0, 0, 86_401]),
    ],
)
def test_time_never_runs_back(stamps, seconds):
    assert elapsed(stamps) == seconds
