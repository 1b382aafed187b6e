"""Finding a scorer or a reply counter from its name or its folder."""

import importlib
import math
from pathlib import Path

import msgspec

from unbraid.core.errors import ModelError, require
from unbraid.core.files import StrPath
from unbraid.scorers import rules
from unbraid.scorers.base import Scorer
from unbraid.scorers.folder import CONFIG, damaged, read_config
from unbraid.scorers.reply_counts import PAPER_RULE, Counter, Rule

BUNDLED = Path(__file__).parent.parent / "models" / "default"

BUILT_IN = {
    "default": "The trained model inside the package",
    "previous": "Baseline: each message answers the one before it",
    "time-gap": f"Baseline: a silence of over {rules.GAP_MINUTES} minutes opens a thread "
    "(time-gap:MINUTES sets another)",
    "last-mention": "Baseline: each message answers the latest one of the person it names",
    "lowe": "Baseline: dialogues between two people, found as for the Ubuntu Dialogue Corpus",
}

# The module that loads each kind of folder. It is imported only when needed.
_KINDS = {
    "default": "unbraid.scorers.default",
    "paper": "unbraid.papers",
    "elsner": "unbraid.papers.baselines.elsner",
}


def load_scorer(model: StrPath, device: str = "auto") -> Scorer:
    """Return the scorer with a built-in name, or else the one saved in that folder.

    Args:
        device: Where one of the papers' networks runs. Every other scorer runs on the CPU.
    """
    if model == "previous":
        return rules.TimeGap(math.inf)
    if isinstance(model, str) and model.partition(":")[0] == "time-gap":
        return rules.TimeGap.from_name(model)
    if model == "last-mention":
        return importlib.import_module("unbraid.papers.last_mention").LastMention()
    if model == "lowe":
        return importlib.import_module("unbraid.papers.baselines.lowe").Lowe()
    folder = BUNDLED if model == "default" else Path(model)
    if not folder.is_dir():
        raise ModelError(
            f"{model}: no such model. Give a folder made by `unbraid train`, "
            f"or one of: {', '.join(BUILT_IN)}."
        )
    config = read_config(folder)
    if config["kind"] not in _KINDS:
        raise damaged(folder / CONFIG, f'a model of the kind "{config["kind"]}" cannot split a log')
    load = importlib.import_module(_KINDS[config["kind"]]).load
    return load(folder, config, device) if config["kind"] == "paper" else load(folder, config)


def load_counter(name: StrPath, device: str = "auto") -> Counter:
    """Return the paper's rule for `rule`, or else the counter saved in that folder."""
    if name == "rule":
        return PAPER_RULE
    folder = Path(name)
    advice = "Give --counts rule, or a folder made by counts-rule, counts-ffn or counts-bert-ffn."
    if not folder.is_dir():
        raise ModelError(f"{name}: no such folder. {advice}")
    config = read_config(folder)
    if config["kind"] == "count-rule":
        try:
            return msgspec.convert(config, Rule)
        except msgspec.ValidationError as error:
            raise damaged(folder / CONFIG, "alpha and beta must be numbers") from error
    if config["kind"] != "count-network":
        raise ModelError(f"{name}: this model does not count replies. {advice}")
    require("torch", extra="train", purpose=f"{name}: this counter")
    counters = importlib.import_module("unbraid.papers.count_network")
    return counters.CountNetwork.load(folder, config, device).count
