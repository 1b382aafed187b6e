"""The network of a design: its pair encoder, features, context layer and head."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from unbraid.scorers.papers.batch import Batch
from unbraid.scorers.papers.design import Design
from unbraid.scorers.papers.encoders import PairEncoder
from unbraid.scorers.papers.features.names import NAMES, TIME_NAMES
from unbraid.scorers.papers.heads import HEADS

FEATURE_NAMES = {"none": (), "time": TIME_NAMES, "all": NAMES}


class BiLstm(nn.Module):
    """Lets each pair of a message see the others, in the order of the log (DialBERT eq. 5)."""

    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, design.lstm_width, bidirectional=True)

    def forward(self, vectors: Tensor, counts: Sequence[int]) -> Tensor:
        runs = vectors.split(list(counts))
        if len(set(counts)) == 1:  # The usual case, and much faster than packing.
            return self.lstm(torch.stack(runs, 1))[0].transpose(0, 1).flatten(0, 1)
        packed, _ = self.lstm(pack_sequence(list(runs), enforce_sorted=False))
        return torch.cat(unpack_sequence(packed))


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
        self.context = BiLstm(width, design) if design.context == "bilstm" else None
        self.dropout = nn.Dropout(design.dropout)
        self.head = HEADS[design.head](2 * design.lstm_width if self.context else width, design)

    def forward(self, batch: Batch) -> Tensor:
        """Return logits, shape (examples, window).

        Column k is the message k places earlier, or -inf if that was not among the pairs.
        """
        device = next(self.parameters()).device
        vectors = torch.from_numpy(batch.features).to(device, torch.float32)
        if self.reader:
            vectors = torch.cat([self.reduce(self.reader(batch)), vectors], 1)  # Findings eq. 7.
        if self.context:
            vectors = self.context(vectors, batch.counts)
        self_pairs = torch.from_numpy(np.flatnonzero(batch.distances == 0)[batch.rows])
        scores = self.head(self.dropout(vectors), self_pairs).float()

        # Later messages are context only: they can never be chosen.
        past = np.flatnonzero(batch.distances >= 0)
        logits = scores.new_full((len(batch.counts), self.design.window), -torch.inf)
        logits[batch.rows[past], batch.distances[past]] = scores[past]
        return logits
