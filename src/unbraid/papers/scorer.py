"""A network behind the `Scorer` protocol, and its model folder."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from unbraid.core.files import whole_folder
from unbraid.core.messages import Message
from unbraid.core.scores import Floats, Indexes, Scores
from unbraid.papers.assembly import transformer_pair_encoder, word_pair_encoder
from unbraid.papers.batch import Batch
from unbraid.papers.design import Design
from unbraid.papers.encoders import (
    PairEncoder,
    TransformerPairEncoder,
    VocabularyEncoder,
)
from unbraid.papers.network import FEATURE_NAMES, Network
from unbraid.papers.prepared import PreparedLog
from unbraid.papers.pretrained import rebuild_encoder, save_encoder_config
from unbraid.papers.weights import (
    arrays_of,
    explaining_damage,
    load_arrays,
)
from unbraid.scorers.devices import choose_device
from unbraid.scorers.folder import read_weights, save_model


class PaperScorer:
    """Scores each message's window or shortlist with a network.

    Args:
        device: As `--device`.
    """

    def __init__(self, network: Network, device: str = "auto") -> None:
        self.network = network
        self.device = choose_device(device)

    def score(self, messages: Sequence[Message], *, first: int = 0) -> Iterator[Scores]:
        """Yield the scores of `messages[first:]`, a block at a time."""
        if first >= len(messages):
            return
        self.network.eval().to(self.device)
        log = PreparedLog(self.network, messages, first)
        # A cross-encoder is slow on a CPU, so short blocks keep a progress bar moving.
        slow = self.network.design.reader == "cross" and self.device.type == "cpu"
        step = 8 if slow else 64
        for start in range(first, len(messages), step):
            indexes = np.arange(start, min(start + step, len(messages)))
            with torch.inference_mode():
                logits = self._logits(log, indexes)
            yield Scores.from_window(start, logits)

    def _logits(self, log: PreparedLog, indexes: Indexes) -> Floats:
        batch = Batch(log.examples(indexes.tolist()))
        vectors = self.network.pair_vectors(batch)
        # The masked transformer needs the parents of earlier messages, some in this very block.
        # Each pass settles at least one more, so this ends as one message at a time would.
        for _ in indexes:
            logits = self.network.logits(vectors, batch).cpu().numpy()
            chosen = indexes - logits.argmax(axis=1)
            if self.network.design.context != "masked" or (chosen == log.parents[indexes]).all():
                break
            log.parents[indexes] = chosen
        return logits

    def save(self, folder: Path) -> None:
        """Write a model folder that needs no download to load."""
        design, pair_encoder = self.network.design, self.network.reader
        config: dict[str, Any] = {"design": msgspec.structs.asdict(design)}
        config["features"] = list(FEATURE_NAMES[design.features])
        with whole_folder(folder) as draft:
            if isinstance(pair_encoder, VocabularyEncoder):
                config["words"] = pair_encoder.words
            elif isinstance(pair_encoder, TransformerPairEncoder):
                save_encoder_config(
                    draft / "encoder", pair_encoder.encoder.model, pair_encoder.encoder.tokenizer
                )
            save_model(draft, "paper", config, arrays_of(self.network))

    @classmethod
    def load(cls, folder: Path, config: Mapping[str, Any], device: str = "auto") -> "PaperScorer":
        """Read what `save` wrote."""
        weights = read_weights(folder)
        with explaining_damage(folder):
            design = msgspec.convert(config["design"], Design)
            if conflict := design.conflict():
                raise ValueError(conflict)
            if odd := set(config["features"]) ^ set(FEATURE_NAMES[design.features]):
                raise ValueError(f"the feature {min(odd)} is not in both it and this unbraid")
            pair_encoder: PairEncoder | None = None
            if design.transformer:
                pair_encoder = transformer_pair_encoder(
                    design, *rebuild_encoder(folder / "encoder")
                )
            elif design.word_vectors:
                blank = torch.zeros(len(config["words"]), weights["reader.vectors"].shape[1])
                pair_encoder = word_pair_encoder(design, config["words"], blank)
            network = Network(design, pair_encoder)
            load_arrays(network, weights)
        return cls(network, device)
