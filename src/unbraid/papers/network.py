"""The network of a design: its pair encoder, features, context layer and head."""

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.papers.baselines.masked_transformer import MaskedTransformer
from unbraid.papers.batch import Batch
from unbraid.papers.design import Design
from unbraid.papers.encoders import PairEncoder
from unbraid.papers.features.names import NAMES, TIME_NAMES
from unbraid.papers.heads import HEADS
from unbraid.papers.lstm import run_lstm

FEATURE_NAMES = {"none": (), "time": TIME_NAMES, "all": NAMES}


class BiLstm(nn.Module):
    """Lets each pair of a message see the others, in the order of the log (DialBERT eq. 5)."""

    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.width = 2 * design.lstm_width
        self.lstm = nn.LSTM(width, design.lstm_width, bidirectional=True, batch_first=True)

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        padded, present = batch.padded(vectors)
        return run_lstm(self.lstm, padded, torch.tensor(batch.counts))[present]


_CONTEXTS: dict[str, type[BiLstm | MaskedTransformer]] = {
    "bilstm": BiLstm,
    "masked": MaskedTransformer,
}


class Network(nn.Module):
    """Scores each message's candidates."""

    def __init__(self, design: Design, pair_encoder: PairEncoder | None) -> None:
        super().__init__()
        self.design = design
        # Saved weights are named after this attribute, so renaming it would break model folders.
        self.reader = pair_encoder
        width = pair_encoder.width if pair_encoder else 0
        # Findings eq. 6.
        self.reduce = nn.Linear(width, design.reduce_to) if design.reduce_to else nn.Identity()
        width = (design.reduce_to or width) + len(FEATURE_NAMES[design.features])
        self.context = (
            None if design.context == "none" else _CONTEXTS[design.context](width, design)
        )
        self.dropout = nn.Dropout(design.dropout)
        self.head = HEADS[design.head](self.context.width if self.context else width, design)

    def forward(self, batch: Batch) -> Tensor:
        """Return logits, shape (examples, window).

        Column k is the message k places earlier, or -inf if that was not among the pairs.
        """
        return self.logits(self.pair_vectors(batch), batch)

    def pair_vectors(self, batch: Batch) -> Tensor:
        """Return what the pair encoder and the features say of each pair: (pairs, width)."""
        device = next(self.parameters()).device
        vectors = torch.from_numpy(batch.features).to(device, torch.float32)
        if self.reader:
            vectors = torch.cat([self.reduce(self.reader(batch)), vectors], 1)  # Findings eq. 7.
        return vectors

    def logits(self, vectors: Tensor, batch: Batch) -> Tensor:
        """Finish `forward`, from what `pair_vectors` returned."""
        if self.context:
            vectors = self.context(vectors, batch)
        self_pairs = torch.from_numpy(np.flatnonzero(batch.distances == 0)[batch.rows])
        scores = self.head(self.dropout(vectors), self_pairs).float()

        # Later messages are context only: they can never be chosen.
        past = np.flatnonzero(batch.distances >= 0)
        logits = scores.new_full((len(batch.counts), self.design.window), -torch.inf)
        logits[batch.rows[past], batch.distances[past]] = scores[past]
        return logits
