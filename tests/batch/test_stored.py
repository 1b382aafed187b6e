"""Batch folders that a release wrote. Never remake the files under stored/."""

import json
import shutil
from pathlib import Path

import pytest

V1 = Path(__file__).parent.parent / "stored" / "v1"


@pytest.mark.parametrize("name", ["finished", "unfinished"])
def test_a_stored_folder_is_completed_with_the_links_that_the_release_gave(folders, name):
    shutil.copytree(V1 / "batch" / "archive", folders.archive, dirs_exist_ok=True)
    shutil.copytree(V1 / "batch" / name, folders.output)
    parts = sorted((V1 / "batch" / "finished").glob("part-*"))
    stored = [json.loads(line) for part in parts for line in part.read_bytes().splitlines()]

    folders.batch("--part-size", 50, "--model", V1 / "bundled" / "model")

    assert folders.manifest()["complete"]
    for record, line in zip(folders.records(), stored, strict=True):
        line["confidence"] = pytest.approx(line["confidence"], abs=1e-3)
        assert {field: record[field] for field in line} == line
        # The folder stays one table, so the parts that were there have the new fields too.
        assert record["topic"] == record["thread"]


def test_a_folder_made_by_a_model_with_heads_is_taken_up(folders):
    stored = V1.with_name("v2")
    shutil.copytree(stored / "batch" / "archive", folders.archive, dirs_exist_ok=True)
    shutil.copytree(stored / "batch" / "finished", folders.output)
    before = [(each["id"], each["parent"], each["topic"]) for each in folders.records()]

    folders.batch("--part-size", 50, "--model", stored / "model")

    assert [(each["id"], each["parent"], each["topic"]) for each in folders.records()] == before
