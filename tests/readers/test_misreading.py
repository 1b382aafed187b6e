"""A file is read rightly, or with a warning, or refused: never wrongly and in silence."""

import codecs
import io
import json
import random
import warnings
from pathlib import Path

import pytest

from unbraid import read
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.core.messages import SPOKEN
from unbraid.readers.files import limits

SAMPLES = {
    path.parent.name: sample
    for path in sorted(Path(__file__).parent.glob("cases/*/expected.json"))
    if "messages" in (expected := json.loads(path.read_text("utf-8")))
    and (sample := path.parent / expected["input"]).is_file()
    and sample.suffix not in (".json", ".jsonl", ".html", ".zip")
    and "cp1252" not in path.parent.name
}
WHATSAPP = "23/05/2024, 14:05 - Ana: hi\n"
UNKNOWN = "Thursday 14:06 Bo: what about this?\n"


def reading(data, **options):
    """Return the spoken messages, and whether there was a warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        log = read(io.BytesIO(data), **options)
    return [(m.speaker, m.text, m.time) for m in log if m.kind in SPOKEN], bool(caught)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_cut_anywhere_loses_no_earlier_message_silently(name):
    data = SAMPLES[name].read_bytes()
    whole = {text for _, text, _ in reading(data)[0]}
    line_ends = [at + 1 for at, byte in enumerate(data) if byte == ord("\n")]
    for cut in random.Random(0).sample(range(len(data)), 25) + line_ends:
        try:
            found, warned = reading(data[:cut])
        except InputError as error:
            assert str(error).startswith("chat") and "\n" not in str(error)
            continue
        kept = "\n".join(text for _, text, _ in found)
        present = data[:cut].decode(errors="ignore").replace("\r\n", "\n").rpartition("\n")[0]
        assert warned or not [text for text in whole if text in present and text not in kept]
        # Only the message at the cut may differ, and a log of one speaker shows no relay.
        assert warned or name == "irc-bridge" or len({text for _, text, _ in found} - whole) <= 1


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_reads_the_same_however_it_is_saved(name):
    data = SAMPLES[name].read_bytes()
    text = data.decode("utf-8-sig").replace("\r\n", "\n")
    saved = {
        "LF": text.encode(),
        "CRLF": text.replace("\n", "\r\n").encode(),
        "CR": text.replace("\n", "\r").encode(),
        "BOM": text.encode("utf-8-sig"),
        "UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
        "UTF-16 BE": codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        "blank lines round it": f"\n\n{text}\n\n\n".encode(),
        "no last line end": text.rstrip("\n").encode(),
    }

    assert [way for way, other in saved.items() if reading(other) != reading(data)] == []


@pytest.mark.parametrize("name", SAMPLES)
def test_a_blank_line_after_each_line_changes_only_white_space(name):
    def words(data):
        return [(speaker, text.split(), time) for speaker, text, time in reading(data)[0]]

    data = SAMPLES[name].read_bytes()

    assert words(data.replace(b"\r\n", b"\n").replace(b"\n", b"\n\n")) == words(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_limit_on_a_line_holds_in_every_format(name, monkeypatch):
    monkeypatch.setattr("unbraid.readers.context.LONGEST_RECORD", 100_000)

    with pytest.raises(limits.LimitError, match="longer than the limit"):
        reading(SAMPLES[name].read_bytes() + b"x" * 600_000, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[23/05/2024, 14:05] job one\n[23/05/2024, 14:06] job two\n", "only system lines"),
        ("09:00 -!- backup done\n", "as irc, it holds only system lines"),
        ("[09:00] <ana> hi\n" + "[09:01] bo says hi\n" * 5, "5 of its 6 lines would be skipped"),
        (WHATSAPP * 3 + UNKNOWN * 8, "8 lines that look like messages"),
        (WHATSAPP + "A line of a long report.\n" * 40, "only 1 of its 41 lines"),
        ("2024-03-01 09:00:00 - INFO: started\n" * 3, "its speakers are INFO"),
        ("speaker,text\nana,hi\n" + "noise\n" * 4, "as csv, 4 of its 5 lines"),
        ('{"speaker": "a", "text": "b"}\n' + '{"speaker": "a"}\n' * 4, "as jsonl, 4 of its 5"),
    ],
)
def test_a_file_that_is_not_explained_is_refused_with_the_closest_formats(parse, content, cause):
    with pytest.raises(InputError, match=rf"a\.txt: .*{cause}.*closest format.*--from"):
        parse("a.txt", content)


def test_naming_the_format_reads_what_can_be_read(parse):
    with pytest.warns(UnbraidWarning, match="not understood"):
        assert len(parse("a.txt", "[09:00] <ana> hi\n" + "noise\n" * 4, format="irc")) == 1


def test_many_lines_like_messages_inside_one_draw_a_warning(parse):
    with pytest.warns(UnbraidWarning, match=r"a\.txt:20: 12 lines that look like messages"):
        assert len(parse("a.txt", WHATSAPP * 20 + UNKNOWN * 12)) == 20


def test_a_quiet_day_is_kept_but_a_stray_file_without_speech_is_not(save, tmp_path):
    days = [save("#a/2024-03-01.log", "09:00 -!- ana has joined #a\n")]
    days.append(save("#a/2024-03-02.log", "09:00 <ana> hi\n"))
    save("jobs.txt", "[23/05/2024, 14:05] job one\n")

    with pytest.warns(UnbraidWarning, match=r"jobs\.txt: .*only system lines.*skipped"):
        assert len(read(tmp_path)) == len(read(days)) == 2


@pytest.mark.parametrize(
    ("layout", "mark"),
    [
        ("23/05/2024, 14:05 - Ana: %s\n", "This message was deleted"),
        ("23/05/2024, 14:05 - Ana: %s\n", "This message was deleted by admin Bo"),
        ("[23.05.24, 14:05:00] Ana: %s\n", "\u200eDiese Nachricht wurde gelöscht."),
        ("00:01:00\tAna:\t%s\n", "This message has been deleted"),
        ("[Ana] [오후 9:40] %s\n", "삭제된 메시지입니다."),
        ("[2024-08-20 17:00:10] Ana: %s  \n", "(This message was deleted)"),
        ("speaker,text\nana,%s\n", "[deleted]"),
        ("speaker,text,is_deleted\nana,%s\n", "oops,TRUE"),
        ("speaker,text,deleted_at\nana,%s\n", ",2024-05-23 14:05"),
        ('{"speaker": "ana", "text": "%s"}\n', "This message was deleted."),
    ],
)
def test_a_deleted_message_is_a_system_line(parse, layout, mark):
    messages = parse("a.txt", layout % "my message was deleted" + layout % mark)

    assert [m.kind for m in messages] == ["message", "system"]


def test_two_messages_of_an_export_with_one_id_are_both_kept(save):
    def export(*texts):
        stamp = {"id": 1, "type": "message", "date": "2024-05-23T14:05:00", "from": "Ana"}
        messages = [stamp | {"from_id": "user1", "text": text} for text in texts]
        return {"name": "a", "type": "private_group", "id": 7, "messages": messages}

    with pytest.warns(UnbraidWarning, match="different messages have the id 1"):
        assert [m.id for m in read(save("a.json", export("one", "two")))] == ["1", "1~2"]
    edited = [save("b.json", export("one")), save("c.json", export("one, edited"))]
    assert [m.text for m in read(edited)] == ["one, edited"]
