"""The recipe `default`: words first, then teachers, then the network that is kept."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch

from unbraid.core.errors import InputError, ModelError
from unbraid.core.files import whole_folder
from unbraid.core.labels import Labels
from unbraid.core.progress import Progress, silent
from unbraid.core.scores import Floats
from unbraid.scorers.default import DefaultScorer
from unbraid.scorers.default.features.extractor import feature_names
from unbraid.scorers.default.features.lexicon import Lexicon
from unbraid.scorers.default.network import Sizes
from unbraid.scorers.default.storage import save
from unbraid.scorers.default.training.epochs import epochs
from unbraid.scorers.default.training.examples import Examples
from unbraid.scorers.default.training.fitting import judge
from unbraid.scorers.default.training.network import Network
from unbraid.scorers.default.training.options import FINE_TUNING, Options, changed
from unbraid.scorers.default.training.samples import Sample, sample_of
from unbraid.scorers.default.training.teaching import taught, teachable
from unbraid.scorers.default.training.words import learn_words
from unbraid.scorers.loading import load_scorer

_TUNABLE = ("epochs", "learning_rate", "batch_size", "variation")


def settings(overrides: Mapping[str, str], *, fine_tuning: bool = False) -> dict[str, Any]:
    """Return the settings by name, with the overrides checked and applied."""
    chosen = asdict(changed(FINE_TUNING if fine_tuning else Options(), overrides))
    if not fine_tuning:
        return chosen
    if fixed := [name for name in overrides if name not in _TUNABLE]:
        raise ModelError(
            f"default: with --init, {fixed[0]} is that model's. Choose from: {', '.join(_TUNABLE)}."
        )
    return {name: chosen[name] for name in _TUNABLE}


def train(
    data: Sequence[Labels],
    dev: Sequence[Labels],
    folder: Path,
    *,
    seed: int = 0,
    init: str | None = None,
    overrides: Mapping[str, str] | None = None,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda line: None,
) -> None:
    """Train a model and write it to the folder.

    Args:
        dev: Scored after each epoch. Fine-tuning keeps the epoch that does best on them. A new
            model keeps its last, since the falling learning rate gains more than dev can show.
        init: The name or folder of a default model to fine-tune.
    """
    tuning = init is not None
    chosen = settings(overrides or {}, fine_tuning=tuning)
    options = replace(Options(), **chosen)
    samples, held_out = [sample_of(log) for log in data], [sample_of(log) for log in dev]
    start = None if init is None else _default_model(init)
    features = start.features if start else feature_names()
    _check(data, folder)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        if start:
            options = replace(options, lookahead=start.lookahead)
            lexicon, network = start.lexicon, Network(start.weights)
        else:
            progress("Learning words", 0, None)
            logs = [log.messages for log in data]
            lexicon, vectors = learn_words(logs, options.words, options.word_width)
            network = Network.untrained(options.sizes, lexicon.rarity, vectors)
            contexts = [each for log in data if (each := teachable(sample_of(log, whole=True)))]
            if contexts and options.teachers:
                report(f"Training teachers, to label {sum(map(len, contexts)):,} more lines.")
                teachers = _teachers(samples, lexicon, vectors, options, seed, progress)
                samples += [taught(context, teachers) for context in contexts]
        steps = epochs(
            [network], samples, lexicon, options, seed, _bar(progress, "Training"), features
        )
        examples = Examples(held_out, lexicon, lambda: options.lookahead, features)
        weights = _kept(network, steps, examples, report, best=tuning)
    labelled = sum(len(log.threads) for log in data)
    record = chosen | {"seed": seed, "fine_tuned": tuning, "labelled_messages": labelled}
    save(DefaultScorer(lexicon, weights, options.lookahead, features), folder, record)
    report(f"Saved. Use it with --model {folder}")


def _teachers(
    samples: Sequence[Sample],
    lexicon: Lexicon,
    vectors: Floats,
    options: Options,
    seed: int,
    progress: Progress,
) -> list[DefaultScorer]:
    sizes = Sizes(options.word_width, *(width * 3 // 2 for width in options.sizes[1:]))
    networks = [Network.untrained(sizes, lexicon.rarity, vectors) for _ in range(options.teachers)]
    for _ in epochs(networks, samples, lexicon, options, seed, _bar(progress, "Teachers")):
        pass
    return [
        DefaultScorer(lexicon, each.arrays(), options.lookahead, feature_names())
        for each in networks
    ]


def _check(data: Sequence[Labels], folder: Path) -> None:
    """Refuse now what would otherwise fail after the training."""
    if not data:
        raise InputError("There are no labels to learn from. Give labelled logs with --data.")
    with whole_folder(folder):
        pass


def _default_model(name: str) -> DefaultScorer:
    scorer = load_scorer(name)
    if not isinstance(scorer, DefaultScorer):
        raise ModelError(
            f"{name}: the recipe default cannot start from this kind of model. "
            "Give --init default, or a folder made by `unbraid train default`."
        )
    return scorer


def _bar(progress: Progress, task: str) -> Callable[[float], None]:
    return lambda share: progress(task, round(100 * share), 100)


def _kept(
    network: Network,
    steps: Iterable[int],
    dev: Examples,
    report: Callable[[str], None],
    *,
    best: bool,
) -> dict[str, Floats]:
    """Run the epochs. Return the last weights, or those with the lowest dev loss of any."""
    lowest, kept, weights = math.inf, 0, None
    for epoch in chain([0], steps):
        if not len(dev):
            continue
        loss, accuracy = judge(network, dev)
        report(f"Epoch {epoch}: dev loss {loss:.3f}, {accuracy:.1f}% placed rightly")
        if best and loss < lowest:
            lowest, kept, weights = loss, epoch, network.arrays()
    if weights:
        report(f"Keeping epoch {kept}.")
    weights = weights or network.arrays()
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise ModelError("default: the training diverged. Set a lower learning_rate.")
    return weights
