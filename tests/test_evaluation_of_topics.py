"""Scoring topics and requests, comparing two predictions, and labels that are partly filled in."""

import csv
import json
import math

import pytest
from click.testing import CliRunner
from invented_chat import irc_lines
from made_up import jsonl, loaded, records, row

import unbraid
from unbraid.cli import main
from unbraid.evaluation.counting import figures, tallies
from unbraid.evaluation.predictions import predict
from unbraid.metrics.aggregate import pooled
from unbraid.readers.labels import read_labels


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def labelled(speaker, parent, topic, *, asks=False, answers=None, solves=None, reply_to=None):
    return {"speaker": speaker, "text": "words", "reply_to": reply_to} | {
        "gold_parent": parent,
        "gold_topic": topic,
        "gold_request": asks,
        "gold_answers": answers,
        "gold_solves": solves,
    }


PIECE = [
    {"speaker": "old", "text": "words", "reply_to": None, "context": True},
    labelled("ana", None, 1, asks=True),
    labelled("ana", 1, 1),
    labelled("raj", None, 3, asks=True),
    labelled("lee", 2, 1, answers=1, reply_to=2),
    labelled("mia", 4, 5, asks=True),
    labelled("mia", 5, 5, solves=5),
    *(labelled("zed", None, at, asks=at == 36) for at in range(7, 37)),
]


@pytest.fixture
def piece(tmp_path):
    (tmp_path / "help.jsonl").write_bytes(jsonl(PIECE))
    return tmp_path / "help.jsonl"


