"""What differs on Windows and macOS, brought about here on any system."""

import json
import mimetypes
import mmap
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from click.testing import CliRunner
from invented_chat import chat
from serving import client_of

import unbraid
from unbraid.archive.channel_table import stamp_of
from unbraid.cli import main
from unbraid.core import files
from unbraid.readers.channels.store import Spool
from unbraid.readers.files.archive_file import sqlite_uri

LOG = "[09:00] <Юля> 設定はどこ? how do I fix it?\n[09:01] <raj> Юля: restart it 🙂\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*names):
    for path in map(Path, names):
        path.parent.mkdir(exist_ok=True)
        path.write_text(LOG.replace("fix", path.stem), "utf-8")


def channels(*arguments):
    done = CliRunner().invoke(main, ["split", *arguments, "--model", "previous"])
    assert done.exit_code == 0, done.stderr
    return list(dict.fromkeys(json.loads(line)["channel"] for line in done.stdout.splitlines()))


def test_a_pattern_that_no_shell_expanded_names_its_files_and_brackets_are_plain():
    save("Club [12]/help.log", "Club [12]/dev.log", "Club [12]/other.txt", "Club 1/wrong.log")

    assert channels("Club [12]/*.log") == ["dev", "help"]


def test_a_pattern_that_matches_nothing_is_named_in_the_error():
    assert "*.log" in CliRunner().invoke(main, ["split", "*.log"]).stderr


def test_a_channels_pattern_is_not_taken_for_files():
    save("helpers.log", "helpdesk.log", "dev.log")
    command = [sys.executable, "-m", "unbraid", "channels", "*.log", "--channel", "help*"]

    listed = subprocess.check_output(command).splitlines()

    assert [line.split()[0] for line in listed] == [b"helpdesk", b"helpers"]


def test_a_tilde_that_no_shell_expanded_is_the_users_folder(tmp_path, monkeypatch):
    save("home/help.log")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))

    channels("~/help.log", "-o", "~/out.csv")

    assert Path("home/out.csv").is_file()


@pytest.mark.parametrize(
    "command", ["channels", "split --to threads", "split --to html", "report --to html"]
)
def test_output_is_utf_8_and_no_file_is_opened_in_the_systems_code_page(command):
    Path("log.jsonl").write_text(
        json.dumps({"channel": "помощь", "speaker": "Юля", "text": "how do I install it?"}), "utf-8"
    )
    strict = "-X", "warn_default_encoding", "-W", "error::EncodingWarning"

    done = subprocess.run(
        [sys.executable, *strict, "-m", "unbraid", *command.split(), "log.jsonl"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )

    assert done.returncode == 0, done.stderr
    assert any(word.encode() in done.stdout for word in ("помощь", "Юля"))


def test_results_that_powershell_saved_as_utf_16_are_read_as_results():
    save("help.log")
    result = unbraid.disentangle("help.log")
    result.write("saved.jsonl")
    Path("saved.jsonl").write_text(Path("saved.jsonl").read_text("utf-8"), "utf-16", newline="\r\n")

    assert list(unbraid.read_results("saved.jsonl")) == list(result)


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (99, b"old")])
def test_a_file_that_another_program_has_open_is_waited_for(monkeypatch, refusals, content):
    (target := Path("out.csv")).write_bytes(b"old")
    left, replace, errors = iter(range(refusals)), Path.replace, []

    def refused(*paths):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(*paths)

    monkeypatch.setattr(Path, "replace", refused)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    try:
        with files.whole_file(target) as file:
            file.write(b"new")
    except unbraid.UnbraidError as error:
        errors.append(str(error))

    assert (list(Path().iterdir()), target.read_bytes()) == ([target], content)
    assert ["no other program has it open" in each for each in errors] == [True] * (refusals > 3)


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\nas\club\#help.db"), "file:////nas/club/%23help.db?mode=ro"),
        (PureWindowsPath(r"C:\My chat\a.db"), "file:///C:/My%20chat/a.db?mode=ro"),
        (PurePosixPath("/chat/a?.db"), "file:///chat/a%3F.db?mode=ro"),
    ],
)
def test_a_databases_uri_names_no_host(path, uri):
    assert sqlite_uri(path, "mode=ro") == uri


def test_sqlite_opens_the_uri_of_a_name_with_odd_letters(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "#чат 100%.db")) as made:
        made.execute("PRAGMA user_version = 7")

    with closing(sqlite3.connect(sqlite_uri(path, "mode=ro"), uri=True)) as opened:
        assert opened.execute("PRAGMA user_version").fetchone() == (7,)


def test_a_zips_files_whose_names_differ_only_in_case_are_all_read():
    with zipfile.ZipFile("logs.zip", "w") as export:
        export.writestr("Help.log", LOG)
        export.writestr("help.log", "[10:00] <mia> something else\n")

    assert len(unbraid.read("logs.zip")) == 3


@pytest.mark.posix("a limit on open files")
def test_a_folder_may_hold_more_zips_than_a_process_starts_out_able_to_open():
    for number in range(80):
        with zipfile.ZipFile(f"{number}.zip", "w") as export:
            export.writestr(f"room{number}.log", LOG.replace("fix", f"fix{number}"))
    program = (
        "from resource import *; setrlimit(RLIMIT_NOFILE, (64, getrlimit(RLIMIT_NOFILE)[1]));"
        "from unbraid.cli import main; main()"
    )

    listed = subprocess.check_output([sys.executable, "-c", program, "channels", "."])

    assert len(listed.splitlines()) == 80


def test_a_long_logs_temporary_file_survives_a_map_that_moves_its_position(monkeypatch):
    def rewinding(number, *arguments, real=mmap.mmap, **options):
        os.lseek(number, 0, os.SEEK_SET)
        return real(number, *arguments, **options)

    monkeypatch.setattr(mmap, "mmap", rewinding)
    spool, blocks = Spool(), [chat(20, seed=seed, channel="help") for seed in range(3)]
    places = [spool.spill(block) for block in blocks[:2]]
    spool.fetch(places[1], "help")
    places.append(spool.spill(blocks[2]))

    assert [spool.fetch(place, "help") for place in places] == blocks


def test_a_time_before_1970_has_a_stamp():
    assert stamp_of(-86_400 * 365) == "1969-01-01T00:00:00Z"


def test_the_pages_script_is_a_script_whatever_the_system_calls_it(store):
    mimetypes.add_type("text/plain", ".js")

    with client_of(store) as client:
        assert "javascript" in client.get("/page/waiting.js").headers["content-type"]
