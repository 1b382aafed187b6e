"""Train in full what a CPU can, and score it on Ubuntu test."""

from functools import cache

from harness import CachedScorer, fit, parser, score

import unbraid
from unbraid.model import Model

SEEDS = range(10)


def baselines(runs, part, precision):
    score(runs, "last-mention", part, lambda: unbraid.load("last-mention"))
    fit("linear", runs / "linear")
    score(runs, "linear", part, lambda: unbraid.load(runs / "linear"))


def findings(runs, part, precision):
    fit("glove", runs / "glove")
    for name, vectors in (("mf", ""), ("glove-mf", runs / "glove")):
        fit(name, runs / name, vectors=vectors, precision=precision, micro_batch=16)
        score(runs, name, part, lambda name=name: unbraid.load(runs / name))


def feedforward(runs, part, precision):
    fit("glove", runs / "glove")
    folders = [runs / f"feedforward-{seed}" for seed in SEEDS]
    for seed, folder in zip(SEEDS, folders, strict=True):
        fit("feedforward", folder, seed=seed, vectors=runs / "glove", precision=precision)
    members = list(map(CachedScorer, folders))
    score(runs, "feedforward", part, lambda: Model(members[0], "feedforward"))
    for method in ("union", "vote", "intersect"):
        score(runs, method, part, lambda method=method: Model(members, method, method))


def matching(runs, part, precision):
    default = cache(unbraid.load)
    for decoder in ("greedy", "matching-oracle"):
        score(runs, f"default-{decoder}", part, default, decoder=decoder)
    for name in ("counts-rule", "counts-ffn"):
        fit(name, runs / name)
        score(runs, name, part, default, decoder="matching", counts=runs / name)


def main():
    groups = {each.__name__: each for each in (baselines, findings, feedforward, matching)}
    options = parser(f"{__doc__} The rows come in groups: {', '.join(groups)}.")
    options.add_argument("--part", choices=("dev", "test"), default="test")
    arguments = options.parse_args()
    for name in arguments.only or groups:
        groups[name](arguments.runs, arguments.part, arguments.precision)


if __name__ == "__main__":
    main()
