import csv
import json
import os
import threading

import pytest
from made_up import written

from unbraid.cli import splitting


def objects(outcome):
    assert outcome.exit_code == 0, outcome.stderr
    return [json.loads(line) for line in outcome.stdout.splitlines()]


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(splitting, "load", lambda *_, **__: pytest.fail("a model was loaded"))


def test_split_pipes_records_and_sums_up_on_stderr(run, raw_log):
    outcome = run("split", raw_log, "--model", "previous")

    assert [record["parent"] for record in objects(outcome)] == [None, "0"]
    assert outcome.stderr == "irc, 2 messages, 0 system lines, 0 lines not understood: 1 thread\n"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("o.jsonl", b'{"channel"'),
        ("o.HTML", b"<!doctype"),
        ("o.csv", b"channel,id"),
        ("o.parquet", b"PAR1"),
        ("o.md", b"# help"),
        ("o.graph", b"help:0 0 -"),
        ("o.clusters.txt", b"help:0 2 5"),
        ("o.txt", b"Topic 1"),
    ],
)
def test_the_ending_picks_the_format(run, saved, no_model, name, start):
    outcome = run("split", saved, "-o", saved.with_name(name))

    assert (outcome.stdout, outcome.stderr) == ("", "saved results, 9 records: 4 threads\n")
    assert saved.with_name(name).read_bytes().startswith(start)


def test_saved_results_keep_their_links_through_stdin(run, saved, result, no_model):
    assert run("split", "-", input=saved.read_bytes()).stdout == written(result, "jsonl")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_looking_for_saved_results_takes_nothing_from_a_pipe(run, raw_log):
    os.mkfifo(pipe := raw_log.with_name("pipe"))
    threading.Thread(target=pipe.write_bytes, args=[raw_log.read_bytes()], daemon=True).start()

    assert len(objects(run("split", pipe, "--model", "previous"))) == 2
    assert len(objects(run("split", "-", "--model", "previous", input=raw_log.read_bytes()))) == 2


def test_a_model_option_splits_saved_results_afresh(run, saved):
    assert objects(run("split", saved, "--model", "previous"))[1]["parent"] == "0"


def test_split_filters_and_pseudonymizes(run, saved):
    outcome = run("split", saved, "--min-confidence", "0.5", "--pseudonymize")

    assert [record["id"] for record in objects(outcome)] == ["1", "3", "4", "6", "7", "8"]
    assert "raj" not in outcome.stdout
    assert "3 left out by --min-confidence: 3 threads" in outcome.stderr


def test_questions_are_summed_up_whether_listed_or_not(run, saved, no_model):
    every, unanswered = run("questions", saved), run("questions", saved, "--unanswered")

    assert [question["id"] for question in objects(every)] == ["0", "1", "7"]
    assert [question["id"] for question in objects(unanswered)] == ["7"]
    assert every.stderr == unanswered.stderr
    assert "3 questions: 2 answered (67%), 1 unanswered, median wait 2 min" in every.stderr


def test_questions_come_from_a_raw_log_as_csv(run, raw_log):
    run("questions", raw_log, "--model", "previous", "-o", output := raw_log.with_name("q.csv"))

    (question,) = csv.DictReader(output.read_text().splitlines())
    assert (question["answered_by"], question["wait_seconds"]) == ('["lee"]', "120")


def test_the_table_of_questions_gives_status_and_permalink(run, saved):
    lines = run("questions", saved, "--to", "table").stdout.splitlines()

    assert [" ".join(line.split()) for line in lines] == [
        "Asked Asker Status Wait Replies Answered by Question",
        "2031-03-01 09:00 ana answered 2 min 2 lee my wifi drops after suspend, any ideas?",
        "https://chat.example/0",
        "2031-03-01 09:01 raj solved 3 min 2 mia how do I list open ports?",
        "2031-03-01 09:07 yuki unanswered 0 can a tablet be mapped to one monitor?",
    ]


@pytest.mark.parametrize("command", ["split --to threads", "questions", "chunks", "faq --to jsonl"])
def test_a_log_of_joins_alone_gives_an_empty_result(run, raw_log, command):
    raw_log.write_text("=== ana has joined #help\n=== ana has left #help\n")
    outcome = run(*command.split(), raw_log)

    assert (outcome.exit_code, outcome.stdout) == (0, "")
    assert "0 messages, 2 system lines" in outcome.stderr


def test_chunks_heed_the_cap(run, saved, no_model):
    outcome = run("chunks", saved, "--max-chars", 70)

    assert [chunk["metadata"]["thread"] for chunk in objects(outcome)].count("0") == 2
    assert outcome.stderr.endswith(f": {len(objects(outcome))} chunks\n")


def test_the_demo_shows_its_log_before_and_after(run, tmp_path):
    before, after = run("demo").stdout.split("After:")

    numbers = [int(line.split()[1]) for line in after.splitlines() if line.startswith("Topic ")]
    assert "Topic" not in before and numbers[:4] == [1, 2, 3, 4]
    assert all(line.split("  ")[-1] in after for line in before.splitlines() if " ana " in line)
    assert run("demo", "-o", tmp_path / "demo.html").exit_code == 0
    assert "linux-help" in (tmp_path / "demo.html").read_text()


def test_the_demos_export_is_read_whole_and_replaces_no_file(run, tmp_path):
    export = tmp_path / "fernpad.zip"
    assert run("demo", "--export", export).exit_code == 0

    records = objects(run("split", export))
    assert len({record["channel"] for record in records}) == 6
    assert all(record["url"].startswith("https://discord.com/") for record in records)

    export.write_text("mine")
    assert "exists already" in run("demo", "--export", export).stderr
    assert export.read_text() == "mine"
