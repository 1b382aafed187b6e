"""`unbraid add`, and an archive wherever saved results go."""

import io
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from invented_chat import as_json, help_chat
from live_scorers import ByWords
from serving import opened_store

import unbraid
from unbraid import Message
from unbraid.archive import reading
from unbraid.cli import main
from unbraid.readers.choice import ChannelChoice
from unbraid.requests.whole_log import find_questions
from unbraid.service.report import write_page

STORED = Path(__file__).parent.parent / "stored"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def output(*arguments):
    done = run(*arguments)
    assert done.exit_code == 0, done.stderr
    return done.stdout


@pytest.fixture
def export(tmp_path):
    return as_json(tmp_path / "export.jsonl", help_chat(90) + help_chat(30, channel="other"))


@pytest.fixture
def archive(db, export):
    assert "120 new records, 0 stored already" in run("add", db, export).stderr
    return db


@pytest.mark.parametrize(
    "command",
    [
        ["split"],
        ["split", "--channel", "other", "--candidates", "2"],
        ["questions", "--since", "1h"],
        ["report", "--to", "json"],
        ["faq", "--to", "jsonl"],
        ["chunks"],
        ["channels"],
    ],
    ids=" ".join,
)
def test_a_command_gives_of_an_archive_what_it_gives_of_its_export(archive, export, command):
    assert output(*command, archive) == output(*command, export)


def test_the_library_reads_stored_links_and_marks_while_a_server_has_the_file(archive, export):
    with opened_store(archive, ByWords()) as server:
        [posted] = server.add("help", [Message("kofi", "why?", "new", channel="help")])
        server.mark("help", "new", "handled")

        for result in (unbraid.disentangle(archive), unbraid.read_results(archive)):
            assert result.records[90].request_probability == posted.request_probability
            assert [q.id for q in result.questions() if q.status == "handled"] == ["new"]
    assert not list(archive.parent.glob("chat.db-*"))


def test_an_archive_of_an_earlier_release_is_read_and_left_as_it_is(tmp_path):
    old = Path(shutil.copy(STORED / "server-v1" / "chat.db", tmp_path))
    before, contents = (
        old.read_bytes(),
        json.loads((STORED / "server-v1/contents.json").read_text()),
    )

    result = unbraid.read_results(old, channel="help")

    assert [r.parent for r in result] == [r["parent"] for r in contents["records"]["help"]]
    assert [m.text for m in unbraid.read(old, channel="help")] == [r.text for r in result]
    assert old.read_bytes() == before


@pytest.mark.parametrize("since", ["1h", "2031-03-01 20:00"])
def test_a_period_is_read_without_the_rest_and_has_the_same_requests(
    db, tmp_path, monkeypatch, since
):
    output("add", db, as_json(tmp_path / "long.jsonl", help_chat(300)))
    whole = output("questions", db, "--since", since)
    monkeypatch.setattr(reading, "READ_WHOLE", 0)

    done = run("questions", db, "--since", since)

    assert done.stdout == whole != ""
    assert "archive, 300 records" not in done.stderr


def test_old_open_requests_that_are_not_read_are_still_counted(db, monkeypatch):
    with opened_store(db, "time-gap:5") as store:
        for day in range(1, 30):
            time = f"2031-03-{day:02}T09:00:00Z"
            asked = Message(f"user{day}", "where are the logs?", f"m{day}", time, "help")
            store.add("help", [asked])
    whole = json.loads(output("report", db, "--since", "2d", "--to", "json"))
    monkeypatch.setattr(reading, "READ_WHOLE", 0)
    monkeypatch.setattr(reading, "MOST_OLD_OPEN", 3)

    done = run("report", db, "--since", "2d", "--to", "json")

    assert json.loads(done.stdout)["older_waiting"] == whole["older_waiting"] > 20
    assert len(reading.read_archive(db, ChannelChoice(), "2d")[0]) < 12
    write_page(db, "2d", "", page := io.BytesIO())
    assert f"before this period: {whole['older_waiting']}<" in page.getvalue().decode()


