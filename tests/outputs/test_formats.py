import csv
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import ACTIVE, CHAT, HOSTILE, hostile_result, loaded, records, result_of, row, written
from markdown_it import MarkdownIt
from pyarrow import parquet

from unbraid import UnbraidError
from unbraid.core.records import ROLE_FIELDS
from unbraid.writers import jsonl

SEVERAL_PARENTS = [
    row("ana", "a"),
    row("raj", "b", 0),
    row("lee", "c", 1, extra_parents=["0"], candidates=[{"parent": None, "probability": 0.25}]),
]


def table(result):
    return list(csv.DictReader(io.StringIO(written(result, "csv"), newline="")))


def test_a_jsonl_line_has_the_documented_fields_in_order(result):
    assert list(json.loads(written(result, "jsonl").splitlines()[2]).items()) == [
        ("channel", "help"),
        ("id", "2"),
        ("time", "2031-03-01T09:02:00Z"),
        ("speaker", "lee"),
        ("text", "ana: which card?"),
        ("speaker_id", None),
        ("bot", False),
        ("mentions", ["ana"]),
        ("url", None),
        ("kind", "message"),
        ("reply_to", None),
        ("export_thread", None),
        ("parent", "0"),
        ("thread", "0"),
        ("confidence", 0.9),
        ("source", "model"),
        ("topic", "0"),
    ]


@given(st.text(), st.none() | st.text())
def test_jsonl_gives_any_text_back_as_it_was(text, optional):
    fields = dict.fromkeys(["speaker_id", "url", "reply_to", "export_thread", "time"], optional)
    result = result_of(*SEVERAL_PARENTS, row(text, text, 0, mentions=[text], **fields))
    output = written(result, "jsonl")

    assert [json.loads(line) for line in output.splitlines()] == list(map(dict, result))
    assert [jsonl.encode(dict(record)).decode() for record in result] == output.split("\n")[:-1]


@pytest.mark.parametrize("to", ["jsonl", "html", "csv", "markdown", "graph", "clusters", "threads"])
def test_control_characters_never_reach_an_output(to):
    output = written(hostile_result(), to)

    assert not set(output) & set(ACTIVE)
    assert "\r" not in output.replace("\r\n", "")


def test_graph_has_a_line_for_each_link():
    assert written(result_of(*SEVERAL_PARENTS), "graph").splitlines() == [
        "help:0 0 -",
        "help:0 1 -",
        "help:1 2 -",
        "help:0 2 -",
    ]


def test_clusters_has_a_line_for_each_thread(result):
    assert written(result, "clusters") == "help:0 2 5\nhelp:1 4 6\nhelp:3\nhelp:7\nhelp:8\n"


@pytest.mark.parametrize("to", ["graph", "clusters"])
def test_the_corpus_formats_refuse_an_id_with_a_space(to):
    with pytest.raises(UnbraidError, match="Use --to jsonl"):
        written(result_of(row("ana", "hi", id="a b")), to)


def test_threads_are_listed_in_turn_with_doubtful_links_marked(result):
    output = written(result, "threads")

    assert output.splitlines()[:6] == [
        "Topic 1 · 2031-03-01 · 3 messages · 2 people",
        "│ 09:00 ana  my wifi drops after suspend, any ideas?",
        "│ 09:02 lee  ana: which card?",
        "? 09:05 ana  an Intel one",
        "",
        "Topic 2 · 2031-03-01 · 3 messages · 2 people",
    ]
    assert "has joined" not in output


