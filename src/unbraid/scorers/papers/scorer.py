"""A network behind the `Scorer` protocol, and its model folder."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import torch

from unbraid.core.files import whole_folder
from unbraid.core.messages import Message
from unbraid.core.scores import Scores
from unbraid.scorers.folder import read_weights, save_model
from unbraid.scorers.papers.batch import Batch
from unbraid.scorers.papers.design import Design
from unbraid.scorers.papers.encoders import (
    CrossEncoder,
    PairEncoder,
    PolyEncoder,
    WordVectorEncoder,
)
from unbraid.scorers.papers.network import FEATURE_NAMES, Network
from unbraid.scorers.papers.prepared import PreparedLog
from unbraid.scorers.papers.pretrained import rebuild_encoder, save_encoder_config
from unbraid.scorers.papers.transformer import Transformer
from unbraid.scorers.papers.weights import (
    arrays_of,
    explaining_damage,
    load_arrays,
    prepare_to_predict,
)


class PaperScorer:
    """Scores a fixed window of candidates with a network, on a CUDA device if there is one."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def score(self, messages: Sequence[Message], *, first: int = 0) -> Iterator[Scores]:
        """Yield the scores of `messages[first:]`, a block at a time."""
        if first >= len(messages):
            return
        prepare_to_predict(self.network)
        log = PreparedLog(self.network, messages, first)
        # A cross-encoder is slow, so its blocks are short enough to keep a progress bar moving.
        step = 8 if self.network.design.reader == "cross" else 64
        for start in range(first, len(messages), step):
            batch = Batch(log.examples(range(start, min(start + step, len(messages)))))
            with torch.inference_mode():
                logits = self.network(batch).cpu().numpy()
            yield Scores.from_window(start, logits)

    def save(self, folder: Path) -> None:
        """Write a model folder that needs no download to load."""
        design, pair_encoder = self.network.design, self.network.reader
        config: dict[str, Any] = {"design": msgspec.structs.asdict(design)}
        config["features"] = list(FEATURE_NAMES[design.features])
        with whole_folder(folder) as draft:
            if isinstance(pair_encoder, WordVectorEncoder):
                config["words"] = pair_encoder.words
            elif isinstance(pair_encoder, CrossEncoder | PolyEncoder):
                save_encoder_config(
                    draft / "encoder", pair_encoder.encoder.model, pair_encoder.encoder.tokenizer
                )
            save_model(draft, "paper", config, arrays_of(self.network))

    @classmethod
    def load(cls, folder: Path, config: Mapping[str, Any]) -> "PaperScorer":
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
            elif design.reader == "words":
                blank = torch.zeros(len(config["words"]), weights["reader.vectors"].shape[1])
                pair_encoder = WordVectorEncoder(design, config["words"], blank)
            network = Network(design, pair_encoder)
            load_arrays(network, weights)
        return cls(network)


def transformer_pair_encoder(design: Design, model: Any, tokenizer: Any) -> PairEncoder:
    """Build the cross-encoder or Poly-encoder that the design names around a transformer."""
    encoder = Transformer(model, tokenizer)
    if design.reader == "cross":
        return CrossEncoder(design, encoder)
    return PolyEncoder(design, encoder, Transformer(copy.deepcopy(model), tokenizer))