def test_a_period_has_the_old_repeats_and_the_usual_wait_of_the_whole(db, monkeypatch):
    chat = [
        ("help", "a", "ana", "how do I print both sides?", "02T09", None),
        ("help", "b", "mia", "good morning", "03T09", None),
        ("help", "c", "mia", "good night", "29T09", None),
        ("dev", "d", "mia", "good morning", "01T09", None),
        ("dev", "e", "ana", "how do I print both sides?", "02T10", None),
        ("dev", "f", "lee", "try the duplex option", "02T11", "e"),
        ("dev", "g", "kim", "why does the build fail?", "03T09", None),
        ("dev", "h", "lee", "it runs out of memory", "03T19", "g"),
        ("dev", "i", "mia", "good night", "04T09", None),
        ("dev", "j", "raj", "where are the logs kept?", "29T07", None),
    ]
    with opened_store(db, "time-gap:5") as store:
        for channel, id_, who, text, hour, target in chat:
            time = f"2031-03-{hour}:00:00Z"
            store.add(channel, [Message(who, text, id_, time, channel, reply_to=target)])
    monkeypatch.setattr(reading, "READ_WHOLE", 0)

    week = find_questions(reading.read_archive(db, ChannelChoice(), "7d"))

    assert [(q.id, q.status, q.too_recent) for q in week] == [
        ("j", "open", True),
        ("a", "answered", False),
    ]


def test_no_output_replaces_an_archive(archive, export):
    before = archive.read_bytes()

    done = run("split", export, "-o", archive, "--to", "jsonl")

    assert (done.exit_code, "is an archive" in done.stderr) == (1, True)
    with pytest.raises(unbraid.UnbraidError, match="is an archive"):
        unbraid.disentangle(export).write(archive, to="jsonl")
    assert archive.read_bytes() == before


def test_a_mistaken_command_changes_and_makes_nothing(db, export, archive, tmp_path):
    before = export.read_bytes()

    assert "unbraid add ARCHIVE EXPORT" in run("add", export, archive).stderr
    assert run("add", tmp_path / "new.db", tmp_path / "absent.json").exit_code == 1

    assert export.read_bytes() == before
    assert not (tmp_path / "new.db").exists()


def test_archives_and_saved_results_are_read_together(archive, tmp_path):
    more = unbraid.disentangle(help_chat(10, channel="third"))
    more.write(tmp_path / "saved.jsonl")

    both = unbraid.read_results([archive, tmp_path / "saved.jsonl"])

    assert list(both) == [*unbraid.read_results(archive), *more]


def test_corrections_of_its_own_page_are_stored_and_score_as_predictions(archive, tmp_path):
    row = help_chat(90)[9]._asdict() | {"gold_parent": "m1"}
    (fixes := tmp_path / "fixes.jsonl").write_text(json.dumps(row))

    output("add", archive, "--corrections", fixes)

    assert unbraid.read_results(archive).records[9].parent == "m1"
    gold = (dict(r) | {"gold_parent": r.parent} for r in unbraid.read_results(archive))
    fields = ("channel", "id", "speaker", "text", "gold_parent")
    fixes.write_text("\n".join(json.dumps({name: row[name] for name in fields}) for row in gold))
    assert unbraid.evaluate([fixes], archive)["link_f1"] == pytest.approx(100)


def test_a_mistyped_year_does_not_empty_a_period(db, tmp_path):
    chat = [each._replace(time=each.time.replace("2031", "2025")) for each in help_chat(20)]
    late = chat[-1]._replace(id="late", text="ok", time="2205-03-01T10:00:00Z", channel="other")
    output("add", db, as_json(tmp_path / "a.jsonl", [*chat, late]))

    assert output("questions", db, "--since", "7d") == output("questions", db) != ""
