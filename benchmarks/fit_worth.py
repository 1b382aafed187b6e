"""Fit the weights by which the FAQ is ranked, and write them into the package.

    UNBRAID_DATA=data python benchmarks/fit_worth.py

It trains on the answered requests that the bundled model finds in the three training banks.
"""

import argparse
import json

import numpy as np
from question_banks import TRAIN, Bank
from scipy.optimize import minimize
from scipy.special import expit

from unbraid.insights.report.asked import asked_in
from unbraid.insights.report.repeats import Comparison, Likeness, askers_of, is_usable, rarity_in
from unbraid.insights.report.worth import WEIGHTS, features_of
from unbraid.insights.timeline import Timeline
from unbraid.result import links_of

PENALTY, WORDING_PENALTY = 2.0, 15.0


def examples(bank):
    """Return the features of a bank's answered requests, and whether each is worth pinning."""
    channels = links_of(bank.result)
    timeline = Timeline(channels)
    requests = list(asked_in(timeline.period, bank.result.questions(), timeline))
    rarity = rarity_in(channels, requests)
    groups = Comparison(requests, rarity, Likeness(), len(requests)).groups()
    able = [(each, askers_of(own)) for own in groups for each in own if is_usable(each)]
    labels = [
        bank.is_pinned(each.question.channel, each.question.id, [r.id for r in each.shown])
        for each, _ in able
    ]
    return features_of(able, requests, rarity), np.array(labels, float)


def fit(banks):
    """Return the weights by name. Each bank has its own bias, lest its subjects be learned."""
    first, labels = banks[0][0], np.concatenate([labels for _, labels in banks])
    widths = [1 if values.ndim == 1 else values.shape[1] for values in first.values()]
    own = np.eye(len(banks)).repeat([len(labels) for _, labels in banks], axis=0)
    rows = np.hstack([np.vstack([np.column_stack([*each.values()]) for each, _ in banks]), own])
    penalties = [PENALTY if width == 1 else WORDING_PENALTY for width in widths]
    penalties = np.repeat([*penalties, 0], [*widths, len(banks)])

    def loss(weights):
        odds = rows @ weights
        value = np.sum(np.logaddexp(0, odds) - labels * odds) + penalties @ weights**2 / 2
        return value, (expit(odds) - labels) @ rows + penalties * weights

    found = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    *parts, biases = np.split(found, np.cumsum(widths))
    named = dict(zip(first, parts, strict=True)) | {"bias": biases.mean()}
    return {name: np.squeeze(part).round(3).tolist() for name, part in named.items()}


def main():
    argparse.ArgumentParser(description=__doc__.splitlines()[0]).parse_args()
    weights = fit([examples(Bank(name)) for name in TRAIN])
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in weights.items())
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
