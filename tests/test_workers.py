import json
import multiprocessing

import pytest
from click.testing import CliRunner
from invented_chat import chat

import unbraid
from unbraid.cli import main
from unbraid.linking import pool, whole_log


@pytest.fixture
def pieces(monkeypatch):
    """Cut short logs as long ones are, and count the pieces that other processes are given."""
    monkeypatch.setattr(whole_log, "WORTH_A_PROCESS", 500)
    monkeypatch.setattr(whole_log, "LONGEST_TASK", 700)
    given, submit = [], pool.ProcessPoolExecutor.submit

    def counted(executor, *task):
        given.append(task)
        return submit(executor, *task)

    monkeypatch.setattr(pool.ProcessPoolExecutor, "submit", counted)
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
    log = tmp_path / "chat.jsonl"
    log.write_text("".join(json.dumps(m._asdict()) + "\n" for m in chat(2000, marks=True)))

    done = CliRunner().invoke(main, ["split", str(log), "--workers", "1", "--candidates", "2"])

    expected = [dict(record) for record in unbraid.disentangle(log, candidates=2)]
    assert [json.loads(line) for line in done.stdout.splitlines()] == expected


def test_a_machine_that_cannot_start_a_pool_still_splits(pieces, monkeypatch):
    def refuse(*arguments):
        raise OSError("no semaphores")

    monkeypatch.setattr(pool, "ProcessPoolExecutor", refuse)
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
