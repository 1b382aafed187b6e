"""Building the pair encoder that a design names."""

import copy
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from unbraid.papers.baselines.decomposable_attention import DecomposableAttention
from unbraid.papers.baselines.esim import Esim
from unbraid.papers.design import Design
from unbraid.papers.encoders import (
    CrossEncoder,
    PairEncoder,
    PolyEncoder,
    SingleEncoder,
    WordVectorEncoder,
)
from unbraid.papers.transformer import Transformer


def transformer_pair_encoder(design: Design, model: Any, tokenizer: Any) -> PairEncoder:
    """Build the design's pair encoder around a Hugging Face encoder."""
    encoder = Transformer(model, tokenizer)
    if design.reader == "poly":
        return PolyEncoder(design, encoder, Transformer(copy.deepcopy(model), tokenizer))
    return (CrossEncoder if design.reader == "cross" else SingleEncoder)(design, encoder)


def word_pair_encoder(design: Design, words: Sequence[str], vectors: Tensor) -> PairEncoder:
    """Build the design's pair encoder around word vectors, shape (words, width)."""
    if design.reader == "words":
        return WordVectorEncoder(design, words, vectors)
    return (Esim if design.reader == "esim" else DecomposableAttention)(design, words, vectors)