def test_threads_get_a_colour_each_unless_no_color_is_set(result, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = written(result, "threads")
    monkeypatch.setenv("NO_COLOR", "1")

    assert "\x1b[1;36mTopic 1" in coloured and "\x1b[1;33mTopic 2" in coloured
    assert "\x1b" not in written(result, "threads")


def test_csv_has_a_row_for_each_record():
    first, *_, last = table(result_of(*SEVERAL_PARENTS[:2], row("lee", 'x, "y"\nz', 1, bot=True)))

    assert (first["parent"], first["mentions"], first["bot"]) == ("", "[]", "false")
    assert (last["text"], last["parent"], last["bot"]) == ('x, "y"\nz', "1", "true")
    assert "candidates" not in first
    assert json.loads(table(result_of(*SEVERAL_PARENTS))[2]["extra_parents"]) == ["0"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\tx", " =1", "\n=1", "＝1"])
def test_a_formula_in_csv_is_text(text):
    (cells,) = table(result_of(row(text, text, id="-100")))

    assert (cells["speaker"], cells["text"], cells["id"]) == (f"'{text}", f"'{text}", "-100")


def rendered_markdown(result):
    """Return the kinds of markup that a parser finds, and the text that it shows."""
    blocks = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(written(result, "markdown"))
    )
    inline = [child for block in blocks for child in block.children or ()]
    return [token.type for token in blocks + inline], "".join(token.content for token in inline)


@given(st.text("\\`*_[]()<>&|~#$!-+=.:1a \n"))
def test_chat_text_is_never_markdown(text):
    plain, _ = rendered_markdown(result_of(row("ana", "x")))
    kinds, shown = rendered_markdown(result_of(row("ana", text)))

    assert [k for k in kinds if k not in ("text", "hardbreak")] == [k for k in plain if k != "text"]
    assert "".join(shown.split()).endswith("ana" + "".join(text.split()))


def test_markdown_links_only_to_the_web(result):
    kinds, shown = rendered_markdown(hostile_result())

    assert not {"html_inline", "html_block", "image"} & set(kinds)
    assert kinds.count("link_open") == 2  # The bare address in the formula, as speaker and text.
    assert HOSTILE[0] in shown
    assert "- [09:00](https://chat.example/0) **ana** my wifi" in written(result, "markdown")
    assert "<https://x.example/a_b>." in written(
        result_of(row("ana", "see https://x.example/a_b.")), "markdown"
    )


def test_parquet_holds_what_jsonl_does(tmp_path):
    result = result_of(*SEVERAL_PARENTS)
    result.write(tmp_path / "out.parquet")

    empty = {"extra_parents": [], "candidates": []} | dict.fromkeys([*ROLE_FIELDS, "correction"])
    rows = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert rows == [
        empty | dict.fromkeys(["may_answer", "thresholds", "channel_category"]) | dict(record)
        for record in result
    ]


def test_parquet_takes_half_a_surrogate_pair(tmp_path):
    hostile_result().write(tmp_path / "out.parquet")

    assert "pair \ufffd" in parquet.read_table(tmp_path / "out.parquet")["text"][-1].as_py()


def test_a_frame_holds_what_jsonl_does():
    result = result_of(*SEVERAL_PARENTS)
    frame = result.to_pandas()

    assert list(frame["text"]) == ["a", "b", "c"]
    assert frame["parent"].isna().tolist() == [True, False, False]
    assert frame.loc[2, "candidates"] == result.records[2]["candidates"]
    assert frame.loc[2, "extra_parents"] == ["0"]
    assert result.confident(1).to_pandas().empty


def test_a_frame_takes_half_a_surrogate_pair():
    assert len(hostile_result().to_pandas()) == len(HOSTILE) + 1


@pytest.mark.parametrize(
    ("module", "call", "hint"),
    [
        ("pandas", lambda result: result.to_pandas(), "pip install pandas"),
        ("pyarrow", lambda result: written(result, "parquet"), r'pip install "\.\[parquet\]"'),
    ],
)
def test_a_missing_library_gives_its_install_command(result, monkeypatch, module, call, hint):
    monkeypatch.setitem(sys.modules, module, None)

    with pytest.raises(UnbraidError, match=hint):
        call(result)


def test_a_convokit_corpus_has_one_tree_for_each_thread(tmp_path):
    loaded(records(CHAT) + records(CHAT[:1], channel="dev")).write(tmp_path / "c", to="convokit")

    def content(name):
        return json.loads((tmp_path / "c" / f"{name}.json").read_text())

    utterances = list(map(json.loads, (tmp_path / "c/utterances.jsonl").read_text().splitlines()))
    assert [(each["id"], each["reply-to"]) for each in utterances[:4] + utterances[-1:]] == [
        ("help/0", None),
        ("help/1", None),
        ("help/2", "help/0"),
        ("help/4", "help/1"),
        ("dev/0", None),
    ]
    assert utterances[1]["timestamp"] - utterances[0]["timestamp"] == 60
    assert content("conversations").keys() == {each["conversation_id"] for each in utterances}
    assert content("speakers").keys() == {each["speaker"] for each in utterances}
    assert content("index")["utterances-index"].keys() == utterances[0]["meta"].keys()
    assert content("corpus") == {}
