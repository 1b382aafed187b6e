"""Every recipe, with a tiny encoder, learns one small log by heart."""

import numpy as np
import pytest

import unbraid
from unbraid.core.scores import Scores
from unbraid.papers.training.recipe import read_recipe, recipe_summaries
from unbraid.scorers.loading import load_counter, load_scorer

LINKS = [name for name in recipe_summaries() if read_recipe(name).objective.task == "links"]
FAST = {"learning_rate": 0.01, "epochs": 40, "warmup": 0.1, "decay": "linear", "clip": 1}
FAST |= {"encoder_dropout": False, "dropout": 0}
HARDER = {"linear": {"learning_rate": 0.3}, "multi": {"epochs": 70, "threads": 3}}
HARDER |= {name: {"epochs": 100, "reader_width": 32} for name in ("decomposable-attention", "esim")}


def scores_of(model, labels):
    return Scores.join(list(load_scorer(model).score(labels.messages)))


@pytest.mark.parametrize("name", [name for name in LINKS if name != "poly-batch"])
def test_the_saved_model_finds_every_link(name, fit, labels):
    folder, run = fit(name, **FAST | HARDER.get(name, {}))

    assert run.evaluations[0]["link_f1"] < 70
    assert unbraid.evaluate([labels], unbraid.load(folder))["link_f1"] == 100


def test_poly_batch_prefers_the_true_parent_to_every_other_message_that_is_one(fit, labels):
    folder, _ = fit("poly-batch", **FAST)

    gold = {child: parent for child, (parent,) in labels.parent_indexes().items()}
    scores = scores_of(folder, labels)
    for child, parent in gold.items():
        candidates, log_probs = scores.row(child)
        trained_against = np.isin(candidates, list(gold.values()))
        assert candidates[trained_against][log_probs[trained_against].argmax()] == parent


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_post_training_learns_both_of_its_tasks(kind, fit, make_encoder):
    encoder = make_encoder(kind, **({"hidden_dim": 64} if kind == "distilbert" else {}))
    _, run = fit("post-training", encoder=encoder, **FAST | {"epochs": 120, "batch_size": 16})

    before, after = run.evaluations
    assert after["masked_word_loss"] < before["masked_word_loss"] / 2
    assert after["next_sentence_loss"] < before["next_sentence_loss"] * 0.8


def test_word_vectors_fit_the_counts_of_the_log(fit):
    _, run = fit("glove", batch_size=1000, epochs=100)

    assert run.evaluations[-1]["loss"] < run.evaluations[0]["loss"] / 100


@pytest.mark.parametrize("name", ["counts-ffn", "counts-bert-ffn"])
def test_a_count_network_learns_how_often_each_message_is_answered(name, fit, labels):
    scorer, _ = fit("linear", into="scorer", learning_rate=0.1, epochs=20)
    folder, _ = fit(name, scorer=scorer, **FAST | {"epochs": 100})

    counts = load_counter(folder)(scores_of(scorer, labels), labels.messages)

    assert counts.tolist() == [2, 2, 1, 1, 1, 1, 0, 2, 1, 1, 0, 0]
    figures = unbraid.evaluate([labels], unbraid.load(scorer), decoder="matching", counts=folder)
    assert figures["link_f1"] == 100


@pytest.mark.parametrize(
    ("kind", "sizes"), [("albert", {"embedding_size": 16}), ("roberta", {"type_vocab_size": 1})]
)
def test_another_kind_of_encoder_stands_in_for_bert(kind, sizes, fit, make_encoder, labels):
    folder, _ = fit("dialbert", encoder=make_encoder(kind, **sizes), **FAST)

    assert unbraid.evaluate([labels], unbraid.load(folder))["link_f1"] == 100
