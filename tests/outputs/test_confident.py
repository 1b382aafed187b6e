import pytest
from invented_chat import chat
from made_up import loaded, records, result_of, row, written

from unbraid import UnbraidError
from unbraid.writers import FORMATS


def test_one_doubtful_link_drops_its_whole_thread(result):
    assert result.confident(0.9).threads == result.threads[1:]
    assert result.confident(0.4).records == result.records


def test_a_doubtful_opening_counts():
    assert (
        len(result_of(row("ana", "so", confidence=0.3), row("lee", "yes", 0)).confident(0.5)) == 0
    )


def test_candidates_in_dropped_threads_go_with_them():
    best = [{"parent": "1", "probability": 0.9}, {"parent": "0", "probability": 0.1}]
    rows = [row("ana", "a", confidence=0.2), row("raj", "b"), row("lee", "c", 1, candidates=best)]

    assert result_of(*rows).confident(0.5).records[-1]["candidates"] == best[:1]


def test_a_long_channel_is_filtered_across_blocks():
    rows = [
        row(m.speaker, m.text, at - 1 if at % 3 else None, confidence=0.1 if at % 7 == 0 else 0.9)
        for at, m in enumerate(chat(9000))
    ]
    result = loaded(records(rows))

    sure = tuple(t for t in result.threads if min(record.confidence for record in t) > 0.5)
    assert result.confident(0.5).threads == sure


@pytest.mark.parametrize("to", FORMATS)
def test_a_result_with_nothing_left_can_be_written(tmp_path, to):
    nothing = result_of(row("ana", "why?")).confident(1)
    nothing.write(tmp_path / "out", to=to)

    assert (tmp_path / "out").exists()
    assert (written(nothing, "jsonl"), nothing.questions(), list(nothing.chunks())) == ("", (), [])


@pytest.mark.parametrize("value", [-0.1, 80, float("nan")])
def test_a_confidence_is_a_probability(result, value):
    with pytest.raises(UnbraidError, match="from 0 to 1"):
        result.confident(value)


def test_cutting_at_a_weak_link_starts_a_topic_and_drops_nothing():
    result = result_of(
        row("ana", "why is it slow?", confidence=0.2),
        row("lee", "the disk is full", 0),
        row("raj", "which disk should I buy?", 1, confidence=0.3),
        row("mia", "any with a warranty", 2),
        row("raj", "thanks", 3),
        row("ana", "that was it", 1),
    )
    cut = result.cut_below(0.5)

    assert [record.topic for record in cut] == ["0", "0", "2", "2", "2", "0"]
    assert [(r.parent, r.thread) for r in cut] == [(r.parent, r.thread) for r in result]
    assert result.cut_below(0.3).records == result.records


def test_a_thread_that_the_export_marks_is_not_cut():
    rows = [row("ana", "why?"), row("lee", "this", 0, confidence=0.1)]
    result = result_of(*(each | {"export_thread": "0"} for each in rows))

    assert len(result.cut_below(0.5).topics) == 1


def test_the_command_cuts_at_weak_links(run, saved):
    assert run("chunks", saved, "--cut-below", 0.5).stderr.endswith(": 5 chunks\n")
