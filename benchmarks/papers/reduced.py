"""Train each transformer recipe for a few minutes with a small encoder, on a dev subset.

These runs show that the models learn. They do not reproduce the papers. Run the script again
with more --minutes, and each run goes on from where it stopped.
"""

from harness import CachedScorer, corpus, fit, parser, row, score

import unbraid
from unbraid.model import Model
from unbraid.scorers.papers.training.recipe import read_recipe, recipe_summaries

SHARED = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "window": 6,
    "message_tokens": 14,
    "optimizer": "adamw",
    "batch_size": 4,
    "micro_batch": 0,
    "learning_rate": 1e-4,
    "head_learning_rate": 1e-3,
    "warmup": 0,
    "decay": "none",
    "encoder_dropout": False,
    "dev_messages": 250,
    "checkpoint_minutes": 1,
}
FEWER_THREADS = {"threads": 3, "thread_tokens": 23}
OWN = {
    "post-training": {"batch_size": 16, "pair_tokens": 48},
    "albert": {"batch_size": 16},
    "poly-batch": {"batch_size": 32},
    "counts-bert-ffn": {"batch_size": 32, "window": 50},
    "dialbert-future": {"future": 2},
    "multi": FEWER_THREADS,
    "multi-mf": FEWER_THREADS,
}


def transformer_recipes():
    """Return their names, with post-training first, since others start from it."""
    names = [name for name in recipe_summaries() if read_recipe(name).objective.encoder]
    return sorted(names, key=lambda name: name != "post-training")


def reduced_run(runs, name, **budget):
    settings = SHARED | OWN.get(name, {}) | budget
    if read_recipe(name).objective.post_train:
        settings |= {"encoder": runs / "post-training", "post_train": False}
    run = fit(name, runs / name, dev=corpus("dev-subset"), **settings)
    before, after = run.evaluations[0], run.evaluations[-1]
    figures = [f"{key} {before[key]:.2f} → {after[key]:.2f}" for key in list(before)[2:]]
    row(name, f"{run.seconds / 60:.1f}", run.steps, f"{run.examples:,}", ", ".join(figures))


def ensembles(runs):
    folders = [runs / name for name in ("dialbert", "dialbert-conversation", "dialbert-future")]
    fit("model-average", runs / "model-average", init=folders[:2])
    score(runs, "model-avg", "dev-subset", lambda: unbraid.load(runs / "model-average"))
    members = list(map(CachedScorer, folders))
    for folder, member in zip(folders, members, strict=True):
        score(runs, folder.name, "dev-subset", lambda own=member: Model(own, "member"))
    for method in ("prob", "vote"):
        score(runs, f"{method}-avg", "dev-subset", lambda how=method: Model(members, how, how))


def counter(runs):
    counts = runs / "counts-bert-ffn"
    score(runs, counts.name, "test", unbraid.load, decoder="matching", counts=counts)


def main():
    options = parser(__doc__)
    options.add_argument("--minutes", type=float, default=10, help="of training, for each recipe")
    arguments = options.parse_args()
    afterwards = {"ensembles": ensembles, "counter": counter}
    for name in arguments.only or [*transformer_recipes(), *afterwards]:
        if name in afterwards:
            afterwards[name](arguments.runs)
        else:
            reduced_run(
                arguments.runs, name, minutes=arguments.minutes, precision=arguments.precision
            )


if __name__ == "__main__":
    main()
