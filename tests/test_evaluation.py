import json
import math

import pytest
from click.testing import CliRunner

import unbraid
from unbraid.cli import main

LOG = """\
[10:00] <ana> my wifi drops after suspend
[10:00] <raj> how do I list open ports?
[10:01] <lee> ana: which card?
[10:01] <mia> raj: try ss \x1b[2J-tlnp
[10:02] <ana> an Intel one
[10:02] <raj> thanks
"""
GOLD = [0, 1, 0, 1, 2, 3]


def labelled(folder, name="log", parents=GOLD):
    (folder / f"{name}.ascii.txt").write_text(LOG)
    links = "".join(f"{parent} {child} -\n" for child, parent in enumerate(parents))
    (folder / f"{name}.annotation.txt").write_text(links)
    return folder


def predicted(folder, **logs):
    path = folder / "predicted.graph"
    path.write_text(
        "".join(
            f"{name}:{parent} {child} -\n"
            for name, parents in logs.items()
            for child, parent in enumerate(parents)
        )
    )
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["eval", *map(str, arguments)])


def test_the_gold_links_score_a_hundred_in_everything(tmp_path):
    scores = unbraid.evaluate(labelled(tmp_path), predicted(tmp_path, log=GOLD))

    assert set(scores.values()) == {100}
    assert "recall_at_5" not in scores


def test_one_message_in_the_wrong_thread_gives_the_figures_worked_out_by_hand(tmp_path):
    # Gold threads are {0, 2, 4} and {1, 3, 5}; the predicted are {0, 2, 4, 5} and {1, 3}.
    scores = unbraid.evaluate(labelled(tmp_path), predicted(tmp_path, log=[0, 1, 0, 1, 2, 4]))

    variation = (3 * math.log2(12 / 9) + math.log2(12) + 2 * math.log2(6 / 4)) / 6
    assert scores == pytest.approx(
        {
            **dict.fromkeys(["link_p", "link_r", "link_f1", "graph_accuracy"], 500 / 6),
            "unmarked_accuracy": 500 / 6,
            "vi": 100 * (1 - variation / math.log2(6)),
            "ari": 100 * (4 - 6 * 7 / 15) / (6.5 - 6 * 7 / 15),
            "one_to_one": 500 / 6,
            **dict.fromkeys(["exact_p", "exact_r", "exact_f1"], 0),
            "shen_f": 50 * (6 / 7 + 4 / 5),
            "local_3": 75,
            "conversation_accuracy": 50,
        }
    )


def test_the_metrics_agree_with_the_official_scripts(corpus):
    metrics = corpus.parent / "metrics"
    if not metrics.is_dir():
        pytest.skip("needs the official scripts' figures in a folder metrics beside the corpus")
    official = json.loads((metrics / "official-scores.json").read_text())
    del official["about"]

    scores = unbraid.evaluate(corpus / "irc-disentanglement/dev", metrics / "sample.dev.graphs.txt")

    assert {name: scores[name] for name in official} == pytest.approx(official, abs=0.01)


@pytest.mark.parametrize(
    ("logs", "complaint"),
    [
        ({"other": GOLD}, "log: labelled, but not in the predictions"),
        ({"log": GOLD, "other": GOLD}, "other: in the predictions, but not labelled"),
        ({"log": GOLD[:4]}, "no prediction for message 4"),
        ({"log": [*GOLD, 5]}, "the log has no message 6"),
    ],
)
def test_predictions_for_other_logs_or_messages_are_an_error(tmp_path, logs, complaint):
    with pytest.raises(unbraid.UnbraidError, match=complaint):
        unbraid.evaluate(labelled(tmp_path), predicted(tmp_path, **logs))


def test_a_model_a_result_and_a_saved_result_score_alike(tmp_path):
    gold, model = labelled(tmp_path), unbraid.load()
    result = model.disentangle(gold / "log.ascii.txt", candidates=10)
    result.write(tmp_path / "saved.jsonl")

    scores = unbraid.evaluate(gold, model)

    assert scores.pop("recall_at_10") == 100  # No record of so short a log lists ten candidates.
    assert scores == unbraid.evaluate(gold, result)
    assert scores == unbraid.evaluate(gold, tmp_path / "saved.jsonl")


def test_thread_labels_alone_give_no_link_metrics():
    rows = [{"speaker": "ana", "text": "hi", "gold_thread": thread} for thread in "aab"]
    gold = unbraid.readers.as_log(rows)

    scores = unbraid.evaluate(gold, unbraid.load("previous"))

    assert scores["one_to_one"] == pytest.approx(200 / 3)
    assert "link_f1" not in scores


def test_an_interval_spans_what_the_logs_alone_give(tmp_path):
    labelled(labelled(tmp_path, "good"), "poor")
    guesses = predicted(tmp_path, good=GOLD, poor=[0, 1, 0, 2, 3, 4])

    plain = json.loads(run(tmp_path, "--pred", guesses, "--json").stdout)
    scores = json.loads(run(tmp_path, "--pred", guesses, "--json", "--intervals").stdout)

    assert "link_f1_low" not in plain
    assert (scores["link_f1_low"], scores["link_f1"], scores["link_f1_high"]) == (50, 75, 100)
    assert "75.00  (50.0 to 100.0)" in run(tmp_path, "--pred", guesses).stdout


def test_errors_are_shown_in_context_and_safely(tmp_path):
    guesses = predicted(tmp_path, log=[0, 1, 0, 1, 0, 4])

    shown = run(labelled(tmp_path), "--pred", guesses, "--errors").stdout

    first, second, _ = shown.split("\n\n")
    assert first.startswith("log, message 4: right thread, wrong parent")
    assert second.splitlines() == [
        "log, message 5: wrong thread",
        "           10:00 <raj> how do I list open ports?",
        "           10:01 <lee> ana: which card?",
        "      true 10:01 <mia> raj: try ss \\x1b[2J-tlnp",
        " predicted 10:02 <ana> an Intel one",
        "         > 10:02 <raj> thanks",
    ]
