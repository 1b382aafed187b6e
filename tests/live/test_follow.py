import json
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from invented_chat import irc_lines, until

import unbraid
from unbraid.cli import main
from unbraid.live.follower import Follower

LINES = irc_lines(60)


class Running:
    """An `unbraid follow` process whose output goes to a file."""

    def __init__(self, output, arguments):
        self.output = output
        command = [sys.executable, "-m", "unbraid", "follow", *map(str, arguments)]
        with output.open("ab") as file:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=file, stderr=subprocess.PIPE
            )

    def records(self):
        return [json.loads(line) for line in self.output.read_bytes().split(b"\n")[:-1]]

    def wait_for(self, count):
        until(lambda: len(self.records()) >= count or self.process.poll() is not None)

    def interrupt(self, number=signal.SIGINT):
        self.process.send_signal(number)
        assert self.process.wait(120) == 128 + number
        assert b"Traceback" not in self.process.stderr.read()
        return self.records()


@pytest.fixture
def follow(tmp_path):
    def start(*arguments):
        running = Running(tmp_path / "records.jsonl", arguments)
        stack.enter_context(running.process)
        stack.callback(running.process.kill)
        return running

    with ExitStack() as stack:
        yield start


@pytest.fixture
def log(tmp_path):
    return tmp_path / "room.log"


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def links(records):
    return [(r["id"], r["text"], r["parent"], r["thread"]) for r in records]


def split(path, lines):
    path.write_bytes(b"".join(lines))
    return links(unbraid.disentangle(path))


@pytest.mark.posix("signals between processes")
def test_a_growing_rotated_file_gives_the_links_of_split_and_ctrl_c_loses_nothing(follow, log):
    expected = split(log, LINES)
    log.write_bytes(b"".join(LINES[:30]) + LINES[30][:12])
    running = follow(log)
    running.wait_for(1)

    append(log, LINES[30][12:] + b"".join(LINES[31:40]))
    log.rename(log.with_suffix(".log.1"))
    log.write_bytes(b"".join(LINES[40:]).removesuffix(b"\n"))
    running.wait_for(41)

    assert links(running.interrupt()) == expected


@pytest.mark.posix("signals between processes")
def test_a_restart_goes_on_from_the_state_with_no_gap_and_no_repeat(follow, log, tmp_path):
    expected = split(log, LINES)
    log.write_bytes(b"".join(LINES[:30]) + LINES[30][:12])
    running = follow(log, "--state", tmp_path / "state.json")
    running.wait_for(1)
    running.interrupt(signal.SIGTERM)

    append(log, LINES[30][12:] + b"".join(LINES[31:]))
    running = follow(log, "--state", tmp_path / "state.json")
    final = len(LINES) - unbraid.load().stream().lookahead
    running.wait_for(final)

    assert links(running.interrupt()) == expected[:final]


@pytest.mark.parametrize("option", [("--max-wait", 0.1), ("--lookahead", 0)])
@pytest.mark.posix("signals between processes")
def test_a_message_comes_out_while_stdin_stays_open_and_quiet(follow, option):
    running = follow("-", *option)
    for count, text in enumerate(["is the build red?", "ana: yes, since noon"], 1):
        running.process.stdin.write(json.dumps({"speaker": "ana", "text": text}).encode() + b"\n")
        running.process.stdin.flush()
        running.wait_for(count)

    assert [record["id"] for record in running.interrupt()] == ["0", "1"]


def test_stdin_is_followed_to_its_end_and_odd_lines_are_counted():
    text = b"".join([*LINES[:9], b"no stamp here\n", *LINES[9:]])

    followed = CliRunner().invoke(main, ["follow", "-", "--model", "time-gap"], input=text)
    whole = CliRunner().invoke(main, ["split", "-", "--model", "time-gap"], input=text)

    assert (followed.exit_code, followed.stdout) == (0, whole.stdout)
    assert "60 records, 1 line not understood" in followed.stderr


def test_max_wait_also_releases_a_message_that_might_run_on(log):
    log.write_text("2031-03-01 09:00:00\tana\tis the build red?\n")
    follower = Follower(str(log), unbraid.load("time-gap").stream, {}, max_wait=0.01)
    reads = iter(range(200))

    records = next(follower.records(lambda: next(reads) < 0))

    assert [record.text for record in records] == ["is the build red?"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing.log"], "missing.log: No such file"),
        (["picture.log"], "binary file"),
        (["-", "--decoder", "matching"], "needs the whole log"),
        (["-", "--state", "picture.log"], "not the saved state of a stream"),
        (["picture.log", "--state", "stdin.json"], "a state file of its own"),
        (["-", "--state", "missing/state.json"], "cannot be written"),
    ],
)
def test_what_cannot_be_followed_gives_one_error(arguments, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "picture.log").write_bytes(bytes(range(256)) * 9)
    command = ["follow", "--model", "time-gap"]
    CliRunner().invoke(main, [*command, "-", "--state", "stdin.json"], input=LINES[0])

    done = CliRunner().invoke(main, [*command, *arguments], input=b"")

    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert complaint in done.stderr


def test_input_with_no_line_understood_is_an_error():
    done = CliRunner().invoke(main, ["follow", "-"], input='{"who": "ana", "said": "hi"}\n')

    assert done.exit_code == 1
    assert "has no messages" in done.stderr and "--text-column" in done.stderr


def test_a_second_run_with_the_same_state_is_refused_until_the_first_is_killed(follow, log):
    log.write_bytes(b"".join(LINES))
    arguments = log, "--model", "previous", "--state", log.with_name("state")
    first = follow(*arguments)
    first.wait_for(len(LINES))

    second = follow(*arguments).process
    assert second.wait(120) == 1
    assert b"another run is using this file" in second.stderr.read()

    first.process.kill()
    first.process.wait()
    append(log, b"[23:59] <zed> still here?\n")
    third = follow(*arguments)
    until(lambda: third.records()[-1]["text"] == "still here?" or third.process.poll() is not None)
    assert third.records()[-1]["text"] == "still here?"


def test_an_average_of_models_gives_the_links_of_split(log):
    log.write_bytes(b"".join(LINES))
    model = unbraid.load(["default", "last-mention"])
    stream = model.stream()

    records = [record for message in unbraid.read(log) for record in stream.push(message)]

    assert [*records, *stream.flush()] == list(model.disentangle(log))
