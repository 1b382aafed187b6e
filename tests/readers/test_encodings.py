"""Guessing a log's encoding, naming it, and bytes that do not fit it."""

import json

import pytest
from click.testing import CliRunner

from unbraid import read
from unbraid.cli import main
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers.line_reader import LineReader

RUSSIAN = ["Привет, кто-нибудь знает, как настроить принтер?", "Сначала нужно установить драйвер"]
FILLER = ["plain words"] * 5000


def log(said, encoding):
    return "".join(f"[09:00] <ana> {text}\n" for text in said).encode(encoding)


def texts(messages):
    return [message.text for message in messages]


@pytest.mark.parametrize("said", [["café?", "👍"], ["only ASCII"], RUSSIAN])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_is_read_without_a_warning(parse, said, encoding):
    assert texts(parse("a.log", log(said, encoding))) == said


@pytest.mark.parametrize(
    ("said", "encoding"),
    [
        (["„Spaß“ für 5€", "ja, schön"], "cp1252"),
        (RUSSIAN, "cp1251"),
        (["こんにちは、プリンターの設定を教えてください"], "cp932"),
        (["请问打印机怎么设置？", "先安装驱动程序，然后重新启动电脑"], "gb18030"),
    ],
)
def test_a_guess_outside_unicode_is_named_once(parse, said, encoding):
    with pytest.warns(UnbraidWarning, match=f"read as {encoding}.*--encoding") as caught:
        assert texts(parse("a.log", log(said, encoding))) == said

    assert len(caught) == 1


def test_utf8_after_a_long_ascii_start_is_read_rightly(parse):
    assert parse("a.log", log([*FILLER, "上海 café"], "utf-8"))[-1].text == "上海 café"


def test_bytes_that_do_not_fit_a_named_encoding_are_replaced(parse):
    content = log([*FILLER, "own \ufffd"], "utf-8") + log(["für", "next"], "cp1252")

    with pytest.warns(UnbraidWarning, match=r"a\.log:5002: .*not utf-8.*--encoding") as caught:
        assert texts(parse("a.log", content, encoding="utf-8"))[-2:] == ["f\ufffdr", "next"]

    assert len(caught) == 1


@pytest.mark.parametrize("said", [["it’s a café 👍"] * 300, ["café"], RUSSIAN, ["プリンター"]])
@pytest.mark.parametrize("first", [True, False])
def test_a_stray_byte_in_utf8_is_refused_by_its_line(parse, said, first):
    parts = [log(["stray é"], "cp1252"), log(said, "utf-8")]
    line = 1 if first else len(said) + 1

    with pytest.raises(InputError, match=rf"a\.log:{line}: .*--encoding utf-8"):
        parse("a.log", b"".join(parts if first else parts[::-1]))


def test_another_encoding_after_a_long_ascii_start_stops_the_whole_folder(save):
    save("logs/a.log", log(["hi"], "ascii"))
    path = save("logs/b.log", log([*FILLER, "Größe"], "cp1252"))

    with pytest.raises(InputError, match=r"b\.log:5001: .*--encoding cp1252"):
        read(path.parent)


@pytest.mark.parametrize("command", ["split", "follow"])
def test_a_named_encoding_overrides_the_guess(save, command):
    content = log(["Ťuk"], "mac_latin2")
    arguments = [command, "-", "--model", "previous", "--encoding", "mac_latin2"]

    done = CliRunner().invoke(main, arguments, input=content)

    assert json.loads(done.stdout)["text"] == "Ťuk"
    assert "--encoding" not in done.stderr


@pytest.mark.parametrize("name", ["klingon", "hex", "utf-16"])
def test_an_encoding_that_cannot_be_used_is_refused(parse, name):
    with pytest.raises(InputError, match=f"{name}.*encoding"):
        parse("a.log", log(["hi"], "ascii"), encoding=name)


def test_a_live_log_can_be_resumed_in_another_encoding():
    reader = LineReader("-")
    reader.feed(log(["hi"], "ascii"))
    with pytest.warns(UnbraidWarning, match="stdin:2: .*--encoding"):
        assert texts(reader.feed(log(["für"], "cp1252"))) == ["f\ufffdr"]

    resumed = LineReader.restore(reader.state(), encoding="cp1252")

    assert texts(resumed.feed(log(["für"], "cp1252"))) == ["für"]
