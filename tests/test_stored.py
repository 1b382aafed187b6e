"""What a release stored has to open in every later one. Never remake the files under stored/.

`stored/v1` was written by the first release, from invented chat:

- `model` and `results.jsonl`: a tiny default model, and its records of the demo's chat.
- `bundled`: that release's bundled model, and its records of `chat.jsonl`.
- `stream`: a stream's state after 100 messages of `chat.jsonl`, and the records that followed.
- `follow`: for each kind of log, the state two thirds through it, and the records that followed.
- `batch`: an archive with a finished output folder and an interrupted one. See `tests/batch`.
"""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

import unbraid
from unbraid.live.follower import Follower

V1 = Path(__file__).parent / "stored" / "v1"
FOLLOWED = sorted((V1 / "follow").iterdir())


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def assert_as_stored(records, path):
    """Later releases may add fields, and sums of floats differ a little between machines."""
    for record, stored in zip(records, lines_of(path), strict=True):
        assert record["confidence"] == pytest.approx(stored.pop("confidence"), abs=1e-3)
        best = [candidate["parent"] for candidate in stored.pop("candidates", ())]
        assert [candidate.parent for candidate in record.candidates] == best
        assert {name: record[name] for name in stored} == stored


@pytest.fixture(scope="module")
def released():
    return unbraid.load(V1 / "bundled" / "model")


@pytest.mark.parametrize("name", ["results.jsonl", "bundled/results.jsonl", "batch/finished"])
def test_stored_results_open_whole(name):
    files = sorted((V1 / name).glob("part-*")) or [V1 / name]
    stored = [line for file in files for line in lines_of(file)]

    for record, line in zip(unbraid.read_results(V1 / name), stored, strict=True):
        assert {name: record[name] for name in line} == line


def test_a_stored_model_gives_the_links_that_it_gave():
    result = unbraid.load(V1 / "model").disentangle(unbraid.read(V1 / "results.jsonl"))

    for record, stored in zip(result, lines_of(V1 / "results.jsonl"), strict=True):
        assert record.parent == stored["parent"]
        assert record.confidence == pytest.approx(stored["confidence"], abs=1e-3)


def test_the_released_bundled_model_gives_the_links_that_it_gave(released):
    result = released.disentangle(V1 / "chat.jsonl", candidates=2)

    assert_as_stored(result, V1 / "bundled" / "results.jsonl")


def test_a_stored_stream_goes_on_as_it_did(released):
    stream = released.stream(state=V1 / "stream" / "state.json")

    records = stream.extend(lines_of(V1 / "chat.jsonl")[100:]) + stream.flush()

    assert_as_stored(records, V1 / "stream" / "rest.jsonl")


@pytest.mark.parametrize("folder", FOLLOWED, ids=lambda path: path.name)
def test_following_goes_on_from_a_stored_state(released, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / folder.name)
    state = json.loads((copy / "state.json").read_text())
    # The state names the log by its absolute path, which is the only thing that may differ here.
    log = str(copy / Path(state["follow"]["name"]).name)
    state["follow"]["name"] = state["follow"]["reader"]["name"] = log
    (copy / "state.json").write_text(json.dumps(state))

    follower = Follower(log, partial(released.stream, 2), {}, state=copy / "state.json")
    records = [record for block in follower.records(lambda: True) for record in block]

    assert_as_stored(records, folder / "rest.jsonl")
