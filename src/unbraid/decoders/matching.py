"""Choosing all parents together, as a maximum-weight bipartite matching (Findings 5.3 and 8.4).

Each message takes at most one parent, and each parent at most as many replies as its count. A
message that opens a thread counts as a reply to itself, as in the paper's Figure 4.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes, Scores, offsets_of
from unbraid.decoders.greedy import greedy

FLOOR = -10.0
"""Subtracted from each log-probability, since the matching needs positive edge weights."""


def match(scores: Scores, counts: Indexes, competing: NDArray[np.bool_] | None = None) -> Indexes:
    """Return one parent for each message. One that is left unmatched takes its greedy parent.

    Args:
        counts: How many replies each message of the channel may receive, by index.
        competing: Which of the scored messages take part; by default, all.
    """
    weights = scores.log_probs.astype(np.float64) - FLOOR
    rows = scores.children - scores.first
    kept = (weights > 0) & (counts[scores.parents] > 0)
    if competing is not None:
        kept &= competing[rows]
    offsets = offsets_of(np.bincount(rows[kept], minlength=len(scores)))
    matched = heaviest_matching(offsets, scores.parents[kept], weights[kept], counts)
    return np.where(matched >= 0, matched, greedy(scores))


def match_oracle(scores: Scores, gold: Mapping[int, tuple[int, ...]]) -> Indexes:
    """Match with the true counts. Only labelled messages compete, each for its latest parent."""
    stop = scores.first + len(scores)
    counts = np.bincount([max(parents) for parents in gold.values()], minlength=stop)
    return match(scores, counts, np.isin(np.arange(scores.first, stop), list(gold)))


def heaviest_matching(
    offsets: Indexes, columns: Indexes, weights: NDArray[np.float64], capacities: Indexes
) -> Indexes:
    """Return each row's column in a matching of the greatest weight, or -1 if it has none.

    The edges of row r are at `offsets[r]:offsets[r + 1]`. Rows are added one at a time along a
    shortest augmenting path, as in the Hungarian method, so the result is exact. A search touches
    only the rows that compete with the new one, and in a chat those are near it.
    """
    # scipy's min_weight_full_bipartite_matching gives the same result, but its time grows with the
    # square of the log: on 80,000 lines of #ubuntu it took 25 s, and this took 1 s.
    solver = _Solver(offsets.tolist(), columns, weights, capacities.tolist())
    for row in range(len(offsets) - 1):
        solver.add(row)
    return np.array([column for column, _ in solver.held], np.int64)


_NONE = -1
"""The column of a row that has none. It weighs nothing and is never full."""


class _Solver:
    """Keeps a price for each column, so that each row's column has its best weight minus price.

    Only a full column has a price above 0, which makes the matching optimal by duality.
    """

    def __init__(
        self, offsets: list[int], columns: Indexes, weights: NDArray[np.float64], room: list[int]
    ) -> None:
        self._offsets, self._columns, self._weights = offsets, columns.data, weights.data
        self._room = [*room, len(offsets)]
        self._prices = [0.0] * len(self._room)
        self._holders: defaultdict[int, set[int]] = defaultdict(set)
        self.held: list[tuple[int, float]] = []

    def add(self, new: int) -> None:
        """Give a row a column, moving others along the chain that loses the least."""
        self.held.append((_NONE, 0.0))
        prices, losses = self._prices, {}
        # For each column: the least loss at which a row can move in, that row, and the weight.
        moves: dict[int, tuple[float, int, float]] = {}
        frontier: list[tuple[float, int]] = []
        self._relax_edges(new, 0.0, moves, frontier)
        while True:
            loss, column = heapq.heappop(frontier)
            if column in losses:
                continue
            if self._room[column]:
                break
            losses[column] = loss
            # This column's path is final. -inf keeps a rounding error from replacing it.
            moves[column] = (-np.inf, *moves[column][1:])
            for row in self._holders[column]:
                self._relax_edges(row, loss + self.held[row][1] - prices[column], moves, frontier)

        for full, its_loss in losses.items():
            prices[full] += loss - its_loss
        self._room[column] -= 1
        while True:
            _, row, weight = moves[column]
            left = self.held[row][0]
            self.held[row] = column, weight
            self._holders[column].add(row)
            if row == new:
                return
            self._holders[left].remove(row)
            column = left

    def _relax_edges(
        self,
        row: int,
        base: float,
        moves: dict[int, tuple[float, int, float]],
        frontier: list[tuple[float, int]],
    ) -> None:
        span = slice(self._offsets[row], self._offsets[row + 1])
        edges = zip(self._columns[span], self._weights[span], strict=True)
        for column, weight in ((_NONE, 0.0), *edges):
            loss = base - weight + self._prices[column]
            if column not in moves or loss < moves[column][0]:
                moves[column] = loss, row, weight
                heapq.heappush(frontier, (loss, column))
