"""The queued runs of docs/papers.md, the most informative first, at each of two sizes."""

from typing import NamedTuple

from runs import DIALBERT, FINDINGS, FINE_TUNING, MHT, POST_TRAINING, Run


class Average(NamedTuple):
    """Several runs as one model: `weights` averages those, `prob` and `vote` are ensembles."""

    method: str
    members: tuple


def _queue(ending, findings, dialbert, mht, post_training):
    """Return the runs that both sizes have, with `ending` after each name."""
    adapted = {"encoder": f"post-training{ending}"}
    members = ("dialbert", "dialbert-conversation", "dialbert-2")
    first, second, third = (name + ending for name in members)
    runs = {
        "bert": Run("bert", findings, {}),
        "bert-td": Run("bert-td", findings, {}),
        # Each has the weight of the thread loss that gave the paper its best threads.
        "multi": Run("multi", findings | {"thread_alpha": 10}, {}),
        "multi-mf": Run("multi-mf", findings | {"thread_alpha": 1}, {}),
        # Its negatives are the rest of the batch, so it keeps the paper's batch.
        "poly-batch": Run("poly-batch", findings | {"batch_size": 96}, {}),
        "poly-inline": Run("poly-inline", findings, {}),
        "post-training": Run("post-training", post_training, {}),
        "dialbert-future": Run("dialbert-future", dialbert, adapted),
        "dialbert-mf": Run("dialbert-mf", dialbert, adapted),
        "dialbert": Run("dialbert", dialbert, adapted),
        "dialbert-conversation": Run("dialbert-conversation", dialbert, adapted),
        # Weights can be averaged only if they began as the same ones, and so with the same seed.
        "model-average": Average("weights", (first, second)),
        "dialbert-2": Run("dialbert", dialbert, adapted, seed=1),
        "prob-average": Average("prob", (first, second, third)),
        "vote-average": Average("vote", (first, second, third)),
        "mht": Run("mht", mht, {}),
        "mht-mf": Run("mht-mf", mht, {}),
    }
    return {name + ending: run for name, run in runs.items()}


# The ending keeps these apart from the shorter runs of runs.py that have the same recipes.
_AT_FULL_SIZE = _queue("-base", FINDINGS, DIALBERT, MHT, POST_TRAINING)
_MHT_RUNS = {name: _AT_FULL_SIZE.pop(name) for name in ("mht-base", "mht-mf-base")}
FULL = {
    **_AT_FULL_SIZE,
    "albert-base": Run("albert", FINDINGS, {}),
    **_MHT_RUNS,
    **{
        f"{recipe}-{alpha}-base": Run(recipe, FINDINGS | {"thread_alpha": alpha}, {})
        for recipe, alphas in (("multi", (5, 1, 20)), ("multi-mf", (5, 10, 20)))
        for alpha in alphas
    },
    **{
        f"{recipe}-base": Run(recipe, DIALBERT, {})
        for recipe in ("dialbert-no-adaptation", "dialbert-bert", "dialbert-bert-mf")
    },
}

# Every small run has this encoder, and sees every third training log once.
_SMALL = FINE_TUNING | {
    "encoder": "google/bert_uncased_L-2_H-128_A-2",
    "device": "cpu",
    "precision": "float32",
    "encoder_dropout": False,
    "learning_rate": 5e-4,
    "head_learning_rate": 1e-3,
    "batch_size": 16,
    "epochs": 1,
    "evaluate_every": 0.5,
    "dev_messages": 500,
}
# These keep the proportions that the paper's layers have to its encoder.
_SMALL_DIALBERT = _SMALL | {"post_train": False, "lstm_width": 64, "head_width": 256}
# Its own layers are a transformer without pretraining, which needs a lower rate than a head.
_SMALL_MHT = _SMALL | {"head_learning_rate": 2e-4, "evaluate_every": 0.25}
_SMALL_POST_TRAINING = {
    name: _SMALL[name] for name in ("encoder", "device", "learning_rate", "epochs", "dev_messages")
} | {"evaluate_every": 1}

SMALL = {
    "bert-mf-small": Run("bert-mf", _SMALL, {}),
    **_queue("-small", _SMALL, _SMALL_DIALBERT, _SMALL_MHT, _SMALL_POST_TRAINING),
    "dialbert-future-no-dropout-small": Run(
        "dialbert-future", _SMALL_DIALBERT | {"dropout": 0}, {"encoder": "post-training-small"}
    ),
}
