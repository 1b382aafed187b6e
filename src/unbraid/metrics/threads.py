"""Metrics of threads. All logs are pooled into one table, not averaged."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from unbraid.core.scores import Indexes
from unbraid.metrics.aggregate import Figures, Tally, precision_recall


def thread_tally(gold: Sequence[Hashable], predicted: Sequence[Hashable]) -> Tally:
    """Compare the threads of one log's labelled messages, given in order."""
    true, said = _numbered(gold), _numbered(predicted)
    true_sizes, said_sizes = np.bincount(true), np.bincount(said)
    cells, overlap = np.unique(true * len(true) + said, return_counts=True)
    rows, columns = np.divmod(cells, len(true))
    row_sizes, column_sizes = true_sizes[rows], said_sizes[columns]
    best_f = np.zeros(len(true_sizes))
    np.maximum.at(best_f, rows, 2 * overlap / (row_sizes + column_sizes))
    # For each message and each of the three before it: do both agree on sharing a thread?
    agreed = np.concatenate([(true[k:] == true[:-k]) == (said[k:] == said[:-k]) for k in (1, 2, 3)])
    counts = {
        "messages": len(true),
        "variation": (overlap * np.log2(row_sizes * column_sizes / overlap**2)).sum(),
        "pairs_shared": _pairs(overlap).sum(),
        "pairs_gold": _pairs(true_sizes).sum(),
        "pairs_predicted": _pairs(said_sizes).sum(),
        "paired": _best_pairing(rows, columns, overlap),
        "exact_matched": ((overlap == row_sizes) & (overlap == column_sizes) & (overlap > 1)).sum(),
        "exact_predicted": (said_sizes > 1).sum(),
        "exact_gold": (true_sizes > 1).sum(),
        "shen": (best_f * true_sizes).sum(),
        "neighbours": len(agreed),
        "neighbours_agreed": agreed.sum(),
    }
    return {name: float(count) for name, count in counts.items()}


def thread_figures(tally: Tally) -> Figures:
    """Return VI, ARI, one-to-one overlap, exact match, Shen-F and Local-3."""
    total = tally["messages"]
    exact = (tally[f"exact_{kind}"] for kind in ("matched", "predicted", "gold"))
    figures = {
        "vi": 100 * (1 - tally["variation"] / total / math.log2(total)) if total > 1 else 100.0,
        "ari": _adjusted_rand(tally),
        "one_to_one": 100 * tally["paired"] / total,
        **precision_recall("exact", *exact),
        "shen_f": 100 * tally["shen"] / total,
    }
    if tally["neighbours"]:
        figures["local_3"] = 100 * tally["neighbours_agreed"] / tally["neighbours"]
    return figures


def _numbered(threads: Sequence[Hashable]) -> Indexes:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in threads], np.int64)


def _pairs(sizes: Indexes) -> Indexes:
    return sizes * (sizes - 1) // 2


def _adjusted_rand(tally: Tally) -> float:
    both, true, said = (tally[f"pairs_{kind}"] for kind in ("shared", "gold", "predicted"))
    by_chance = true * said / max(tally["messages"] * (tally["messages"] - 1) / 2, 1)
    at_most = (true + said) / 2
    return 100.0 if at_most == by_chance else 100 * (both - by_chance) / (at_most - by_chance)


def _best_pairing(rows: Indexes, columns: Indexes, overlap: Indexes) -> int:
    """Return the most messages that a one-to-one pairing of threads can share."""
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver must pair every row, so each row gets a spare column of its own. Every weight is
    # raised by 1, since the solver reads a weight of 0 as a missing edge.
    table = csr_array((overlap + 1.0, (rows.astype(np.int32), columns.astype(np.int32))))
    padded = hstack([table, eye_array(table.shape[0])], format="csr")
    paired = min_weight_full_bipartite_matching(padded, maximize=True)
    return round(padded[paired].sum()) - table.shape[0]
