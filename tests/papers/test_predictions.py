"""The committed test predictions score what docs/papers.md says."""

import json
import os
from pathlib import Path

import pytest

import unbraid

ROOT = Path(__file__).parents[2]
TEST = Path(os.environ.get("UNBRAID_DATA", "")) / "irc-disentanglement" / "test"
THREADS = ("vi", "ari", "one_to_one", "exact_p", "exact_r", "exact_f1")
LINKS = ("link_p", "link_r", "link_f1", "vi", "one_to_one", "exact_f1")
QUEUE = (ROOT / "benchmarks" / "papers" / "queue.jsonl").read_text(encoding="utf-8").splitlines()
SMALL = [name for line in QUEUE if (name := json.loads(line)["run"]).endswith("-small")]


@pytest.mark.skipif(not TEST.is_dir(), reason="needs the corpus in UNBRAID_DATA")
@pytest.mark.parametrize(
    ("name", "columns"),
    [("dialbert", THREADS), ("dialbert-no-bilstm", THREADS), ("bert-mf", LINKS)],
)
def test_the_table_has_the_scores_of_the_predictions(name, columns):
    predictions = ROOT / "benchmarks" / "papers" / "predictions" / f"{name}.test.graphs.txt"
    lines = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8").splitlines()
    (row,) = [line for line in lines if f"/{name}.test.graphs.txt)" in line]

    figures = unbraid.evaluate(TEST, predictions)

    assert [name for name in columns if f"/ **{figures[name]:.1f}** |" not in row] == []


@pytest.mark.skipif(not TEST.is_dir(), reason="needs the corpus in UNBRAID_DATA")
@pytest.mark.parametrize("name", SMALL)
def test_the_table_of_small_runs_has_the_scores_of_their_predictions(name):
    predictions = ROOT / "benchmarks" / "papers" / "predictions" / f"{name}.test.graphs.txt"
    lines = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8").splitlines()
    (row,) = [line for line in lines if line.startswith(f"| `{name}`")]

    figures = unbraid.evaluate(TEST, predictions)

    shown = [float(cell) for cell in row.split("|")[2:6]]
    wanted = [figures[key] for key in ("link_f1", "vi", "one_to_one", "exact_f1")]
    assert shown == pytest.approx(wanted, abs=0.06)
