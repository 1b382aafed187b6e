import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import unbraid
from unbraid.core.errors import ModelError
from unbraid.core.scores import Scores, offsets_of
from unbraid.decoders.greedy import greedy
from unbraid.decoders.matching import heaviest_matching, match, match_oracle
from unbraid.scorers.loading import load_counter
from unbraid.scorers.reply_counts import Rule, count_features


def scores_from(probabilities, first=0):
    """Column k of each row is the message k places earlier."""
    with np.errstate(divide="ignore"):
        return Scores.from_window(first, np.log(np.array(probabilities, np.float32)))


def solve(weights, capacities):
    rows, columns = np.nonzero(weights)
    offsets = offsets_of(np.bincount(rows, minlength=len(weights)))
    return heaviest_matching(offsets, columns.copy(), weights[rows, columns], capacities)


def weight_of(choice, weights, capacities):
    taken = [(row, column) for row, column in enumerate(choice) if column >= 0]
    loads = Counter(column for _, column in taken)
    allowed = all(load <= capacities[column] for column, load in loads.items())
    return sum(weights[edge] for edge in taken) if allowed else -1


@pytest.mark.parametrize("ties", [False, True])
def test_the_solver_equals_brute_force(ties):
    random = np.random.default_rng(0)
    for _ in range(150):
        shape = random.integers(1, 6), random.integers(1, 5)
        weights = random.integers(1, 4, shape) * 1.0 if ties else random.random(shape)
        weights *= random.random(shape) < 0.7
        capacities = random.integers(0, 3, shape[1])

        every = product(*([-1, *np.flatnonzero(row)] for row in weights))
        best = max(weight_of(choice, weights, capacities) for choice in every)
        assert weight_of(solve(weights, capacities), weights, capacities) == pytest.approx(best)


def test_the_solver_equals_the_dense_method_on_duplicated_nodes():
    random = np.random.default_rng(1)
    weights = np.triu(np.tril(random.random((400, 400))), -20)
    capacities = random.integers(0, 3, 400)

    duplicated = np.repeat(weights, capacities, axis=1)
    best = duplicated[linear_sum_assignment(duplicated, maximize=True)].sum()
    assert weight_of(solve(weights, capacities), weights, capacities) == pytest.approx(best)


def test_a_doubtful_message_gives_way_to_a_sure_one():
    scores = scores_from([[1, 0, 0], [0.9, 0.1, 0], [0.05, 0.9, 0.05], [0.1, 0.4, 0.5]])

    assert greedy(scores).tolist() == [0, 1, 1, 1]
    assert match(scores, np.array([1, 2, 1, 0])).tolist() == [0, 1, 1, 2]


def test_a_message_left_unmatched_takes_its_greedy_parent():
    scores = scores_from([[1, 0], [0.2, 0.8], [0.3, 0.7]])

    assert match(scores, np.array([1, 0, 0])).tolist() == [0, 0, 1]


def test_the_oracle_counts_self_links_and_latest_parents_among_labelled_messages_only():
    scores = scores_from([[0.1, 0.8, 0.1], [0.05, 0.05, 0.9], [0.6, 0.3, 0.1]], first=2)

    # Message 3 is unlabelled, so it does not take the one reply that 1 receives.
    assert match_oracle(scores, {2: (0, 1), 4: (3,)}).tolist() == [1, 1, 3]
    assert match_oracle(scores, {2: (2,), 3: (1,), 4: (4,)}).tolist() == [2, 1, 4]


def test_a_hundred_thousand_messages():
    random = np.random.default_rng(2)
    count = 100_000
    own = np.arange(count)
    true = np.maximum(0, own - random.geometric(0.3, count).clip(max=20) + 1)
    logits = random.normal(0, 1.5, (count, 20)).astype(np.float32) - 0.3 * np.arange(20)
    logits[own, own - true] += 4
    scores, counts = Scores.from_window(0, logits), np.bincount(true, minlength=count)

    chosen = match(scores, counts)

    assert (chosen == true).mean() > (greedy(scores) == true).mean() + 0.05
    assert (np.bincount(chosen, minlength=count) > counts).mean() < 0.001


def test_the_rule_rounds_a_line_through_the_probability_received():
    scores = scores_from([[1, 0], [0.2, 0.8], [0.1, 0.9]])

    # The sums are 1.8, 1.1 and 0.1.
    assert load_counter("rule")(scores, []).tolist() == [3, 2, 0]
    assert Rule(0.9, 0.5)(scores).tolist() == [2, 1, 1]
    assert count_features(scores, 2) == pytest.approx(
        np.array([[1, 0.8, 1.8], [0.2, 0.9, 1.1], [0.1, 0, 0.1]])
    )


def test_the_grid_search_saves_the_best_rule_on_dev(fit, labels):
    scorer, _ = fit("linear", into="scorer", epochs=3)
    folder, _ = fit("counts-rule", scorer=scorer)
    model = unbraid.load(scorer)

    def link_f1(counts):
        return unbraid.evaluate([labels], model, decoder="matching", counts=counts)["link_f1"]

    others = []
    for alpha, beta in product((0.9, 1.3, 1.9), (0.1, 0.3, 0.5)):
        Rule(alpha, beta).save(folder.with_name("other"))
        others.append(link_f1(folder.with_name("other")))
    assert link_f1(folder) >= max(others) > min(others)


@pytest.mark.parametrize("model", ["default", "last-mention", "previous"])
def test_matching_works_with_any_scorer(model, labels):
    usual = unbraid.evaluate([labels], unbraid.load(model), decoder="greedy")
    oracle = unbraid.evaluate([labels], unbraid.load(model), decoder="matching-oracle")

    assert oracle["link_f1"] >= usual["link_f1"]
    assert len(unbraid.load(model).disentangle(labels.messages, decoder="matching")) == 12


def test_a_folder_that_is_no_counter_is_refused(tmp_path):
    with pytest.raises(ModelError, match="no such folder"):
        load_counter(tmp_path / "absent")
    for config, complaint in [
        ({"kind": "paper"}, "does not count replies"),
        ({"kind": "count-rule", "alpha": "1.3", "beta": 0.2}, "alpha and beta must be numbers"),
    ]:
        (tmp_path / "config.json").write_text(json.dumps({"format_version": 1} | config))
        with pytest.raises(ModelError, match=complaint):
            load_counter(tmp_path)
