import os
import shutil

import pytest

from unbraid import UnbraidWarning
from unbraid.live.sources import GrowingFile


@pytest.fixture
def log(tmp_path):
    (tmp_path / "room.log").write_bytes(b"one\n")
    return tmp_path / "room.log"


@pytest.fixture
def source(log):
    opened = GrowingFile(log)
    assert opened.read() == b"one\n"
    yield opened
    opened.close()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def drained(source):
    return b"".join(source.read() for _ in range(4))


def test_a_renamed_file_is_read_until_its_writer_moves_on(log, source):
    old = log.rename(log.with_suffix(".log.1"))
    append(old, b"two\n")
    assert drained(source) == b"two\n"
    log.touch()
    assert drained(source) == b""

    append(old, b"three, unfinished")
    append(log, b"four\n")

    assert drained(source) == b"three, unfinished\nfour\n"


def test_lines_written_just_before_a_copy_and_truncate_are_taken_from_the_copy(log, source):
    append(log, b"two\n")
    shutil.copy(log, log.with_suffix(".log.1"))
    log.write_bytes(b"three\n")

    assert drained(source) == b"two\nthree\n"


@pytest.mark.parametrize("content", [b"", b"2\n", b"longer than before\n"])
def test_a_truncated_file_is_read_from_its_start(log, source, content):
    log.write_bytes(content)

    with pytest.warns(UnbraidWarning, match="truncated"):
        assert drained(source) == content


def test_a_log_saved_again_under_its_name_is_not_repeated(log, source):
    log.with_name("new").write_bytes(b"one\ntwo\n")
    log.with_name("new").replace(log)

    assert drained(source) == b"two\n"


def test_a_rotation_between_two_runs_loses_nothing(log, source):
    append(log, b"two\n")
    log.rename(log.with_name("room-20310301.log"))
    log.write_bytes(b"three\n")

    later = GrowingFile(log)
    later.restore(source.state())

    assert drained(later) == b"two\nthree\n"
    later.close()


def test_several_rotations_between_two_runs_lose_nothing(log, source):
    days = {"4": b"older\n", "3": b"one\ntwo\n", "2": b"three\n", "1": b"four\n"}
    for day, (number, content) in enumerate(days.items()):
        (rotated := log.with_name(f"room.log.{number}")).write_bytes(content)
        os.utime(rotated, (day * 86_400, day * 86_400))
    log.write_bytes(b"five\n")

    later = GrowingFile(log)
    later.restore(source.state())

    assert drained(later) + drained(later) == b"two\nthree\nfour\nfive\n"
    later.close()
