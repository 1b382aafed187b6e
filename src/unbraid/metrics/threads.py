"""Metrics of threads and topics. All logs are pooled into one table, not averaged."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes
from unbraid.metrics.aggregate import Counts, Figures, Tally, precision_recall

_OF_TOPICS = ("messages", "paired", "exact_matched", "exact_predicted", "exact_gold")


def thread_counts(gold: Sequence[Hashable], predicted: Sequence[Hashable]) -> Counts:
    """Compare the threads of one log's labelled messages, given in order."""
    true, said = _numbered(gold), _numbered(predicted)
    cells, cell_of, overlap = np.unique(
        true * len(true) + said, return_inverse=True, return_counts=True
    )
    rows, columns = np.divmod(cells, len(true))
    # For each message: the size of its true thread, of its predicted one, and of their overlap.
    in_true, in_said, in_both = np.bincount(true)[true], np.bincount(said)[said], overlap[cell_of]
    best_f = np.zeros(len(true))
    np.maximum.at(best_f, true, 2 * in_both / (in_true + in_said))
    opens_true, opens_said = _opens(true) & (in_true > 1), _opens(said) & (in_said > 1)
    # For each message and each of the three before it: do both agree on sharing a thread?
    agreed = np.zeros(len(true))
    for k in (1, 2, 3):
        agreed[k:] += (true[k:] == true[:-k]) == (said[k:] == said[:-k])
    return {
        "messages": np.ones(len(true)),
        "variation": np.log2(in_true * in_said / in_both**2),
        "pairs_shared": (in_both - 1) / 2,
        "pairs_gold": (in_true - 1) / 2,
        "pairs_predicted": (in_said - 1) / 2,
        "paired": _best_pairing(rows, columns, overlap)[true] == said,
        "exact_matched": opens_true & (in_both == in_true) & (in_both == in_said),
        "exact_predicted": opens_said,
        "exact_gold": opens_true,
        "shen": best_f[true],
        "neighbours": np.arange(len(true)).clip(max=3),
        "neighbours_agreed": agreed,
    }


def topic_counts(gold: Sequence[Hashable], predicted: Sequence[Hashable]) -> Counts:
    """Compare topics just as threads are compared."""
    counts = thread_counts(gold, predicted)
    return {f"topic_{name}": counts[name] for name in _OF_TOPICS}


def topic_figures(tally: Tally) -> Figures:
    """Return the topics' one-to-one overlap and exact match; nothing if none were counted."""
    if not tally.get("topic_messages"):
        return {}
    total, paired, *exact = (tally[f"topic_{name}"] for name in _OF_TOPICS)
    return {"topic_one_to_one": 100 * paired / total, **precision_recall("topic_exact", *exact)}


def thread_figures(tally: Tally) -> Figures:
    """Return VI, ARI, one-to-one overlap, exact match, Shen-F and Local-3."""
    if not (total := tally.get("messages")):
        return {}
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


def _opens(threads: Indexes) -> NDArray[np.bool_]:
    """Say whether each message is its thread's first. Threads are numbered as they open."""
    return np.diff(np.maximum.accumulate(threads), prepend=-1) > 0


def _adjusted_rand(tally: Tally) -> float:
    both, true, said = (tally[f"pairs_{kind}"] for kind in ("shared", "gold", "predicted"))
    by_chance = true * said / max(tally["messages"] * (tally["messages"] - 1) / 2, 1)
    at_most = (true + said) / 2
    return 100.0 if at_most == by_chance else 100 * (both - by_chance) / (at_most - by_chance)


def _best_pairing(rows: Indexes, columns: Indexes, overlap: Indexes) -> Indexes:
    """Return each row's column in the one-to-one pairing that shares the most messages."""
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver must pair every row, so each row gets a spare column of its own. Every weight is
    # raised by 1, since the solver reads a weight of 0 as a missing edge.
    table = csr_array((overlap + 1.0, (rows.astype(np.int32), columns.astype(np.int32))))
    padded = hstack([table, eye_array(table.shape[0])], format="csr")
    return min_weight_full_bipartite_matching(padded, maximize=True)[1]