def test_topics_and_requests_give_the_figures_worked_out_by_hand(piece):
    # The requests found are 0, which is context; 2, beside ana's 1; 3; 10, which is none; and 36.
    parents = {4: 2, 5: 4, 6: 5}
    predicted = [
        row(each["speaker"], "words", parents.get(at), answer_probability=float(at == 4))
        | {"request_probability": float(at in (0, 2, 3, 10, 36))}
        for at, each in enumerate(PIECE)
    ]

    scores = unbraid.evaluate(piece, loaded(records(predicted)))

    expected = {
        "unmarked_accuracy": 100 * 34 / 35,
        "topic_one_to_one": 100 * 34 / 36,
        "topic_exact_f1": 0,
        **dict.fromkeys(["request_p", "request_r", "request_f1"], 75),
        # Only 3 is open, since 10 and 36 are among the last thirty messages.
        **dict.fromkeys(["open_p", "open_r", "open_f1"], 100),
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_marks_are_in_view_for_topics_and_hidden_for_the_papers_metrics(tmp_path):
    chat = [labelled("a", None, 0), labelled("b", None, 1), labelled("c", 0, 0, reply_to=0)]
    times = ["09:00", "11:00", "11:01"]
    path = tmp_path / "help.jsonl"
    path.write_bytes(jsonl({**each, "time": time} for each, time in zip(chat, times, strict=True)))
    model = unbraid.load("time-gap")

    scores = unbraid.evaluate(path, model)

    assert (scores["topic_one_to_one"], scores["unmarked_accuracy"]) == (100, 100)
    assert scores["link_f1"] == pytest.approx(200 / 3)
    assert unbraid.evaluate(path, model, ignore_replies=True)["topic_one_to_one"] < 100


def test_labels_of_requests_alone_give_only_their_metrics(tmp_path):
    rows = [{"speaker": "ana", "text": "how do I mount a disk?", "gold_request": True}]
    (tmp_path / "help.jsonl").write_bytes(jsonl(rows * 2))

    scores = unbraid.evaluate(tmp_path, unbraid.load("previous"))

    assert scores == pytest.approx({"request_p": 100, "request_r": 50, "request_f1": 200 / 3})


def test_pieces_named_by_date_stay_separate_logs(tmp_path):
    for name in ("help-2031-03-01.jsonl", "help-2031-04-01.jsonl"):
        (tmp_path / name).write_bytes(jsonl(PIECE))

    assert [len(labels.messages) for labels in read_labels([tmp_path])] == [37, 37]


def table(path, parents):
    with path.open("w", newline="") as file:
        rows = [(at, "ana", f"=words {at}", parent) for at, parent in enumerate(parents)]
        csv.writer(file).writerows([("id", "speaker", "text", "gold_parent"), *rows])
    return path


@pytest.fixture
def gold(tmp_path):
    """A log of 400 messages in threads of four, which `previous` gets three quarters right."""
    return table(tmp_path / "gold.csv", [at - 1 if at % 4 else at for at in range(400)])


def test_the_stretches_of_one_log_add_up_to_the_log(tmp_path):
    (log := tmp_path / "room.log").write_bytes(b"".join(irc_lines(200)))
    rows = [{**each, "gold_parent": each["parent"]} for each in unbraid.disentangle(log)]
    (tmp_path / "gold.jsonl").write_bytes(jsonl(rows))
    labels = read_labels([tmp_path / "gold.jsonl"])
    predictions = predict(labels, unbraid.load("last-mention"))

    stretches, (whole, _) = tallies(labels, predictions), tallies(labels * 2, predictions * 2)

    assert len(stretches) == 10
    assert figures(pooled(stretches)) == pytest.approx(figures(whole))


def test_a_gain_is_paired_so_that_what_both_get_wrong_does_not_widen_it(tmp_path):
    # `previous` is wrong on half of the log. The other prediction is right on one in twenty more.
    parents = [at if at >= 200 or at % 20 == 0 else at - 1 for at in range(400)]
    gold = table(tmp_path / "gold.csv", parents)
    better = [row("ana", "words", at - 1 if at % 20 else None) for at in range(400)]
    (pred := tmp_path / "pred.jsonl").write_bytes(jsonl(records(better, channel="gold")))

    outcome = run("eval", gold, "--pred", pred, "--against", "previous", "--json", "--intervals")

    scores = json.loads(outcome.stdout)
    assert scores["link_f1_gain"] == 4.75 and "10 stretches" in outcome.stderr
    assert 4 < scores["link_f1_gain_low"] < 4.75 < scores["link_f1_gain_high"] <= 5
    assert scores["link_f1_high"] - scores["link_f1_low"] > 40
    assert "recall_at_5_gain" not in scores
    against = unbraid.evaluate(gold, unbraid.load("previous"), against=pred)
    assert against["link_f1_gain_low"] == pytest.approx(-scores["link_f1_gain_high"])


def test_a_model_gains_nothing_over_its_own_predictions(gold):
    run("split", gold, "--model", "previous", "-o", pred := gold.with_name("pred.jsonl"))

    scores = json.loads(
        run("eval", gold, "--model", "previous", "--against", pred, "--json").stdout
    )

    assert {value for name, value in scores.items() if "_gain" in name} == {0}
    assert "no such model or file" in run("eval", gold, "--against", "previuos").stderr


def test_several_models_are_said_to_be_an_ensemble(gold):
    outcome = run("eval", gold, "--model", "previous", "--model", "time-gap", "--json")

    assert "one ensemble (prob) of previous + time-gap" in outcome.stderr


@pytest.mark.parametrize("name", ["pred.csv", "pred.parquet"])
def test_a_table_of_predictions_scores_as_jsonl_does(piece, name):
    if name.endswith("parquet"):
        pytest.importorskip("pyarrow")
    result = unbraid.disentangle(piece, candidates=5)
    result.write(pred := piece.with_name(name))

    assert unbraid.evaluate(piece, pred) == unbraid.evaluate(piece, result)
    assert unbraid.read_results(pred).records == result.records


@pytest.mark.parametrize("blanks", [(0, 216), (3, 5), (30, 0)])
def test_the_blank_rows_around_the_labelled_ones_are_context(tmp_path, blanks):
    before, after = blanks
    filled = [at - 1 if (at - before) % 4 else at for at in range(before, before + 24)]
    gold = table(tmp_path / "gold.csv", [""] * before + filled + [""] * after)

    with pytest.warns(unbraid.UnbraidWarning, match=f"{before + after} rows in a run"):
        scores = unbraid.evaluate(gold, unbraid.load("previous"))

    assert math.isclose(scores["link_f1"], 75 if before else 100 * 19 / 24)


def test_a_blank_among_labelled_rows_still_opens_a_thread(tmp_path):
    gold = table(tmp_path / "gold.csv", ["", "", 1, "", 3, "", ""])

    assert len(read_labels([gold])[0].parents) == 7


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_table_of_corrected_records_keeps_the_corrections(piece, ending):
    gold = {"gold_parent": "1", "gold_request": True, "gold_answers": None}
    (corrections := piece.with_name("c.jsonl")).write_bytes(jsonl([{"id": 3} | gold]))
    result = unbraid.disentangle(piece, model="previous", corrections=corrections)
    result.write(table := piece.with_name(f"pred.{ending}"))

    saved = unbraid.read_results(table)

    assert {r.id: r.correction for r in saved if r.correction} == {"3": gold}
    assert saved.questions() == result.questions()
