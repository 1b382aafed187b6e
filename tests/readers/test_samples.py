"""The sample exports, each beside the reading that its expected.json gives."""

import json
import re
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

from unbraid import disentangle, read
from unbraid.cli import main
from unbraid.core.messages import SPOKEN

CASES = {
    path.parent.name: (path.parent, json.loads(path.read_text(encoding="utf-8")))
    for path in sorted(Path(__file__).parent.glob("cases/*/expected.json"))
}
READABLE = [name for name, (_, expected) in CASES.items() if "messages" in expected]


@pytest.fixture(autouse=True)
def the_cp1252_sample_may_name_its_encoding(unexpected_warnings_fail):
    warnings.filterwarnings("ignore", ".*velo.EFnet.log: is not UTF-8, and was read as cp1252")


def path_of(name):
    folder, expected = CASES[name]
    return folder / expected["input"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize("name", READABLE)
def test_a_sample_is_read_as_a_person_would_read_it(name):
    log = read(path_of(name))
    spoken = [message for message in log if message.kind in SPOKEN]
    if len(log.channels) > 1:
        spoken.sort(key=lambda message: message.time)
    position = {(message.channel, message.id): at for at, message in enumerate(spoken)}

    def target(m):
        mark = m.reply_to or m.export_thread
        return None if mark == m.id else position.get((m.channel, mark))

    found = [
        {
            "speaker": m.speaker,
            "text": m.text,
            "time": m.time and re.sub(r"\.\d+", "", m.time),
            "reply_to": target(m),
        }
        for m in spoken
    ]
    # A sample leaves out the fields that have no single right value.
    assert found == [
        got | wanted for got, wanted in zip(found, CASES[name][1]["messages"], strict=True)
    ]
    assert (log.format, log.not_understood) == (name.split("-")[0], 0)


@pytest.mark.parametrize("name", READABLE)
def test_naming_the_format_changes_nothing(name):
    assert list(read(path_of(name), format=name.split("-")[0])) == list(read(path_of(name)))


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("name", ["slack-markup", "irc-ubuntu-old-actions", "matrix-threads"])
def test_unbraids_own_output_reads_back(name, ending, tmp_path):
    log = read(path_of(name))
    disentangle(log, model="time-gap").write(tmp_path / f"out.{ending}")

    assert list(read(tmp_path / f"out.{ending}")) == list(log)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bad-binary", "is a binary file"),
        ("bad-csv-no-text-column", "no text column .* message_count.* --text-column"),
        ("bad-csv-cut-in-quotes", r"csv:4: the file ends inside a quoted cell, so it is cut short"),
        ("bad-truncated-json", r"json:\d+: the JSON is incomplete or invalid"),
    ],
)
def test_a_bad_sample_gives_one_message(name, cause):
    result = run("split", path_of(name), "--model", "previous")

    assert (result.exit_code, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert path_of(name).name in line
    assert re.search(cause, line)


def test_ambiguous_dates_draw_a_warning_that_names_the_option():
    result = run("split", path_of("warn-whatsapp-ambiguous-dates"), "--model", "previous")

    assert "could be 3 April 2024 or 4 March 2024" in result.stderr
    assert "--date-order mdy" in result.stderr
    assert len(result.stdout.splitlines()) == 6


def test_the_summary_gives_the_format_and_the_counts(save):
    path = save("a.log", "[09:00] <ana> hi\n=== raj has joined #a\n~~~\n[09:01] <raj> hello\n")

    result = run("split", path, "--model", "previous")

    assert "a.log:3: '~~~' is not understood" in result.stderr
    assert "irc, 2 messages, 1 system line, 1 line not understood" in result.stderr


def test_channels_lists_what_the_channel_option_takes():
    path = path_of("telegram-forum-topics")

    listed = [re.split(r"\s\s+", line) for line in run("channels", path).stdout.splitlines()]
    chosen = run("split", path, "--channel", "tools", "--model", "previous")

    assert listed[0] == ["Allotment Club/Seeds", "3 messages", "3 speakers", "2024-10-07"]
    assert [row[0].split("/")[1] for row in listed] == ["Seeds", "Tools", "General"]
    assert {json.loads(line)["channel"] for line in chosen.stdout.splitlines()} == {listed[1][0]}


def test_an_unknown_channel_is_refused_with_the_choices():
    result = run("channels", path_of("slack-zip-two-channels"), "--channel", "random")

    assert result.exit_code == 1
    assert "random: no such channel. Choose from: general, 質問" in result.stderr


def test_every_line_of_the_corpus_is_a_message_with_its_number(corpus):
    paths = [
        path
        for folder in ("dev", "channel-two", "new-domains")
        for path in (corpus / "irc-disentanglement" / folder).glob("*.[ra][as][wc]*.txt")
    ]
    assert len(paths) == 26
    for path in paths:
        (channel,) = read(path).channels
        lines = path.read_bytes().count(b"\n")
        assert [message.id for message in channel.messages] == list(map(str, range(lines)))
        assert path.name in (f"{channel.name}.raw.txt", f"{channel.name}.ascii.txt")


def test_the_real_zoom_chats_are_read_whole(corpus):
    log = read(corpus / "zoom")
    stamps = sum(
        len(re.findall(rb"(?m)^\d\d:\d\d:\d\d\t", path.read_bytes()))
        for path in (corpus / "zoom").glob("*.txt")
    )
    replies = [m for m in log if m.export_thread not in (None, m.id)]

    assert (len(log.channels), len(log), log.not_understood) == (162, stamps, 0)
    assert not [m for m in log if m.text.startswith(("Replying to", "Reacted to"))]
    assert sum(m.export_thread.isdigit() for m in replies) > 0.98 * len(replies) > 2900
