"""Reading the labels in a row's `gold_` columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from unbraid.readers.channels.fragment import Gold
from unbraid.readers.tables.values import as_flag, as_id, as_list

COLUMNS = frozenset(
    ("gold_parent", "gold_thread", "gold_topic", "gold_request", "gold_answers", "gold_solves")
)


def add_labels(gold: Gold, id_: str, row: Sequence[Any], columns: Mapping[str, int]) -> None:
    """Note a row's labels. A row whose `context` column says yes has none."""
    if "context" in columns and as_flag(row[columns["context"]]):
        return
    cells = {name: row[at] for name, at in columns.items() if name in COLUMNS}
    if "gold_parent" in cells:
        ids = (as_id(each) for each in as_list(cells["gold_parent"], r"[,;|]|(?<=\d) (?=\d)"))
        parents = tuple(each for each in ids if each)
        gold.parents[id_] = parents or (id_,)
        if not parents and as_id(cells.get("gold_topic")) is None:
            gold.blank.add(id_)
    if (thread := as_id(cells.get("gold_thread"))) is not None:
        gold.threads[id_] = thread
    if (topic := as_id(cells.get("gold_topic"))) is not None:
        gold.roles.topics[id_] = topic
    if "gold_request" in cells:
        gold.roles.requests[id_] = as_flag(cells["gold_request"])
    if "gold_answers" in cells:
        gold.roles.answers[id_] = as_id(cells["gold_answers"])
    if "gold_solves" in cells:
        gold.roles.solves[id_] = as_id(cells["gold_solves"])
