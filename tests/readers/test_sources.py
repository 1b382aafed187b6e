"""Files, folders, archives, encodings and limits."""

import bz2
import gzip
import io
import lzma
import multiprocessing
import pickle
import random
import subprocess
import sys
import zipfile

import pytest

from unbraid import read
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers import exports
from unbraid.readers.channels import store
from unbraid.readers.files import limits

LOG = "[09:00] <ana> café?\n[09:01] <raj> oui\n"


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def texts(messages):
    return [message.text for message in messages]


def test_gzip_zip_stdin_and_open_files_give_the_same_messages(save, monkeypatch):
    packed = gzip.compress(LOG.encode())
    archive = zipped(**{"a/help.log": LOG, "a/pic.jpg": "x", "__MACOSX/a/._help.log": "\0"})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(archive)))
    sources = [save("help.log.gz", packed), save("a.zip", archive), io.StringIO(LOG), "-"]

    assert [texts(read(source)) for source in sources] == [["café?", "oui"]] * 4


def test_channels_with_one_name_are_qualified_by_path(save):
    paths = [save(f"{net}/help.log", LOG) for net in ("libera", "oftc")]

    assert [c.name for c in read([*paths, paths[0]]).channels] == ["libera/help", "oftc/help"]


def test_a_folders_other_files_are_passed_over_aloud(save, tmp_path):
    save("help.log", LOG)
    save("notes.txt", "Buy milk.")

    with pytest.warns(UnbraidWarning, match=r"notes\.txt: is not recognised.*skipped"):
        assert len(read(tmp_path)) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (bytes(500), "binary"),
        (b"[]", "has no messages"),
        (b'{"messages": []}', "has no messages"),
        (b"speaker,text\n", "has no messages"),
        (b'{"name": "a package"}', "no list of messages"),
        (b"<!DOCTYPE html>\n<html>", "again as JSON"),
        (b"PAR1 cut short", "not a whole Parquet file"),
        (gzip.compress(LOG.encode())[:-9], "damaged"),
        (zipped(a=LOG)[:-30], "damaged"),
        (zipped(), "holds no chat logs"),
        (zipped(**{"[Content_Types].xml": ""}), "Save it as CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_messages_is_refused_by_name(parse, content, cause):
    with pytest.raises(InputError, match=rf"export\.dat: .*{cause}"):
        parse("export.dat", content)


def test_an_export_without_messages_does_not_stop_those_named_with_it(save):
    paths = [save("a.json", b'{"messages": []}'), save("b.log", LOG), save("c.log", b"")]

    with pytest.warns(UnbraidWarning, match=r"a\.json: has no messages.*skipped, as are 1 more"):
        assert len(read(paths)) == 2
    with pytest.raises(InputError, match=r"a\.json: has no messages"):
        read(paths[::2])


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"gone\.log: No such file"):
        read(tmp_path / "gone.log")


@pytest.mark.parametrize(
    "layout",
    [
        "[09:00] <ana> %s\n",
        "23/05/2024, 14:05 - Ana: %s\n",
        "00:01:00\tAna:\t%s\n",
        'speaker,text\nana,"%s"\n',
        '{"speaker": "ana", "text": "%s"}\n{"speaker": "raj", "text": "ok"}\n',
        '[{"speaker": "ana", "text": "%s"}]',
    ],
)
def test_a_pasted_megabyte_is_read_and_a_message_past_the_limit_refused(parse, layout):
    paste = "é1 <: " * 200_000 + "."

    assert parse("a.txt", layout % paste)[0].text == paste
    with pytest.raises(InputError, match="longer than the limit"):
        parse("a.txt", layout % ("x" * (limits.LONGEST_RECORD + 1)))


@pytest.mark.parametrize(
    "layout",
    ['[{"speaker": "a", "text": "b", "x": %s}]', '{"speaker": "a", "text": "b", "x": %s}\n'],
)
def test_nesting_is_limited(parse, layout):
    assert len(parse("a.json", layout % ("[" * 150 + "]" * 150))) == 1
    for depth in (250, 100_000):
        with pytest.raises(InputError, match="nested deeper than the limit"):
            parse("a.json", layout % ("[" * depth + "]" * depth))


@pytest.mark.parametrize(
    "pack",
    [
        lambda data: zipped(a=data),
        lambda data: zipped(**{"a.zip": zipped(a=data)}),
        lambda data: zipped(**{"a.gz": gzip.compress(data)}),
        gzip.compress,
        bz2.compress,
        lzma.compress,
    ],
    ids=["zip", "zip in a zip", "gzip in a zip", "gzip", "bzip2", "xz"],
)
def test_expansion_is_refused_before_anything_is_parsed(parse, monkeypatch, pack):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1_000_000)
    monkeypatch.setattr("unbraid.readers.formats.irc.Parser.parse", None)

    with pytest.raises(InputError, match="expands to more than the limit"):
        parse("a.dat", pack(b"<a> b\n" * 300_000))


