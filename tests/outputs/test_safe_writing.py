import subprocess
import sys

import pytest
from made_up import jsonl, records, result_of, row

import unbraid


def test_a_failed_write_leaves_the_old_file_untouched(tmp_path):
    output = tmp_path / "out.graph"
    output.write_text("old")

    with pytest.raises(unbraid.UnbraidError):
        result_of(row("ana", "fine"), row("raj", "not fine", id="a b")).write(output)

    assert output.read_text() == "old"
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("command", ["split", "questions", "chunks"])
def test_a_command_never_overwrites_its_input(run, saved, command):
    before = saved.read_bytes()
    (link := saved.with_name("link.jsonl")).symlink_to(saved)

    for inputs, output in [(saved, saved), (saved, link), (saved.parent, saved)]:
        outcome = run(command, inputs, "-o", output)
        assert outcome.exit_code == 1 and "input" in outcome.stderr
    assert saved.read_bytes() == before


def test_the_file_behind_stdin_is_an_input_too(saved):
    command = [sys.executable, "-m", "unbraid", "split", "-", "-o", saved]
    with saved.open("rb") as stdin:
        outcome = subprocess.run(command, stdin=stdin, capture_output=True, text=True)

    assert "this is also the input" in outcome.stderr


def test_a_result_never_overwrites_its_input(raw_log, saved):
    split = unbraid.disentangle(raw_log, model="previous")

    for result, path in [(split, raw_log), (unbraid.read_results(saved).confident(0.5), saved)]:
        with pytest.raises(unbraid.UnbraidError, match="also the input"):
            result.write(path)


def test_a_corpus_is_not_written_over_the_folder_of_its_input(run, saved):
    assert "holds the input" in run("split", saved, "--to", "convokit", "-o", saved.parent).stderr


@pytest.mark.parametrize("command", ["split", "report"])
@pytest.mark.parametrize("name", ["t.html", "t.md"])
def test_a_page_can_be_written_again_beside_the_logs_of_a_folder(run, raw_log, command, name):
    arguments = command, raw_log.parent, "--model", "previous", "-o", raw_log.with_name(name)

    assert [run(*arguments).exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["messages.html", "Ana/chat.md", "files/a.html", "users.json"])
def test_no_file_of_an_export_is_overwritten(run, tmp_path, name):
    for each in ("messages.html", "help/2031-03-01.json", name):
        (tmp_path / each).parent.mkdir(exist_ok=True)
        (tmp_path / each).write_text("<html>exported")

    outcome = run("split", tmp_path, "--to", "html", "-o", tmp_path / name)

    assert outcome.exit_code == 1 and "is part of the input" in outcome.stderr
    assert (tmp_path / name).read_text() == "<html>exported"


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["-o", "out.xyz"], "name the format with --to"),
        (["-o", "absent/out.html"], "its folder does not exist"),
        (["--to", "convokit"], "Name one with -o"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_reading(run, options, advice):
    outcome = run("split", "no-such-log.txt", *options)

    assert outcome.exit_code == 1 and advice in outcome.stderr


def test_a_closed_pipe_ends_the_command_without_a_word(tmp_path):
    path = tmp_path / "long.jsonl"
    path.write_bytes(jsonl(records([row("ana", "x" * 500)] * 3000)))
    command = [sys.executable, "-m", "unbraid", "split", path]

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("options", [["batch"], ["split", "--to", "convokit"], ["questions"]])
def test_a_url_is_refused_as_an_output(run, raw_log, monkeypatch, options):
    monkeypatch.chdir(raw_log.parent)

    outcome = run(*options, raw_log, "-o", "scheme://bucket/x.jsonl")

    assert outcome.exit_code == 1 and "is a URL" in outcome.stderr
    assert list(raw_log.parent.iterdir()) == [raw_log]


@pytest.mark.parametrize("name", ["threads.jsonl", "threads.csv"])
@pytest.mark.parametrize("options", [[], ["--pseudonymize"]])
def test_results_saved_beside_their_logs_are_not_read_as_chat(run, raw_log, name, options):
    arguments = "split", raw_log.parent, "--model", "previous"
    run(*arguments, *options, "-o", raw_log.with_name(name))

    again = run(*arguments)

    assert len(again.stdout.splitlines()) == 2
    assert f"{name}: holds saved results" in again.stderr


@pytest.mark.parametrize(
    "command",
    ["questions", "chunks", *(f"split --to {to}" for to in ("convokit", "html", "threads"))],
)
def test_no_other_output_beside_the_logs_is_read_as_chat(run, raw_log, command):
    run(*command.split(), raw_log, "--model", "previous", "-o", raw_log.with_name("out.jsonl"))

    assert len(run("split", raw_log.parent, "--model", "previous").stdout.splitlines()) == 2


def test_results_named_with_their_log_give_each_message_once(run, raw_log):
    run("split", raw_log, "--model", "previous", "-o", saved := raw_log.with_name("t.jsonl"))

    assert len(run("split", raw_log, saved, "--model", "previous").stdout.splitlines()) == 2


TERMINATED_WHILE_WRITING = """
import os, signal
from unbraid.cli import main
from unbraid.writers import jsonl

jsonl.write = lambda channels, file: (file.write(b"{"), os.kill(os.getpid(), signal.SIGTERM))
main()
"""


@pytest.mark.posix("signals between processes")
def test_sigterm_leaves_no_draft(saved, tmp_path):
    (folder := tmp_path / "out").mkdir()
    command = [sys.executable, "-c", TERMINATED_WHILE_WRITING, "split", saved]

    outcome = subprocess.run([*command, "-o", folder / "threads.jsonl"], capture_output=True)

    assert (outcome.returncode, outcome.stderr, list(folder.iterdir())) == (143, b"", [])
