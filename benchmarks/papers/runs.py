"""Every run behind docs/papers.md: its recipe, and the settings in which it differs from it."""

from typing import NamedTuple


class Run(NamedTuple):
    """A recipe with changed settings.

    Attributes:
        uses: For each setting that names the folder of an earlier run, that run.
    """

    recipe: str
    settings: dict
    uses: dict
    seed: int = 0


ON_CPU = {"device": "cpu"}
ON_GPU = {"precision": "bfloat16", "shortlist": 16, "micro_batch": 0, "patience": 0}
# The papers train for longer at lower rates. These settings suit one or two epochs.
FINE_TUNING = ON_GPU | {
    "optimizer": "adamw",
    "learning_rate": 5e-5,
    "weight_decay": 0.01,
    "warmup": 0.06,
    "decay": "linear",
    "clip": 1,
    "batch_size": 32,
    "evaluate_every": 0.25,
    "checkpoint_minutes": 30,
}
DIALBERT = FINE_TUNING | {"head_learning_rate": 3e-4, "epochs": 1.5, "post_train": False}
FINDINGS = FINE_TUNING | {"head_learning_rate": 1e-3, "epochs": 1}
WORDS = ON_GPU | {"epochs": 2}
MHT = ON_GPU | {"epochs": 1, "batch_size": 64, "evaluate_every": 0.5}
POST_TRAINING = {"precision": "bfloat16", "learning_rate": 1e-4, "batch_size": 128, "epochs": 1}

GLOVE = {"vectors": "glove"}
ADAPTED = {"encoder": "post-training"}
BERT_MF = {"scorer": "bert-mf"}

RUNS = {
    "glove": Run("glove", ON_CPU, {}),
    "elsner": Run("elsner", ON_CPU, {}),
    "linear": Run("linear", ON_CPU, {}),
    "mf": Run("mf", ON_CPU | {"micro_batch": 16}, {}),
    "glove-mf": Run("glove-mf", ON_CPU | {"micro_batch": 16}, GLOVE),
    **{f"feedforward-{seed}": Run("feedforward", ON_CPU, GLOVE, seed) for seed in range(10)},
    "decomposable-attention": Run("decomposable-attention", WORDS, GLOVE),
    "decomposable-attention-mf": Run("decomposable-attention-mf", WORDS, GLOVE),
    # A time limit ended each run that has `max_steps`, which is the step that it had reached.
    "esim": Run("esim", WORDS | {"max_steps": 1404}, GLOVE),
    "esim-mf": Run("esim-mf", WORDS | {"max_steps": 1286}, GLOVE),
    "mht": Run("mht", MHT | {"max_steps": 428}, {}),
    "mht-mf": Run("mht-mf", MHT | {"max_steps": 404}, {}),
    "post-training": Run(
        "post-training", POST_TRAINING | {"evaluate_every": 0.5, "max_steps": 367}, {}
    ),
    "dialbert": Run("dialbert-conversation", DIALBERT | {"max_steps": 2234}, ADAPTED),
    # It keeps the encoder and the loss of `dialbert`, so that the BiLSTM is the only difference.
    "dialbert-no-bilstm": Run(
        "dialbert-no-bilstm", DIALBERT | {"conversation_alpha": 0.1, "max_steps": 2251}, ADAPTED
    ),
    "bert-mf": Run("bert-mf", FINDINGS, {}),
    "counts-rule": Run("counts-rule", {}, BERT_MF),
    "counts-ffn": Run("counts-ffn", ON_CPU | {"evaluate_every": 1}, BERT_MF),
    "counts-bert-ffn": Run(
        "counts-bert-ffn", {"precision": "bfloat16", "epochs": 2, "evaluate_every": 0.5}, BERT_MF
    ),
}
