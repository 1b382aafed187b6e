"""Train the runs of runs.py, choose each one's weights on dev, and score them on dev and test."""

import torch
from harness import SavedScores, corpus, fit, once, parser, row
from runs import RUNS

from unbraid.evaluation.evaluate import evaluate
from unbraid.model import Model
from unbraid.papers.training.recipe import read_recipe
from unbraid.scorers.loading import load_scorer

PARTS = ("dev", "test")


def save_scores(folder, parts, device):
    """Score with a run's weights, on the device and at the precision of its training."""
    if missing := [part for part in parts if not (folder / f"{part}.scores.npz").exists()]:
        scorer = load_scorer(folder, device)
        half = scorer.device.type == "cuda"
        with torch.autocast(scorer.device.type, torch.bfloat16, enabled=half):
            for part in missing:
                SavedScores.write(folder, part, scorer)


def report(folder, scorer, **decoding):
    for part in PARTS:
        figures = once(
            folder / f"{part}.json",
            lambda part=part: evaluate(corpus(part), Model(scorer, folder.name), **decoding),
        )
        shown = ("link_f1", "vi", "one_to_one", "exact_f1")
        row(folder.name, part, *(f"{name} {figures[name]:.1f}" for name in shown))


def run(runs, name, changes):
    recipe, settings, uses, seed = RUNS[name]
    folder, task = runs / name, read_recipe(recipe).objective.task
    settings = settings | changes
    if task in ("rule", "counts"):
        save_scores(runs / uses["scorer"], ["train-third"], "auto")
        scorer = SavedScores(runs / uses["scorer"])
        fit(recipe, folder, data=corpus("train-third"), scorer=scorer, **settings)
        report(folder, scorer, decoder="matching", counts=folder)
        return
    fit(recipe, folder, seed=seed, **settings, **{key: runs / each for key, each in uses.items()})
    if task == "links":
        save_scores(folder, PARTS, settings.get("device", "auto"))
        report(folder, SavedScores(folder))
    elif task == "same-thread":
        report(folder, load_scorer(folder))


def main():
    options = parser(f"{__doc__} The runs, in order: {', '.join(RUNS)}.")
    options.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    arguments = options.parse_args()
    if unknown := set(arguments.only) - RUNS.keys():
        options.error(f"there is no run {min(unknown)}")
    for name in arguments.only or RUNS:
        run(arguments.runs, name, dict(each.split("=", 1) for each in arguments.set))


if __name__ == "__main__":
    main()
