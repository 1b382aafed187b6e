"""The two ways in which a network learns from a text encoder's vectors. Neither is saved.

Both take the table that `encoded_texts` makes, and rows of it. Row 0 stands for no vector.
"""

import torch
from torch import Tensor, nn

from unbraid.core.scores import Floats

_DROPOUT = 0.2

_COLUMN_WEIGHTS = (3.0, 3.0, 3.0, 2.0, 1.0, *[0.3] * 27)
"""Of the table's first columns. The encoder's own verdicts count more than its components."""


class EncodedInput(nn.Module):
    """Gives each message's vector to a teacher, as a share of its own vector of that message."""

    table: Tensor

    def __init__(self, table: Floats, width: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.from_numpy(table), persistent=False)
        self.layer = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(table.shape[1], width, False))

    def forward(self, rows: Tensor) -> Tensor:
        share: Tensor = self.layer(self.table[rows])
        return share


class Imitation(nn.Module):
    """The squared error with which a network's own vectors of messages predict the encoder's.

    Every message teaches this, and says far more about its wording than its few labels do.
    """

    table: Tensor

    def __init__(self, table: Floats, width: int) -> None:
        super().__init__()
        columns = len(_COLUMN_WEIGHTS)
        self.register_buffer("table", torch.from_numpy(table[:, :columns]), persistent=False)
        self.layer = nn.Linear(width, columns)

    def forward(self, own: Tensor, rows: Tensor) -> Tensor:
        errors: Tensor = (self.layer(own) - self.table[rows]) ** 2
        return (errors @ errors.new_tensor(_COLUMN_WEIGHTS) * (rows != 0)).sum()
