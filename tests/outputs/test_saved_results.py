import gzip
import io

import pytest
from invented_chat import chat
from made_up import CHAT, jsonl, loaded, records, result_of, row, written

import unbraid
from unbraid.readers.channels import store


def test_saved_records_come_back_whole_even_from_a_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "IN_MEMORY", 100)
    messages = chat(2500, channel="a", marks=True) + chat(50, channel="b")
    result = unbraid.disentangle(messages, model="time-gap", candidates=2)
    result.write(tmp_path / "saved.jsonl")

    assert unbraid.read_results(tmp_path / "saved.jsonl").records == result.records


def test_a_thread_joined_by_an_extra_parent_stays_joined():
    made = records([row("ana", "a"), row("raj", "b"), row("lee", "c", 1, extra_parents=["0"])])
    result = loaded([each | {"thread": "0"} for each in made])

    assert [(r.parent, r.thread, r.extra_parents) for r in result] == [
        (None, "0", ()),
        (None, "0", ()),
        ("1", "0", ("0",)),
    ]


def test_a_folder_of_parts_is_one_result(tmp_path, result):
    made = records(CHAT)
    (tmp_path / "part-0.jsonl").write_bytes(jsonl(made[:4]))
    (tmp_path / "part-1.jsonl.gz").write_bytes(gzip.compress(jsonl(made[4:])))
    (tmp_path / "_manifest.json").write_text('{"parts": 2}')

    assert unbraid.read_results(tmp_path).records == result.records


def test_interleaved_channels_are_told_apart():
    mixed = [
        each
        for pair in zip(records(CHAT), records(CHAT, channel="dev"), strict=True)
        for each in pair
    ]
    result = unbraid.read_results(io.BytesIO(jsonl(mixed)), channel="dev")

    assert [(r.channel, r.parent) for r in result] == [("dev", r.parent) for r in result_of(*CHAT)]
    with pytest.raises(unbraid.UnbraidError, match=r"ops: no such channel.*help, dev"):
        unbraid.read_results(io.BytesIO(jsonl(mixed)), channel="ops")


def test_a_file_without_its_start_keeps_its_threads_together():
    with pytest.warns(unbraid.UnbraidWarning, match="2 of the records name a parent"):
        result = loaded(records(CHAT)[2:])

    assert written(result, "clusters").splitlines()[:3] == ["help:2 5", "help:3", "help:4 6"]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (b'{"channel": "he', "not valid JSON"),
        (b"[1]", "Expected `object`"),
        (b'{"speaker": "ana", "text": "hi"}', "missing required field `id`"),
        (jsonl(records([row("ana", 5)])), "Expected `str`.*text"),
        (jsonl(records([row("ana", "hi", confidence=7)])), "<= 1.*confidence"),
    ],
)
def test_a_damaged_line_is_an_error_at_the_start_and_a_warning_later(saved, damage, reason):
    sound = saved.read_bytes()

    with pytest.warns(unbraid.UnbraidWarning, match=f":10: .*{reason}"):
        assert len(unbraid.read_results(io.BytesIO(sound + damage))) == len(CHAT)
    with pytest.raises(unbraid.UnbraidError, match=f":1: .*{reason}"):
        unbraid.read_results(io.BytesIO(damage + b"\n" + sound))


def test_missing_empty_and_repeated_records_are_errors(tmp_path):
    with pytest.raises(unbraid.UnbraidError, match="No such file"):
        unbraid.read_results(tmp_path / "absent.jsonl")
    with pytest.raises(unbraid.UnbraidError, match="holds no records"):
        loaded([])
    with pytest.raises(unbraid.UnbraidError, match="record 0 is there twice"):
        loaded(records(CHAT) * 2)
