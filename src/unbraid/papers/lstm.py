"""Running an LSTM over sequences of different lengths."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def run_lstm(lstm: nn.LSTM, padded: Tensor, lengths: Tensor) -> Tensor:
    """Return the states of `padded`, shape (sequences, steps, width), with zeros on padding.

    The LSTM always runs in float32, since many CPUs have no half-precision kernel for it.
    """
    lengths = lengths.cpu()
    with torch.autocast(padded.device.type, enabled=False):
        if lengths.min() == padded.shape[1]:  # This is much faster than packing.
            return lstm(padded.float())[0]
        packed = pack_padded_sequence(padded.float(), lengths, True, enforce_sorted=False)
        return pad_packed_sequence(lstm(packed)[0], True, total_length=padded.shape[1])[0]
