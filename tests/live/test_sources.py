import bz2
import gzip
import lzma
import os
import shutil
from contextlib import closing

import pytest

from unbraid import UnbraidWarning, load
from unbraid.live.follower import Follower
from unbraid.live.sources import GrowingFile
from unbraid.live.state import read_state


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


@pytest.mark.posix("a way to replace an open file")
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


def resumed(log, state):
    later = GrowingFile(log)
    later.restore(state)
    with closing(later):
        return drained(later) + drained(later)


@pytest.mark.parametrize("name", ["room.{}.log", "room-{}.log", "room.log.{}"])
def test_rotations_within_one_tick_are_read_in_turn_whatever_their_names(log, source, name):
    for number, content in [(2, b"one\ntwo\n"), (1, b"three\n")]:
        (rotated := log.with_name(name.format(number))).write_bytes(content)
        os.utime(rotated, (1, 1))
    log.write_bytes(b"four\n")

    assert resumed(log, source.state()) == b"two\nthree\nfour\n"


def test_the_log_of_another_channel_is_not_taken_for_a_rotated_file(log, source):
    os.utime(log.rename(log.with_name("room.log.1")), (1, 1))
    log.with_name("room-2.log").write_bytes(b"elsewhere\n")
    log.write_bytes(b"two\n")

    assert drained(source) == b"two\n"


def test_a_log_that_was_empty_at_the_stop_is_found_after_a_rotation(log):
    os.utime(log.rename(log.with_name("room.log.2")), (1, 1))
    log.touch()
    with closing(GrowingFile(log)) as first:
        state = first.state()
    log.write_bytes(b"two\n")
    log.rename(log.with_name("room.log.1"))
    log.write_bytes(b"three\n")

    assert resumed(log, state) == b"two\nthree\n"


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
@pytest.mark.parametrize("days", [(1, 2, 3), (1, 1, 1)])
def test_files_rotated_and_compressed_between_two_runs_are_read(log, source, ending, packer, days):
    for number, day, text in zip(
        (3, 2, 1), days, (b"older\n", b"one\ntwo\n", b"three\n"), strict=True
    ):
        (packed := log.with_name(f"room.log.{number}.{ending}")).write_bytes(packer.compress(text))
        os.utime(packed, (day * 86_400, day * 86_400))
    log.write_bytes(b"four\n")

    assert resumed(log, source.state()) == b"two\nthree\nfour\n"


@pytest.mark.filterwarnings("error")
@pytest.mark.posix("a way to replace an open file")
def test_a_log_that_is_compressed_while_it_is_followed_is_read_once(log, source):
    append(log, b"two\n")
    log.with_name("room.log.1.gz").write_bytes(gzip.compress(log.read_bytes()))
    shutil.copystat(log, log.with_name("room.log.1.gz"))
    log.unlink()
    log.write_bytes(b"three\n")

    assert drained(source) == b"two\nthree\n"


def test_a_compressed_file_that_is_damaged_is_named(log, source):
    os.utime(log.rename(log.with_name("room.log.2")), (1, 1))
    log.with_name("room.log.1.gz").write_bytes(gzip.compress(b"two\n")[:-9])
    log.write_bytes(b"three\n")

    with pytest.warns(UnbraidWarning, match=r"room\.log\.1\.gz: cannot be read"):
        assert drained(source) == b"three\n"


def test_a_stop_on_an_empty_log_saves_the_state(log):
    log.write_bytes(b"")
    follower = Follower(str(log), load("previous").stream, {}, state=log.with_name("state"))

    assert list(follower.records(lambda: True)) == []
    assert read_state(log.with_name("state"))["follow"]["at"]["offset"] == 0


@pytest.mark.parametrize("count", [4, 400])
@pytest.mark.parametrize("edited", [1, -1])
@pytest.mark.posix("a way to replace an open file")
def test_an_edited_log_gives_only_its_new_lines(log, count, edited):
    lines = [b"line %d\n" % number for number in range(count)]
    log.write_bytes(b"".join(lines))
    with closing(GrowingFile(log)) as source:
        drained(source)
        lines[edited] = b"a much longer line than before\n"
        log.with_name("sed7Xq").write_bytes(b"".join([*lines, b"new\n"]))
        log.with_name("sed7Xq").replace(log)

        with pytest.warns(UnbraidWarning, match="was edited"):
            assert drained(source) == b"new\n"


@pytest.mark.posix("a way to replace an open file")
def test_a_log_replaced_by_another_is_read_from_its_start_with_a_warning(log, source):
    log.with_name("new").write_bytes(b"another\n")
    log.with_name("new").replace(log)

    with pytest.warns(UnbraidWarning, match="read from its start"):
        assert drained(source) == b"another\n"
