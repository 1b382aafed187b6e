"""Weights taken from trained folders: one to start from, or the mean of several."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import asdict

from unbraid.core.errors import ModelError
from unbraid.papers.design import Design
from unbraid.papers.network import Network
from unbraid.papers.scorer import PaperScorer
from unbraid.papers.weights import arrays_of, load_arrays
from unbraid.scorers.loading import load_scorer

# No weight's shape depends on these settings, so a trained model may have other values.
_MAY_DIFFER = {"window", "shortlist", "future", "message_tokens", "pair_tokens", "dropout"}


def start_from(folder: str, design: Design) -> Network:
    """Return a network of this design with the weights, and the vocabulary, of a trained one."""
    trained = _network_in(folder)
    for name, value in asdict(trained.design).items():
        if name not in _MAY_DIFFER and value != getattr(design, name):
            raise ModelError(
                f"{folder}: its {name} is {value!r}, not {getattr(design, name)!r}. "
                "Give --init a model of the same recipe."
            )
    if trained.reader:
        trained.reader.design = design
    network = Network(design, trained.reader)
    network.load_state_dict(trained.state_dict())
    return network


def average_models(folders: Sequence[str], output: Path) -> None:
    """Write the model whose weights are the mean of several (Model-AVG, DialBERT A.5)."""
    if len(folders) < 2:
        raise ModelError("model-average needs several models. Give --init once for each.")
    network = _network_in(folders[0])
    sums = {name: array.astype(np.float64) for name, array in arrays_of(network).items()}
    for folder in folders[1:]:
        other = start_from(folder, network.design)
        arrays = arrays_of(other)
        same_words = getattr(other.reader, "words", ()) == getattr(network.reader, "words", ())
        if not same_words or _shapes(other) != _shapes(network):
            raise ModelError(
                f"{folder}: has another encoder or vocabulary than {folders[0]}. "
                "Average models of one recipe, or combine these with --ensemble prob."
            )
        sums = {name: total + arrays[name] for name, total in sums.items()}
    load_arrays(network, {name: total / len(folders) for name, total in sums.items()})
    PaperScorer(network).save(output)


def _shapes(network: Network) -> dict[str, object]:
    return {name: value.shape for name, value in network.state_dict().items()}


def _network_in(folder: str) -> Network:
    scorer = load_scorer(folder)
    if not isinstance(scorer, PaperScorer):
        raise ModelError(
            f"{folder}: is not one of the papers' models. Give --init a folder trained from one "
            "of their recipes."
        )
    return scorer.network
