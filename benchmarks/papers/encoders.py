"""Take a few steps of each transformer recipe with the paper's own encoder, then split a log."""

import shutil

from harness import corpus, fit, once, parser, row

import unbraid
from unbraid.core.labels import Labels
from unbraid.papers.training.gold import Gold
from unbraid.papers.training.post_training import exchanges_of
from unbraid.papers.training.recipe import read_recipe, recipe_summaries

STEPS = 3
SETTINGS = {"window": 4, "batch_size": 2, "micro_batch": 0, "evaluate_every": 1, "threads": 3}


def transformer_recipes():
    """Return their names, with post-training first, since others start from it."""
    names = [name for name in recipe_summaries() if read_recipe(name).objective.encoder]
    return sorted(names, key=lambda name: name != "post-training")


def short_log():
    """Return the first stretch of a training log, two messages a step, with enough exchanges."""
    whole = corpus("train")[-1]
    labelled = [each for each in whole.messages if each.id in whole.parents]
    for start in range(len(labelled)):
        kept = {each.id: each for each in labelled[start : start + 2 * STEPS]}
        parents = {at: tuple(kept.keys() & whole.parents[at]) or (at,) for at in kept}
        log = Labels.from_links("short", parents, list(kept.values()))
        if len(exchanges_of([Gold(log)])) == STEPS:
            return log
    raise ValueError(f"{whole.name} has too few replies")


def check(runs, name, log):
    folder, objective = runs / name, read_recipe(name).objective
    settings = SETTINGS | {"epochs": 1}
    if objective.post_train:
        settings |= {"encoder": runs / "post-training", "post_train": False}
    run = fit(name, folder, data=[log], dev=[log], **settings)
    figures = {"encoder": objective.encoder, "steps": run.steps}
    figures["loss"] = " → ".join(f"{run.evaluations[at]['loss']:.3f}" for at in (0, -1))
    if objective.task == "links":
        figures["threads"] = len(unbraid.load(folder).disentangle(log.messages).threads)
    elif objective.task == "counts":
        result = unbraid.disentangle(log.messages, decoder="matching", counts=folder)
        figures["threads"] = len(result.threads)
    if objective.task != "post-training":
        shutil.rmtree(folder)  # Each is over 400 MB.
    return figures


def main():
    arguments = parser(__doc__).parse_args()
    log = short_log()
    for name in arguments.only or transformer_recipes():
        kept = arguments.runs / f"{name}.json"
        row(name, *once(kept, lambda name=name: check(arguments.runs, name, log)).values())


if __name__ == "__main__":
    main()
