"""What a release stored has to open in every later one. Never remake the files under stored/.

`stored/v1` was written by the first release, from invented chat:

- `model` and `results.jsonl`: a tiny default model, and its records of the demo's chat.
- `bundled`: that release's bundled model, and its records of `chat.jsonl`.
- `stream`: a stream's state after 100 messages of `chat.jsonl`, and the records that followed.
- `follow`: for each kind of log, the state two thirds through it, and the records that followed.
- `batch`: an archive with a finished output folder and an interrupted one. See `tests/batch`.

`stored/v2` was written by the second release, whose bundled model with heads is in `model`:

- `results.*` and `questions.jsonl`: the records of `chat.jsonl` in each format, and its requests.
- `corrections.jsonl`, and `corrected.jsonl`: the saved results with that file applied.
- `stream`, `follow` and `batch`: as above. The stream watched requests.
- `label`: labels and their progress file. See `tests/labelling`.
- `server`: a database with corrections and marks. See `tests/archive`.
"""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

import unbraid
from unbraid.live.follower import Follower

V1 = Path(__file__).parent / "stored" / "v1"
V2 = V1.with_name("v2")
MODELS = {V1: V1 / "bundled" / "model", V2: V2 / "model"}
FOLLOWED = sorted(V1.parent.glob("*/follow/*"))


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def assert_as_stored(records, path):
    """Later releases may add fields, and sums of floats differ a little between machines."""
    for record, stored in zip(records, lines_of(path), strict=True):
        assert record["confidence"] == pytest.approx(stored.pop("confidence"), abs=1e-3)
        best = [candidate["parent"] for candidate in stored.pop("candidates", ())]
        assert [candidate.parent for candidate in record.candidates] == best
        assert {name: record[name] for name in stored} == {
            name: pytest.approx(value, abs=2e-3) if name.endswith("_probability") else value
            for name, value in stored.items()
        }


@pytest.fixture(scope="module")
def released():
    return unbraid.load(V1 / "bundled" / "model")


@pytest.mark.parametrize(
    "name",
    [
        *("v1/results.jsonl", "v1/bundled/results.jsonl", "v1/batch/finished"),
        *("v2/results.jsonl", "v2/corrected.jsonl", "v2/batch/finished"),
    ],
)
def test_stored_results_open_whole(name):
    path = V1.parent / name
    files = sorted(path.glob("part-*")) or [path]
    stored = [line for file in files for line in lines_of(file)]

    for record, line in zip(unbraid.read_results(path), stored, strict=True):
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


@pytest.mark.parametrize("folder", FOLLOWED, ids=lambda path: f"{path.parts[-3]}-{path.name}")
def test_following_goes_on_from_a_stored_state(folder, tmp_path):
    released = unbraid.load(MODELS[folder.parent.parent])
    copy = shutil.copytree(folder, tmp_path / folder.name)
    state = json.loads((copy / "state.json").read_text())
    # The state names the log by its absolute path, which is the only thing that may differ here.
    log = str(copy / Path(state["follow"]["name"]).name)
    state["follow"]["name"] = state["follow"]["reader"]["name"] = log
    (copy / "state.json").write_text(json.dumps(state))

    follower = Follower(log, partial(released.stream, 2), {}, state=copy / "state.json")
    records = [record for block in follower.records(lambda: True) for record in block]

    assert_as_stored(records, folder / "rest.jsonl")


@pytest.mark.parametrize("name", ["results.csv", "results.parquet"])
def test_stored_tables_hold_the_same_records(name):
    assert list(map(dict, unbraid.read_results(V2 / name))) == lines_of(V2 / "results.jsonl")


# That release listed a repeated request on its own, and now it is part of the first.
REPEATS = {"m95": "m88", "m136": "m0"}


def test_a_stored_model_with_heads_gives_the_records_and_requests_that_it_gave():
    result = unbraid.load(V2 / "model").disentangle(V2 / "chat.jsonl", candidates=2)

    assert_as_stored(result, V2 / "results.jsonl")
    questions, stored = result.questions(), lines_of(V2 / "questions.jsonl")
    assert {copy.id: q.id for q in questions for copy in q.also_asked} == REPEATS
    assert [(q.id, q.solved) for q in questions] == [
        (q["id"], q["solved"]) for q in stored if q["id"] not in REPEATS
    ]


def test_a_stored_corrections_file_applies_as_it_did():
    result = unbraid.read_results(V2 / "results.jsonl", corrections=V2 / "corrections.jsonl")

    assert list(map(dict, result)) == lines_of(V2 / "corrected.jsonl")


def test_a_stored_stream_goes_on_watching_its_requests():
    stream = unbraid.load(V2 / "model").stream(state=V2 / "stream" / "state.json", questions=True)

    records = stream.extend(lines_of(V2 / "chat.jsonl")[100:]) + stream.flush()

    assert_as_stored(records, V2 / "stream" / "rest.jsonl")
    events = [[event.kind, event.message, event.question.id] for event in stream.events()]
    stored = lines_of(V2 / "stream" / "events.jsonl")
    assert events == [
        ["answered", "m140", "m0"] if event[1] == "m140" else event
        for event in stored
        if event[2] not in REPEATS or event[1] == "m140"
    ]


def test_a_models_own_thresholds_decide_its_requests_in_every_saved_form(tmp_path):
    folder = shutil.copytree(V2 / "model", tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"thresholds": {"request": 0.97}}))

    result = unbraid.load(folder).disentangle(V2 / "chat.jsonl")

    assert 0 < len(result.questions()) < len(lines_of(V2 / "questions.jsonl"))
    for name in ("saved.jsonl", "saved.csv", "saved.parquet"):
        result.write(tmp_path / name)
        assert unbraid.read_results(tmp_path / name).questions() == result.questions()
