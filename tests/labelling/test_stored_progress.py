"""A progress file that a release wrote. Never remake the files under stored/."""

import json
import shutil
from pathlib import Path

V2 = Path(__file__).parent.parent / "stored" / "v2"


def test_labels_that_were_paid_for_are_not_asked_for_again(run, mock, output):
    shutil.copy(V2 / "label" / ".labels.jsonl.progress", output.parent)
    options = "--llm", mock.url, "--llm-model", "tiny", "--sheet-size", 60, "-o", output

    run("label", V2 / "chat.jsonl", "--model", V2 / "model", *options)

    def rows(path):
        return list(map(json.loads, path.read_bytes().splitlines()))

    assert (mock.sheets, rows(output)) == ([], rows(V2 / "label" / "labels.jsonl"))
