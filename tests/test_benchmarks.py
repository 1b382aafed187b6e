import runpy
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"
SCRIPTS = sorted(path.relative_to(BENCHMARKS).as_posix() for path in BENCHMARKS.rglob("*.py"))


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_benchmark_imports_and_says_what_it_measures(name, monkeypatch):
    script = BENCHMARKS / name
    # Python puts a script's own folder on the path, and the scripts import their neighbours.
    monkeypatch.syspath_prepend(script.parent)

    assert runpy.run_path(str(script))["__doc__"]
