import json
import multiprocessing
import warnings
import zipfile
from concurrent import futures

import pytest
from click.testing import CliRunner
from invented_chat import chat

import unbraid
from unbraid.cli import main
from unbraid.core.workers import Workers
from unbraid.linking import pool, whole_log
from unbraid.readers import ahead
from unbraid.readers.channels import store


@pytest.fixture
def pieces(monkeypatch):
    """Cut short logs as long ones are, and count the pieces that other processes are given."""
    for module in (pool, whole_log):
        monkeypatch.setattr(module, "WORTH_A_PROCESS", 500)
        monkeypatch.setattr(module, "LONGEST_TASK", 700)
    monkeypatch.setattr(store, "BLOCK", 256)
    monkeypatch.setattr(ahead, "WORTH_A_PROCESS", 100)
    monkeypatch.setattr(ahead, "TASK", 2000)
    given, submit = [], Workers.submit

    def counted(workers, job, task):
        given.append(submit(workers, job, task))
        return given[-1]

    monkeypatch.setattr(Workers, "submit", counted)
    return given


@pytest.mark.parametrize("ignore_replies", [False, True])
def test_workers_give_the_very_records_of_one_process(pieces, ignore_replies):
    messages, options = chat(3001, marks=True), {"candidates": 3, "ignore_replies": ignore_replies}

    shared = unbraid.disentangle(messages, workers=2, **options)

    assert len(pieces) >= 2
    assert list(shared) == list(unbraid.disentangle(messages, **options))


def test_workers_share_many_short_channels(pieces):
    messages = [m for n in range(150) for m in chat(n % 23 + 1, seed=n, channel=f"room{n}")]

    shared = unbraid.disentangle(messages, workers=2)

    assert pieces
    assert list(shared) == list(unbraid.disentangle(messages))


def test_records_that_are_written_while_scoring_goes_on_are_those_of_the_result(pieces, tmp_path):
    log = write_jsonl(tmp_path / "chat.jsonl", chat(2000, marks=True))

    done = CliRunner().invoke(main, ["split", str(log), "--workers", "1", "--candidates", "2"])

    expected = [dict(record) for record in unbraid.disentangle(log, candidates=2)]
    assert [json.loads(line) for line in done.stdout.splitlines()] == expected


def test_a_machine_that_cannot_start_a_pool_still_splits(pieces, monkeypatch):
    def refuse(*arguments):
        raise OSError("no semaphores")

    monkeypatch.setattr(futures, "ProcessPoolExecutor", refuse)
    messages = chat(1200)

    assert list(unbraid.disentangle(messages, workers=2)) == list(unbraid.disentangle(messages))


def test_a_killed_worker_costs_only_time(pieces):
    messages, killed = chat(3001), []
    others = set(multiprocessing.active_children())

    def kill(*_):
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
            killed.append(process)

    shared = unbraid.disentangle(messages, workers=2, progress=kill)

    assert killed
    assert list(shared) == list(unbraid.disentangle(messages))


def write_jsonl(path, messages):
    path.write_text("".join(json.dumps(m._asdict()) + "\n" for m in messages))
    return path


def read_noting_warnings(source, workers):
    with warnings.catch_warnings(record=True, action="always") as caught:
        log = unbraid.read(source, workers=workers)
    channels = [(channel.name, list(channel.messages)) for channel in log.channels]
    return channels, log.not_understood, [str(each.message) for each in caught]


@pytest.fixture
def export(tmp_path):
    """Make a folder of logs, some with a bad line, among files that are damaged or empty."""
    folder = tmp_path / "export"
    folder.mkdir()
    for n in range(12):
        log = write_jsonl(folder / f"{n:02}.jsonl", chat(20, seed=n, channel=f"room{n % 5}"))
        log.write_text(log.read_text() + "not JSON\n" * (n % 2))
        (folder / f"{n:02}b.json").write_text('{"messages": [{"speaker": ' * (n % 3 == 0))
    return folder


@pytest.mark.parametrize("given", ["folder", "zip", "files"])
def test_workers_read_the_same_messages_with_the_same_warnings(pieces, export, given):
    source = {"folder": export, "files": sorted(export.glob("*.jsonl"))}.get(given)
    if given == "zip":
        with zipfile.ZipFile(source := export.with_suffix(".zip"), "w") as archive:
            for path in export.iterdir():
                archive.write(path, path.name)

    shared = read_noting_warnings(source, workers=2)

    assert all(any(each.result().readings) for each in pieces[:2]) and pieces
    assert shared == read_noting_warnings(source, workers=1)
    assert len(shared[2]) >= 6


def test_workers_report_the_first_damaged_file_that_was_named(pieces, export):
    with pytest.raises(unbraid.UnbraidError, match=r"03b\.json:1: the JSON is incomplete"):
        read_noting_warnings(sorted(export.iterdir())[2:], workers=2)

    assert pieces


def test_files_that_depend_on_earlier_ones_are_read_in_turn(pieces, tmp_path):
    (tmp_path / "general").mkdir()
    for day in range(1, 9):
        records = [
            {"type": "message", "user": "U1", "text": "hello " * 50, "ts": f"17{day:02}00000{n}.1"}
            for n in range(9)
        ]
        if day == 1:
            records[0]["user_profile"] = {"display_name": "ana"}
        (tmp_path / "general" / f"2024-03-0{day}.json").write_text(json.dumps(records))

    log = unbraid.read(tmp_path, workers=2)

    assert pieces
    assert [m.speaker for m in log] == ["ana"] * 72


def test_a_long_file_is_scored_while_it_is_read(pieces, tmp_path):
    log, submitted = write_jsonl(tmp_path / "chat.jsonl", chat(3001, marks=True)), {}

    def note(task, *_):
        submitted[task] = len(pieces)

    shared = unbraid.disentangle(log, workers=2, progress=note)

    assert submitted["Reading"] >= 2
    assert submitted["Splitting"] <= 5  # No piece was scored twice.
    assert list(shared) == list(unbraid.disentangle(log))


def test_early_scores_are_dropped_if_a_later_file_changes_what_they_saw(pieces, tmp_path):
    messages = chat(3001, channel="help")
    first = write_jsonl(tmp_path / "a.jsonl", messages)
    edited = messages[690]._replace(text="ana: does anyone know why my wifi drops?")
    second = write_jsonl(tmp_path / "b.jsonl", [*messages[:690], edited, *messages[691:]])

    shared = list(unbraid.disentangle([first, second], workers=2))

    assert shared[690].text == edited.text
    assert shared == list(unbraid.disentangle([first, second]))