def test_zips_may_lie_inside_one_another_up_to_a_limit(parse):
    archive = zipped(a=LOG)
    for _ in range(limits.DEEPEST_ZIP - 1):
        archive = zipped(**{"a.zip": archive})

    assert len(parse("a.zip", archive)) == 2
    with pytest.raises(InputError, match="deeper than the limit of 3"):
        parse("a.zip", zipped(**{"a.zip": archive}))


def test_a_damaged_inner_zip_costs_only_itself_and_a_sent_one_is_passed_over(parse):
    chat = {"_chat.txt": "[23/05/2024, 14:05:00] Ana: hi\n", "code.zip": zipped(a=LOG)}
    archive = zipped(**{"bad.zip": zipped(a=LOG)[:-30], "good.zip": zipped(**chat)})

    with pytest.warns(UnbraidWarning, match=r"bad\.zip: .*damaged.*skipped"):
        assert texts(parse("a.zip", archive)) == ["hi"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_temporary_folder_is_named(save):
    code = (
        "import resource, unbraid.cli, unbraid.readers.channels.store as store;"
        "store.IN_MEMORY = 0; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999));"
        "unbraid.cli.main()"
    )
    command = [sys.executable, "-c", code, "channels", save("a.log", LOG * 200)]

    (error,) = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()

    assert "temporary file" in error and "TMPDIR" in error


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_forked_workers_read_the_same_messages_from_the_temporary_file(save, monkeypatch):
    monkeypatch.setattr(store, "IN_MEMORY", 0)
    monkeypatch.setattr(store, "BLOCK", 4)
    said = [f"line {number}" for number in range(8000)]
    log = read(save("a.log", "".join(f"[09:00] <ana> {text}\n" for text in said)))

    def check():
        assert texts(log) == said

    workers = [multiprocessing.get_context("fork").Process(target=check) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()

    assert [worker.exitcode for worker in workers] == [0] * 4


def test_a_long_log_in_a_temporary_file_behaves_as_a_list(save, monkeypatch):
    stamps = random.Random(0).sample(range(10**9, 2 * 10**9), 9000)
    rows = "".join(f"{stamp},r{stamp % 2},ana,line {stamp}\n" for stamp in stamps)
    path = save("a.csv", "time,room,speaker,text\n" + rows)
    expected = read(path).channels[1].messages
    monkeypatch.setattr(store, "IN_MEMORY", 3000)
    monkeypatch.setattr("unbraid.readers.channels.ordering._BUCKET", 1000)

    spilled = read(path).channels[1].messages

    assert isinstance(spilled, store.Store)
    assert list(spilled) == expected == sorted(expected, key=lambda m: m.time)
    for index in (
        0,
        -1,
        2048,
        slice(2000, 4200),
        slice(None, 5),
        slice(9, 2, -3),
        slice(9999, None),
    ):
        assert spilled[index] == expected[index]
    assert pickle.loads(pickle.dumps(spilled)) == expected


def test_progress_reaches_the_size_of_the_input(save):
    path, calls = save("a.log", LOG * 10_000), []

    read(path, progress=lambda *call: calls.append(call))

    assert len(calls) > 1
    assert calls[-1] == ("Reading", path.stat().st_size, path.stat().st_size)


def test_exports_groups_the_files_that_belong_together(save, tmp_path):
    slack = ["slack/users.json", "slack/a/2024-03-01.json", "slack/b/2024-03-01.json"]
    days = ["irc/2024-03-01.log", "irc/2024-03-02.log"]
    parts = ["a [900000000000000011] [part 2].json", "a [900000000000000011].json"]
    for name in [*slack, *days, *parts, "one.csv", "two.csv", "photo.png"]:
        save(name, "")

    groups = exports([tmp_path, tmp_path / "one.csv"])

    names = [[path.relative_to(tmp_path).as_posix() for path in group] for group in groups]
    assert names == [parts, days, ["one.csv"], ["slack"], ["two.csv"]]


def test_a_linked_folder_is_read_once(save, tmp_path):
    log = save("elsewhere/help.log", "[09:00] <ana> hi\n")
    save("logs/dev.log", "[09:00] <raj> hi\n")
    (tmp_path / "logs/linked").symlink_to(log.parent)
    (tmp_path / "logs/round").symlink_to(tmp_path / "logs")

    assert [m.speaker for m in read(tmp_path / "logs")] == ["raj", "ana"]
