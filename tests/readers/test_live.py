import json
import warnings

import pytest

from unbraid import read
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers.line_reader import LineReader


def fed(path, step, **options):
    """Feed a file in pieces, saving and restoring the reader after each."""
    reader, data, messages = LineReader(str(path), **options), path.read_bytes(), []
    for start in range(0, len(data), step):
        messages += reader.feed(data[start : start + step])
        reader = LineReader.restore(json.loads(json.dumps(reader.state())))
    return messages + reader.flush()


@pytest.mark.parametrize("step", [3, 100_000])
@pytest.mark.parametrize(
    "pattern",
    "irc-[!b]*/* whatsapp-android-*/* whatsapp-ios-system*/* youtube-*/* discord-txt/* line-*/* "
    "matrix-element-txt/* kakaotalk-*/* meet-*/* signal-sigtop*/* signal-markdown/* "
    "chatterino-*/*".split(),
)
def test_a_growing_file_gives_the_messages_of_the_finished_one(cases, pattern, step):
    paths = [path for path in cases.glob(pattern) if path.name != "expected.json"]

    # A live reader cannot wait for the date that settles the order.
    warnings.filterwarnings("ignore", ".*no other date settles it")

    assert paths
    for path in paths:
        # This log's first line is ASCII, and a live reader cannot wait for more to guess from.
        encoding = "cp1252" if path.parent.name.endswith("cp1252") else None
        assert fed(path, step, encoding=encoding) == list(read(path, encoding=encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_may_be_cut_anywhere(save, encoding):
    rows = '{"user": "zoë", "text": "上海"}\r\n\n{"user": "raj", "text": "ok", "reply_to": 0}'
    path = save("a.jsonl", rows.encode(encoding))

    assert fed(path, 1) == list(read(path))


def test_zoom_replies_find_their_thread_after_a_restore(cases):
    path = cases / "zoom-cloud-replies/chat.txt"
    unannounced = [
        m._replace(export_thread=None) if m.export_thread == m.id else m for m in read(path)
    ]

    assert fed(path, 40) == unannounced


def test_a_line_is_released_as_soon_as_it_ends():
    reader = LineReader("-")

    assert reader.feed(b"[09:00] <ana> hel") == []
    assert [m[:3] for m in reader.feed(b"lo\n[09:01] <raj")] == [("ana", "hello", "0")]


def test_a_message_that_could_go_on_is_held_until_the_writer_is_quiet():
    reader = LineReader("-")

    assert reader.feed(b"2024-03-01 09:00:00\tana\tone\ntw") == reader.settle() == []
    assert reader.feed(b"o\n") == []
    assert [m.text for m in reader.settle()] == ["one\ntwo"]


@pytest.mark.parametrize(
    "data", [b"speaker,text\nana,hi\n", b"\x89PNG\r\n", b'{\n "messages": []\n}']
)
def test_other_formats_are_refused(save, data):
    with pytest.raises(InputError, match=r"a\.txt: is (not a log|a binary)"):
        fed(save("a.txt", data), 10)


AMBIGUOUS, TELLING = b"03/04/24, 14:05 - Ana: hi\n", b"03/14/24, 14:05 - Raj: yo\n"


def test_all_the_dates_that_are_there_at_the_start_settle_their_order():
    reader = LineReader("-")

    messages = reader.feed(AMBIGUOUS + TELLING) + reader.flush()

    assert [m.time[:10] for m in messages] == ["2024-03-04", "2024-03-14"]


def test_a_later_date_that_overturns_the_order_is_reported():
    reader = LineReader("-")
    with pytest.warns(UnbraidWarning, match="could be"):
        reader.feed(AMBIGUOUS)

    with pytest.warns(UnbraidWarning, match="turn out to be mdy"):
        reader.feed(TELLING)
