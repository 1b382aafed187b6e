"""The encoders that turn the text of a pair of messages into one vector.

A design chooses one with its setting `reader`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from unbraid.core.messages import Message
from unbraid.papers.batch import Batch, Text
from unbraid.papers.design import Design
from unbraid.papers.features.lines import line_of, words_of
from unbraid.papers.transformer import Tokens, Transformer


class PairEncoder(nn.Module, ABC):
    """Gives each pair of a batch a vector of `width` numbers."""

    width: int

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design

    @abstractmethod
    def prepare(self, messages: Sequence[Message]) -> list[Text]:
        """Return each message in the form in which `forward` takes it."""


class VocabularyEncoder(PairEncoder):
    """Reads messages as fixed word vectors."""

    vectors: Tensor

    def __init__(self, design: Design, words: Sequence[str], vectors: Tensor) -> None:
        super().__init__(design)
        self.words = list(words)
        # Row 0 stands for every unknown word.
        self._ids = {word: row for row, word in enumerate(words, 1)}
        self.register_buffer("vectors", torch.cat([vectors.mean(0, keepdim=True), vectors]))

    def word_ids(self, message: Message) -> list[int]:
        """Return the rows in `vectors` of a message's first words: at least one."""
        words = words_of(message)[: self.design.message_tokens]
        return [self._ids.get(word, 0) for word in words] or [0]


class WordVectorEncoder(VocabularyEncoder):
    """The maximum and the mean of the word vectors of both messages (Kummerfeld et al.)."""

    def __init__(self, design: Design, words: Sequence[str], vectors: Tensor) -> None:
        super().__init__(design, words, vectors)
        self.width = 4 * vectors.shape[1]

    def prepare(self, messages: Sequence[Message]) -> list[Text]:
        texts = list(map(self.word_ids, messages))
        ids = torch.tensor(list(chain.from_iterable(texts)))
        starts = torch.tensor([0, *accumulate(map(len, texts[:-1]))])
        bags = [embedding_bag(ids, self.vectors.cpu(), starts, mode=m) for m in ("max", "mean")]
        return list(torch.cat(bags, 1).numpy())

    def forward(self, batch: Batch) -> Tensor:
        pairs = np.stack([batch.messages[batch.rows], batch.others], axis=1)
        return torch.from_numpy(np.array(batch.texts)[pairs]).flatten(1).to(self.vectors.device)


class TransformerPairEncoder(PairEncoder):
    """Encodes each message as `<speaker> text` with a Hugging Face encoder."""

    def __init__(self, design: Design, encoder: Transformer) -> None:
        super().__init__(design)
        self.encoder = encoder
        self.width = encoder.width

    def prepare(self, messages: Sequence[Message]) -> list[Text]:
        return self.encoder.tokenize(list(map(line_of, messages)), self.design.message_tokens)


class CrossEncoder(TransformerPairEncoder):
    """Encodes `[CLS] message [SEP] candidate [SEP]` (DialBERT eq. 3 and 4, Findings eq. 5)."""

    def forward(self, batch: Batch) -> Tensor:
        pairs = zip(batch.messages[batch.rows], batch.others, strict=True)
        limit = self.design.pair_tokens
        inputs = [self.encoder.frame(batch.texts[a], batch.texts[b], limit=limit) for a, b in pairs]
        return self.encoder(inputs, pooler=self.design.pooling == "pooler")


class SingleEncoder(TransformerPairEncoder):
    """Encodes the candidate alone, and leaves it to the context layer to compare messages."""

    def forward(self, batch: Batch) -> Tensor:
        vectors = self.encoder(list(map(self.encoder.frame, batch.texts)))
        return vectors[torch.from_numpy(batch.others)]


class PolyEncoder(TransformerPairEncoder):
    """The Poly-encoder of Humeau et al., which encodes message and candidate apart.

    A pair's vector is the element-wise product of the two sides: its sum is their dot product.
    """

    def __init__(self, design: Design, encoder: Transformer, candidates: Transformer) -> None:
        super().__init__(design, encoder)
        self.candidates = candidates
        self.codes = nn.Parameter(torch.randn(design.codes, self.width) * self.width**-0.5)

    def forward(self, batch: Batch) -> Tensor:
        views = self.encode_messages([batch.texts[at] for at in batch.messages])
        candidates = self.encode_candidates(batch.texts)[torch.from_numpy(batch.others)]
        padded, present = batch.padded(candidates)
        return attend(views, padded)[present]

    def encode_messages(self, texts: Sequence[Tokens]) -> Tensor:
        """Let each code attend over each message's tokens: shape (messages, codes, width)."""
        states = self.encoder.states([self.encoder.frame(text) for text in texts])
        return torch.stack([(self.codes @ each.T).softmax(-1) @ each for each in states])

    def encode_candidates(self, texts: Sequence[Tokens]) -> Tensor:
        """Return one vector for each candidate: shape (candidates, width)."""
        return self.candidates([self.candidates.frame(text) for text in texts])


def attend(views: Tensor, candidates: Tensor) -> Tensor:
    """Let candidates (messages, k, width) attend over views (messages, codes, width).

    Returns:
        Each candidate times what it attended to, shape (messages, k, width).
    """
    return (candidates @ views.mT).softmax(-1) @ views * candidates
