"""The systems that DialBERT's Table 1 quotes. test_recipes_overfit.py trains the networks."""

import json

import numpy as np
import pytest

import unbraid
from unbraid import Message
from unbraid.core.errors import ModelError
from unbraid.core.scores import Scores
from unbraid.papers.baselines.elsner import vote
from unbraid.papers.baselines.elsner_features import NAMES, pairs_of
from unbraid.papers.baselines.masked_transformer import visible
from unbraid.papers.batch import Batch, Example
from unbraid.papers.prepared import PreparedLog
from unbraid.scorers.loading import load_scorer


def lowe_parents(*lines):
    messages = [
        Message(who, text, str(at), f"2012-05-06T09:{minute:02}:00")
        for at, (minute, who, text) in enumerate(lines)
    ]
    return [record.parent for record in unbraid.disentangle(messages, model="lowe")]


def test_lowe_fills_a_dialogue_with_the_unaddressed_lines_of_its_two_people():
    parents = lowe_parents(
        (0, "ana", "wifi drops"),
        (0, "raj", "hello all"),
        (1, "lee", "ana: which card"),
        (1, "ana", "an intel one"),
        (2, "lee", "ana: reload the driver"),
    )

    assert parents == [None, None, "0", "2", "3"]


def test_lowe_leaves_out_the_unaddressed_lines_of_someone_who_talks_to_two():
    parents = lowe_parents(
        (0, "raj", "hello all"),
        (0, "ana", "wifi drops"),
        (1, "lee", "ana: which card"),
        (1, "lee", "raj: welcome"),
        (1, "lee", "make yourself at home"),
        (2, "ana", "lee: an intel one"),
    )

    assert parents == [None, None, "1", None, None, "2"]


def test_lowe_needs_a_response_within_three_minutes():
    late = (0, "ana", "wifi drops"), (4, "lee", "ana: which card"), (4, "ana", "lee: intel")

    assert lowe_parents(*late) == [None, None, None]


def test_elsner_pairs_spoken_messages_up_to_129_seconds_apart(labels):
    pairs, features = pairs_of(labels.messages, 5, {})

    assert pairs[pairs[:, 0] < 7].tolist() == [[5, 0], [5, 1], [5, 2], [5, 4], [6, 4], [6, 5]]
    found = {name for name, value in zip(NAMES, features[2], strict=True) if value}
    assert found == {"earlier_names_someone", "earlier_names_later", "gap_10"}


def test_a_thread_votes_as_a_whole():
    pairs = np.array([[1, 0], [2, 0], [2, 1], [3, 0], [3, 1], [3, 2]])

    # Message 0 likes message 3 best, but message 1, in the same thread, outvotes it.
    assert vote(4, pairs, np.array([0.9, 0.4, 0.5, 0.9, 0.2, 0.7])) == [0, 0, 2, 2]


def test_elsner_learns_the_threads_of_a_log_and_refuses_other_features(fit, labels):
    folder, run = fit("elsner", learning_rate=0.3, epochs=60)

    assert run.evaluations[-1]["pair_accuracy"] == 100
    parents = [record.parent for record in unbraid.disentangle(labels.messages, model=folder)]
    assert parents[:5] == [None, None, "0", None, "1"]
    config = json.loads((folder / "config.json").read_text())
    del config["weights"]["same_speaker"]
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="the feature same_speaker"):
        unbraid.load(folder)


def test_mht_lets_a_candidate_see_itself_its_ancestors_and_the_message():
    parents = np.array([0, 1, 0, 2, 3, 4])
    example = Example(5, np.array([5, 4, 2, 1, 0]), [], np.zeros((5, 0)), parents)

    seen = [example.others[row].tolist() for row in visible(example)]

    assert seen == [[5], [5, 4, 2, 0], [5, 2, 0], [5, 1], [5, 0]]


def test_mht_scores_a_block_as_it_would_one_message_at_a_time(fit, labels):
    scorer = load_scorer(fit("mht-mf", window=8)[0])

    together = Scores.join(list(scorer.score(labels.messages)))

    log = PreparedLog(scorer.network, labels.messages)
    for at in range(len(labels.messages)):
        logits = scorer.network(Batch(log.examples([at])))[0, : at + 1].detach()
        log.parents[at] = at - logits.argmax()
        assert together.row(at)[1] == pytest.approx(logits.log_softmax(0).numpy(), abs=1e-4)
    assert (log.parents != np.arange(12)).any()


@pytest.mark.parametrize("name", ["decomposable-attention", "esim"])
def test_padding_does_not_change_a_pair_s_score(name, fit, labels):
    network = load_scorer(fit(name, window=2)[0]).network.eval()
    log = PreparedLog(network, labels.messages)

    alone, among_longer = (network(Batch(log.examples(own))).detach() for own in ([8], [8, 1]))

    assert alone[0].numpy() == pytest.approx(among_longer[0].numpy(), abs=1e-5)
