import os
import signal
import subprocess
import time

import pytest
from invented_chat import irc_lines, until

from unbraid import UnbraidError
from unbraid.batch.cluster import connected
from unbraid.batch.folder import locked_folder

RULE = ("--model", "time-gap")
MANY_PARTS = ("--part-size", 100, *RULE)


def test_bad_files_are_reported_at_the_end_and_do_not_stop_the_others(folders):
    folders.put("good.log", irc_lines(20))
    for day in (1, 3):
        folders.put(f"daily/2031-03-0{day}.log", irc_lines(20, seed=day))
    folders.put("daily/2031-03-04.log", [])
    expected = folders.split(*RULE)
    folders.put("bad.log", [bytes(range(256)) * 9])
    folders.put("daily/2031-03-02.log", [bytes(range(256)) * 9])

    for _ in range(2):
        *_, summary, one, other = folders.batch(*RULE, status=1).splitlines()
        assert "60 records" in summary
        assert one.startswith("error: ") and "bad.log: is a binary file" in one
        assert other.startswith("error: ") and "2031-03-02.log: is a binary file" in other

    assert folders.records() == expected
    assert not folders.manifest()["complete"]


def test_a_killed_worker_loses_nothing_and_duplicates_nothing(folders, cluster, start):
    folders.put("room.log", irc_lines(8000))
    where = (folders.archive, "-o", folders.output, "--scheduler", cluster.address)
    run = start("unbraid", "batch", *where, *MANY_PARTS, stderr=None)
    until(lambda: len(folders.parts()) >= 5 or run.poll() is not None)

    cluster.workers.pop().kill()
    done_before = len(folders.parts())

    assert run.wait(300) == 0
    assert done_before < len(folders.parts()) == 80
    assert folders.records() == folders.split(*RULE)
    cluster.workers.append(cluster.start_worker())
    cluster.wait_for_workers()


def test_a_killed_run_on_a_local_cluster_is_finished_by_the_next(folders, start):
    folders.put("room.log", irc_lines(8000))
    where = (folders.archive, "-o", folders.output, "--workers", 1)
    run = start("unbraid", "batch", *where, *MANY_PARTS, stderr=subprocess.PIPE)
    until(lambda: len(folders.parts()) >= 5 or run.poll() is not None)

    run.kill()
    run.communicate(timeout=120)  # Its workers hold the pipe open until they have ended too.
    finished = folders.stamps()
    folders.batch(*MANY_PARTS)

    assert len(finished) < 80
    assert finished.items() <= folders.stamps().items()
    assert folders.records() == folders.split(*RULE)
    assert list(folders.output.glob(".unbraid/run-*")) == []


@pytest.mark.posix("signals between processes")
def test_ctrl_c_stops_a_local_cluster_in_silence(folders, start):
    folders.put("room.log", irc_lines(8000))
    where = (folders.archive, "-o", folders.output, "--workers", 1)
    run = start("unbraid", "batch", *where, *MANY_PARTS, stderr=subprocess.PIPE, process_group=0)
    until(lambda: folders.parts() or run.poll() is not None)

    os.killpg(run.pid, signal.SIGINT)  # As a terminal does: to the run and to its workers.

    assert (run.communicate(timeout=120)[1], run.returncode) == ("", 130)


@pytest.mark.posix("a limit on the size of files")
def test_a_disk_that_takes_no_more_gives_one_error(folders, start):
    import resource

    for name in "abc":
        folders.put(f"{name}.log", irc_lines(1000))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    where = (folders.archive, "-o", folders.output, "--workers", 1)
    run = start("unbraid", "batch", *where, *RULE, stderr=subprocess.PIPE, preexec_fn=little_room)
    said = run.communicate(timeout=300)[1]

    assert (run.returncode, said.count("\n"), folders.parts()) == (1, 1, [])
    assert said.startswith(f"error: {folders.output}: ") and "Make room" in said


def test_a_second_run_on_the_same_folder_gives_one_error(folders, start):
    folders.put("room.log", irc_lines(20))

    with locked_folder(folders.output):
        where = (folders.archive, "-o", folders.output, "--workers", 1)
        run = start("unbraid", "batch", *where, *RULE, stderr=subprocess.PIPE)
        said = run.communicate(timeout=120)[1]

    assert (run.returncode, said.count("\n")) == (1, 1)
    assert "another run is writing to this folder" in said


def test_a_folder_of_another_program_is_refused(folders):
    folders.put("room.log", irc_lines(20))
    folders.output.mkdir()
    (folders.output / "_manifest.json").write_text('{"tool": "other"}')

    assert "another program" in folders.batch(*RULE, status=1)
    assert folders.manifest() == {"tool": "other"}


def test_workers_with_another_model_are_refused(folders, monkeypatch):
    folders.put("room.log", irc_lines(20))
    monkeypatch.setattr("unbraid.batch.job.fingerprint", lambda models: "newer")

    assert "another version of unbraid or of the model" in folders.batch(*RULE, status=1)


def test_a_damaged_day_of_an_export_is_an_error_and_the_rest_is_split(folders):
    day = b'[{"type": "message", "ts": "1709629200.000100", "user": "U1", "text": "hi"}]'
    folders.put("slack/users.json", [b"[]"])
    folders.put("slack/help/2024-03-05.json", [day])
    folders.put("slack/help/2024-03-06.json", [day[:40]])

    for _ in range(2):
        last = folders.batch(*RULE, status=1).splitlines()[-1]
        assert last.startswith("error: ") and "2024-03-06.json" in last

    assert [record["text"] for record in folders.records()] == ["hi"]


def test_only_the_file_that_kills_its_workers_is_blamed(folders, start):
    for name in ("a", "b", "deadly", "e", "f"):
        folders.put(f"{name}.log", irc_lines(20))
    where = (folders.archive, "-o", folders.output, "--workers", 1)

    run = start("unbraid", "batch", *where, *RULE, stderr=subprocess.PIPE)
    errors = [line for line in run.communicate(timeout=300)[1].splitlines() if "error:" in line]

    assert run.returncode == 1 and len(errors) == 1
    assert "deadly.log: could not be split: each worker that took it up died" in errors[0]
    assert {record["channel"] for record in folders.records()} == set("abef")


@pytest.mark.parametrize(("fates", "status"), [("die live", 0), ("die " * 9, 1)])
def test_a_worker_that_dies_as_it_starts_gives_a_retry_or_one_error(tmp_path, start, fates, status):
    (tmp_path / "a.log").write_bytes(b"".join(irc_lines(20)))
    (tmp_path / "fates").write_text(fates)
    arguments = ("batch", "a.log", "-o", "out", "--workers", 1, *RULE)

    run = start("unbraid", *arguments, stderr=subprocess.PIPE, cwd=tmp_path)

    (line,) = run.communicate(timeout=100)[1].splitlines()
    assert run.returncode == status
    assert ("workers keep dying" if status else "20 records") in line


def test_a_run_that_has_lost_its_last_worker_ends(tmp_path):
    from distributed import as_completed

    local = connected(workers=1, scheduler=None, scratch=tmp_path)
    with pytest.raises(UnbraidError, match="workers keep dying"), local as client:
        waiting = as_completed([client.submit(time.sleep, 1, resources={"none": 1})], client.loop)
        client.cluster.scale(0)
        next(waiting).result()
