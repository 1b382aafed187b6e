"""The default model's network, on numpy. `training/network.py` has the same on PyTorch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from unbraid.core.scores import Floats, Indexes
from unbraid.scorers.default.features.extractor import Arrived, Described
from unbraid.scorers.default.features.lexicon import SPECIAL
from unbraid.scorers.default.features.meanings import Meanings
from unbraid.scorers.default.padding import Group, by_length
from unbraid.scorers.default.shapes import BARRED, DOT_WIDTH, DOTS, NEAR, Sizes

_TILE = 8


class Logits(NamedTuple):
    """Logits for some messages. The last two are None if the network has no heads.

    Attributes:
        links: Shape (messages, candidates), and so has `topic_starts`.
        roles: Shape (messages, 3): being a request, an answer and a solution.
    """

    links: Floats
    topic_starts: Floats | None = None
    roles: Floats | None = None


class Network:
    """Encodes each message once, then scores it with each of its candidates.

    Every product is a stack of small ones of one shape. BLAS then sums in the same order however
    many messages come at once, so that a stream gives the very numbers that a file does.
    """

    def __init__(self, weights: Mapping[str, Floats], meanings: Meanings | None) -> None:
        self._weights, self._meanings, self._sizes = weights, meanings, Sizes.of(weights)
        self.has_heads = meanings is not None
        self._topic_weights = weights["rarity"].copy()
        self._topic_weights[: len(SPECIAL)] = 0
        self._topics = weights["topics"] * self._topic_weights[:, None]
        self._phrase_parts = np.split(weights["phrase"], 3) if meanings else []

    def encode(self, arrived: Arrived) -> tuple[Floats, Floats]:
        """Return a row for each message: its own vector, and its parent row.

        A parent row holds its share of a pair's first layer, its keys for the learned dot products,
        the unit vectors of its subject, and the summary that its neighbours see.
        """
        weights, tokens, width = self._weights, arrived.tokens, self._sizes.word
        last = tokens.counts.cumsum() - 1
        first = last - tokens.counts + 1
        # Words repeat, so each distinct token is looked up and projected only once.
        distinct, places = np.unique(tokens.words << 32 | tokens.meanings, return_inverse=True)
        table = self._token_table(distinct >> 32, distinct & 0xFFFFFFFF)
        groups = by_length(places, tokens.counts, blank=len(table) - 1)
        sums = np.empty((len(first), table.shape[1]), np.float32)
        for messages, rows in groups:
            sums[messages] = table.take(rows[1:-1], axis=0).sum(axis=0)
        vectors, subjects = table[:, :width], [_unit(sums[:, width : 2 * width])]
        phrases: list[Floats] = []
        if self._meanings:
            subjects.append(_unit(sums[:, 2 * width :]))
            phrases.append(self._phrases(vectors, groups, len(first)))
        bag = sums[:, :width]
        bag /= np.sqrt(tokens.counts, dtype=np.float32)[:, None]
        landmarks = vectors[places[np.array([first, np.minimum(first + 1, last), last]).T]]
        inputs: list[Floats] = [
            arrived.features.T,
            bag,
            landmarks.reshape(len(first), -1),
            *phrases,
        ]
        own = _relu(_product(inputs, weights["message"]) + weights["message_bias"])
        summaries = [_product([own], weights["summary"])] if self._meanings else []
        return own, np.concatenate(
            [_product([own], weights["parent"]), *subjects, *summaries], axis=1
        )

    def _token_table(self, words: Indexes, meanings: Indexes) -> Floats:
        """Return each token's vector and its share of each subject, and last a row of zeros."""
        weights, width = self._weights, self._sizes.word
        parts = [weights["words"].take(words, axis=0), self._topics.take(words, axis=0)]
        if self._meanings:
            projected = _product([self._meanings.vectors(meanings)], weights["meaning"])
            parts[0] += projected[:, :width]
            parts.append(projected[:, width:] * weights["rarity"].take(words)[:, None])
        table = np.zeros((len(words) + 1, 2 * width + self._sizes.subject), np.float32)
        np.concatenate(parts, axis=1, out=table[:-1])
        return table

    def _phrases(self, vectors: Floats, groups: Sequence[Group], count: int) -> Floats:
        """Return the strongest response of each filter to any three tokens in a row."""
        # A token has three shares of a response: as the left, the middle and the right one.
        tiles = _tiles([vectors])
        left, middle, right = (_times(tiles, part, len(vectors)) for part in self._phrase_parts)
        middle[-1] = -np.inf  # No response is centred on the padding.
        strongest = np.empty((count, self._sizes.phrase), np.float32)
        for messages, rows in groups:
            responses = middle.take(rows[1:-1], axis=0)
            responses += left.take(rows[:-2], axis=0)
            responses += right.take(rows[2:], axis=0)
            strongest[messages] = responses.max(axis=0)
        return strongest

    def score(
        self, described: Described, own: Floats, parent_rows: Floats, first_row: int
    ) -> Logits:
        """Score some messages. Row 0 of `parent_rows` is the spoken message number `first_row`."""
        weights, first = self._weights, self._sizes.first
        rows = np.maximum(described.numbers - first_row, 0)
        inputs = [own, described.later.T]
        if self._meanings:
            inputs += self._surroundings(described.around, parent_rows, rows[:, 0], first_row)
        child = _product(inputs, weights["child"]) + weights["child_bias"]
        keys = parent_rows[:, first : parent_rows.shape[1] - self._sizes.summary].take(rows, axis=0)
        dots = self._queries(child, keys[:, 0]) @ keys.transpose(0, 2, 1)
        # With a spare row, features do not lie a power of two apart and crowd the CPU's cache.
        pairs = np.empty((len(weights["pair"]), len(rows) + 1, rows.shape[1]), np.float32)[:, :-1]
        np.concatenate([described.pairs, dots.transpose(1, 0, 2)], out=pairs)
        hidden = pairs.transpose(1, 2, 0) @ weights["pair"]
        hidden += parent_rows[:, :first].take(rows, axis=0)
        hidden += child[:, None, :first]
        _relu(hidden)
        if described.numbers[:, -1].min() < 0:
            hidden[described.numbers < 0] = 0
        # Each candidate is scored beside the strongest signs that any of its rivals shows.
        strongest = _strongest(hidden)
        second = hidden @ weights["second"]
        second += (_product([strongest], weights["rivals"]) + weights["second_bias"])[:, None]
        links = _relu(second) @ weights["link"]
        if not self._meanings:
            return Logits(links)
        links[~described.allowed] = BARRED
        shares = np.exp(links - links.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        likely = (shares[:, None] @ hidden)[:, 0]
        seen = _product([*inputs, likely, strongest, shares[:, :1]], weights["head"])
        heads = _product([_relu(seen + weights["head_bias"])], weights["outputs"])
        heads += weights["outputs_bias"]
        return Logits(links, second @ weights["topic_start"] + heads[:, :1], heads[:, 1:])

    def _queries(self, child: Floats, keys: Floats) -> Floats:
        """Lay out what each message asks of its candidates, so that one product gives each dot."""
        first, sizes = self._sizes.first, self._sizes
        widths = [DOT_WIDTH] * DOTS + [sizes.word] + [sizes.subject] * bool(sizes.subject)
        asked = np.concatenate([child[:, first:], keys[:, DOTS * DOT_WIDTH :]], axis=1)
        queries, start = np.zeros((len(child), len(widths), asked.shape[1]), np.float32), 0
        for row, width in enumerate(widths):
            queries[:, row, start : start + width] = asked[:, start : start + width]
            start += width
        return queries

    def _surroundings(
        self, around: Indexes, parent_rows: Floats, own: Indexes, first_row: int
    ) -> list[Floats]:
        """Return the neighbours' summaries, and the similarity of the subjects around each."""
        sizes = self._sizes
        width = sizes.word + sizes.subject
        tails = parent_rows[:, -width - sizes.summary :]
        near = tails.take(np.maximum(around - first_row, 0), axis=0)
        near[around < 0] = 0
        before = _unit(near[:, :NEAR, :width].sum(axis=1))
        after = _unit(near[:, NEAR : 2 * NEAR, :width].sum(axis=1))
        here = tails[own, :width]
        alike = np.array([before * here, after * here, before * after]).sum(axis=2).T
        return [near[:, 2 * NEAR :, width:].reshape(len(own), -1), alike]


def _relu(values: Floats) -> Floats:
    """Raise negative values to 0, in place. numpy is twice as fast with zeros in an array."""
    return np.maximum(values, np.zeros(values.shape[1:], np.float32), out=values)


def _strongest(hidden: Floats) -> Floats:
    """Return the maximum over the candidates. Folding them in halves makes fewer, longer loops."""
    while (count := hidden.shape[1]) > 1:
        hidden = np.maximum(hidden[:, : -(-count // 2)], hidden[:, count // 2 :])
    return hidden[:, 0]


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)), 1e-6)


def _product(parts: Sequence[Floats], matrix: Floats) -> Floats:
    """Multiply the parts, side by side, by a matrix, `_TILE` rows at a time."""
    return _times(_tiles(parts), matrix, len(parts[0]))


def _tiles(parts: Sequence[Floats]) -> Floats:
    size, width = len(parts[0]), sum(part.shape[1] for part in parts)
    rows = np.empty((-size // _TILE * -_TILE, width), np.float32)
    np.concatenate(parts, axis=1, out=rows[:size])
    rows[size:] = 0
    return rows.reshape(-1, _TILE, width)


def _times(tiles: Floats, matrix: Floats, size: int) -> Floats:
    return (tiles @ matrix).reshape(-1, matrix.shape[1])[:size]
