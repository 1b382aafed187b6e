"""The list of formats, and what a format gets from its kind."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from unbraid import Message, read
from unbraid.core.errors import UnbraidWarning
from unbraid.readers.formats import registry
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.json_base import JsonFormat
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.line_reader import LineReader


@pytest.fixture
def register(monkeypatch):
    def register(formats, format):
        module = f"invented_{len(formats.entries)}"
        name = f"unbraid.readers.formats.{module}"
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(FORMAT=format))
        entry = registry.Entry(format.name, module)
        monkeypatch.setattr(formats, "entries", (*formats.entries, entry))

    return register


def test_each_entry_names_its_format_and_has_a_sample(cases):
    sampled = {folder.name.split("-")[0] for folder in cases.iterdir()}
    for formats in registry.LISTS:
        names = [entry.name for entry in formats.entries]
        assert [format.name for format in formats.load()] == names
        assert set(names) - sampled <= {"archive", "parquet"}


def test_a_saved_state_can_tell_every_line_format_from_the_others():
    formats = [*registry.LINE_FORMATS.load(), *registry.JSON_LINE_FORMATS.load()]

    assert len({(format.name, format.variant) for format in formats}) == len(formats)


def test_an_irc_log_is_read_without_importing_other_exports_or_chardet(save):
    code = "import sys, unbraid; unbraid.read(sys.argv[1]); print(*sys.modules)"
    path = save("a.log", "[09:00] <ana> hi\n")

    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()

    last_names = {module.rpartition(".")[2] for module in modules}
    assert last_names & {
        "irc",
        "irc_lounge",
        "written",
        "slack",
        "whatsapp",
        "zoom",
        "chardet",
    } == {"irc"}


def test_a_json_format_gets_its_channels_and_skips_bad_records(register, save):
    format = JsonFormat(
        "invented",
        matches=lambda header, record: "by" in record,
        parse=lambda record: Message(record["by"], record["said"], record["n"]),
        channel_field="in",
    )
    register(registry.JSON_FORMATS, format)
    records = [{"by": "ana", "said": "hi", "n": "1", "in": "a"}, {"by": "raj"}]
    records.append({"by": "lee", "said": "yo", "n": "2"})

    with pytest.warns(UnbraidWarning, match="record 2: .*no 'said'"):
        log = read(save("x.json", {"messages": records, "in": "b"}))

    assert (log.format, [(m.channel, m.text) for m in log]) == (
        "invented",
        [("a", "hi"), ("b", "yo")],
    )


class Arrows(TextLog):
    format = "zoom"

    def start(self, line):
        speaker, arrow, text = line.partition(" => ")
        return (speaker, None, text) if arrow else None


@pytest.mark.parametrize("asked", [None, "zoom"])
def test_a_line_format_may_share_a_name_and_be_followed(register, save, asked):
    def count_matches(lines):
        return sum(" => " in line for line in lines)

    format = LineFormat("zoom", count_matches=count_matches, parser=Arrows, variant="arrows")
    register(registry.LINE_FORMATS, format)
    path = save("a.txt", "ana => one\ntwo\n")
    reader = LineReader(str(path), asked)
    reader.feed(b"ana => one\n")

    resumed = LineReader.restore(reader.state())

    expected = [Message("ana", "one\ntwo", "0", channel="a")]
    assert resumed.feed(b"two\n") + resumed.flush() == list(read(path, format=asked)) == expected


@pytest.mark.parametrize("asked", [None, "telegram"])
def test_a_web_page_may_share_its_name_with_a_json_export(register, parse, cases, asked):
    format = FileFormat(
        "telegram",
        matches=lambda context: "invented-page" in context.head,
        read=lambda context: context.fragment("telegram").add(Message("ana", "paged", "1")),
    )
    register(registry.HTML_FORMATS, format)

    assert parse("a.html", "<!DOCTYPE html><p id=invented-page>", format=asked)[0].text == "paged"
    assert len(read(cases / "telegram-entities/result.json", format=asked)) > 1
