import numpy as np
import pytest

import unbraid
from unbraid.core.errors import ModelError
from unbraid.core.scores import Scores
from unbraid.scorers.ensemble import Average, average, combine
from unbraid.scorers.folder import read_weights

CHOICES = [np.array(own) for own in ([0, 0, 2, 2, 1, 5], [0, 0, 2, 2, 0, 3], [0, 0, 2, 2, 0, 2])]


def scores_from(first, probabilities):
    with np.errstate(divide="ignore"):
        return Scores.from_window(first, np.log(np.array(probabilities, np.float32)))


class InBlocks:
    def __init__(self, probabilities, size):
        self.probabilities, self.size = probabilities, size

    def score(self, messages, *, first=0):
        for start in range(first, len(messages), self.size):
            yield scores_from(start, self.probabilities[start : start + self.size])


def test_probabilities_are_averaged_over_all_candidates_of_any_member():
    mean = average([scores_from(5, [[0.5, 0.5, 0]]), scores_from(5, [[0.1, 0, 0.9]])])

    assert mean.parents.tolist() == [5, 4, 3]
    assert np.exp(mean.log_probs) == pytest.approx([0.3, 0.25, 0.45])


def test_members_may_yield_blocks_of_different_sizes():
    tables = np.random.default_rng(0).random((2, 20, 4))
    ensemble = Average([InBlocks(tables[0], 3), InBlocks(tables[1], 8)])

    found = Scores.join(list(ensemble.score([None] * 20, first=2)))

    expected = average([scores_from(2, table[2:]) for table in tables])
    assert (found.first, found.parents.tolist()) == (2, expected.parents.tolist())
    assert found.log_probs == pytest.approx(expected.log_probs)


def test_vote_takes_the_most_agreed_link_and_the_shorter_on_a_tie():
    parents, extra = combine("vote", CHOICES)

    assert (parents.tolist(), extra) == ([0, 0, 2, 2, 0, 5], {})


def test_union_keeps_every_link_but_never_a_self_link_beside_a_parent():
    parents, extra = combine("union", CHOICES)

    assert (parents.tolist(), extra) == ([0, 0, 2, 2, 0, 5], {4: (1,)})
    assert combine("union", [np.array([0, at]) for at in (0, 0, 1)])[1] == {}


@pytest.mark.parametrize("first", [0, 10])
def test_intersect_keeps_only_threads_that_are_the_same_in_every_model(first):
    parents, _ = combine("intersect", [own + first for own in CHOICES], first=first)

    # All agree on {0, 1, 4}, though not on its links. One model leaves 5 out of {2, 3, 5}.
    assert (parents - first).tolist() == [0, 0, 2, 3, 0, 5]


@pytest.mark.parametrize("method", ["prob", "vote", "union", "intersect"])
def test_an_ensemble_of_one_model_twice_is_that_model(method, labels):
    twice = unbraid.load(["last-mention"] * 2, ensemble=method)

    assert unbraid.evaluate([labels], twice) == pytest.approx(
        unbraid.evaluate([labels], unbraid.load("last-mention"))
    )


def test_model_average_is_the_mean_of_the_weights(fit, labels):
    members = [fit("dialbert-no-adaptation", into=f"m{seed}", seed=seed)[0] for seed in (0, 1)]

    folder, _ = fit("model-average", init=members)

    first, second = map(read_weights, members)
    assert not np.allclose(first["head.dense.weight"], second["head.dense.weight"])
    for name, mean in read_weights(folder).items():
        assert np.allclose(mean, (first[name] + second[name]) / 2, atol=1e-7)
    assert len(unbraid.load(folder).disentangle(labels.messages)) == 12


def test_models_of_different_designs_are_not_averaged(fit):
    members = [fit(name, into=name)[0] for name in ("linear", "mf")]

    with pytest.raises(ModelError, match="mf: its head is 'softsign', not 'linear'"):
        fit("model-average", init=members)
    with pytest.raises(ModelError, match="needs several models"):
        fit("model-average", init=members[:1])


def test_topics_and_roles_are_the_mean_of_the_members_that_have_them():
    def member(parents, topic_starts=None, roles=None):
        log_probs = np.log(np.full(len(parents), 1 / len(parents), np.float32))
        heads = (None if each is None else np.float32(each) for each in (topic_starts, roles))
        return Scores(5, np.array([0, len(parents)]), np.array(parents), log_probs, None, *heads)

    mean = average(
        [
            member([5, 4, 3], [-1, 2, 6], [[0.2, 0, 1]]),
            member([5, 4], [-3, 4], [[0.6, 0, 0]]),
            member([5, 1]),
        ]
    )

    assert mean.parents.tolist() == [5, 4, 3, 1]
    assert mean.topic_starts.tolist() == [-2, 3, 6, -2]
    assert mean.roles[0].tolist() == pytest.approx([0.4, 0, 0.5])
