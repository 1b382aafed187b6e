"""The bundled sentence encoder: a six-layer transformer, run on numpy.

`models/encoder/README.md` says where its weights come from and how they are packed.
"""

from array import array
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from unbraid.core.scores import Floats, offsets_of
from unbraid.insights.words.subwords import END, START, Subwords

WEIGHTS = Path(__file__).parents[2] / "models" / "encoder" / "model.safetensors"

WIDTH, LAYERS = 384, 6
MOST_TOKENS = 126
_HEADS = 12

LEVELS = np.array([-1.51, -0.453, 0.453, 1.51], np.float32)
"""What the two bits of a number in a token's vector stand for: the four values that lose least
of a normal distribution."""

SHIFTS = np.array([6, 4, 2, 0], np.uint8)


class Encoder:
    """Turns texts into vectors, in which those of like meaning lie close together."""

    def __init__(self) -> None:
        stored = load_file(WEIGHTS)
        tokens = stored.pop("tokens").tobytes().decode().split("\n")
        self.subwords = Subwords(tokens, array("f", stored.pop("token_scores").tobytes()))
        self._codes = stored.pop("token_codes")
        self._arrays = {name: each.astype(np.float32) for name, each in stored.items()}
        for name, each in stored.items():
            if each.dtype == np.int8:
                self._arrays[name] *= self._arrays[f"{name}.scale"]

    def encode(self, texts: Sequence[Sequence[int]]) -> Floats:
        """Return a row of length one for each text, given as up to `MOST_TOKENS` tokens.

        The texts are laid end to end, so that no work is spent on padding.
        """
        starts = offsets_of(np.array([len(each) + 2 for each in texts]))
        spans = [slice(*each) for each in pairwise(starts.tolist())]
        states = self._normed("input", self._embedded(texts))
        for layer in range(LAYERS):
            # A text's vector is that of its first token, so the last layer needs no others.
            is_last = layer == LAYERS - 1
            wanted = states[starts[:-1]] if is_last else states
            queries = self._linear(f"{layer}.query", wanted)
            keys, values = (self._linear(f"{layer}.{name}", states) for name in ("key", "value"))
            mixed = [
                _attention(
                    queries[at : at + 1] if is_last else queries[own], keys[own], values[own]
                )
                for at, own in enumerate(spans)
            ]
            states = wanted + self._linear(f"{layer}.mix", np.concatenate(mixed))
            states = self._normed(f"{layer}.mixed", states)
            states += self._linear(f"{layer}.down", _gelu(self._linear(f"{layer}.up", states)))
            states = self._normed(f"{layer}.output", states)
        return states / np.linalg.norm(states, axis=1, keepdims=True)

    def _embedded(self, texts: Sequence[Sequence[int]]) -> Floats:
        numbers = np.array([number for each in texts for number in (START, *each, END)])
        places = np.concatenate([np.arange(len(each) + 2) for each in texts])
        digits, arrays = self._codes[numbers, :, None] >> SHIFTS & 3, self._arrays
        vectors = LEVELS[digits].reshape(-1, WIDTH) * arrays["token_scales"][numbers, None]
        vectors = vectors * arrays["token_spread"] + arrays["token_mean"]
        # The two tokens that every text has are kept exactly.
        is_frame = numbers <= END
        vectors[is_frame] = arrays["frame"][numbers[is_frame]]
        return vectors + arrays["positions"][places]

    def _linear(self, name: str, rows: Floats) -> Floats:
        rows = rows @ self._arrays[name]
        rows += self._arrays[f"{name}.bias"]
        return rows

    def _normed(self, name: str, rows: Floats) -> Floats:
        rows -= rows.mean(axis=1, keepdims=True)
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows) / WIDTH + 1e-12)[:, None]
        rows *= self._arrays[name]
        rows += self._arrays[f"{name}.bias"]
        return rows


@cache
def usual_vector() -> Floats:
    """Return the mean vector of requests for help, without loading the encoder."""
    with safe_open(WEIGHTS, "numpy") as file:
        return file.get_tensor("usual")


@cache
def bundled_encoder() -> Encoder:
    """Return the encoder, which is loaded on first use."""
    return Encoder()


def _attention(queries: Floats, keys: Floats, values: Floats) -> Floats:
    size = WIDTH // _HEADS
    queries, keys, values = (
        each.reshape(-1, _HEADS, size).swapaxes(0, 1) for each in (queries, keys, values)
    )
    weights = keys @ (queries * size**-0.5).swapaxes(1, 2)
    weights -= weights.max(axis=1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return (weights.swapaxes(1, 2) @ values).swapaxes(0, 1).reshape(-1, WIDTH)


def _gelu(rows: Floats) -> Floats:
    """Apply the usual approximation by tanh in place, on blocks that fit the processor's cache."""
    for start in range(0, len(rows), 32):
        block = rows[start : start + 32]
        gate = block * block
        gate *= 0.0356774
        gate += 0.7978846
        gate *= block
        np.tanh(gate, out=gate)
        gate += 1
        gate *= 0.5
        block *= gate
    return rows
