"""Fitting the estimators of reply counts to a scorer (Findings 5.3.3 and 8.4)."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.messages import Message, unmarked
from unbraid.core.progress import Progress
from unbraid.core.scores import Indexes, Scores
from unbraid.decoders.greedy import greedy
from unbraid.decoders.matching import match
from unbraid.metrics.links import link_scores
from unbraid.papers.count_network import CountNetwork
from unbraid.papers.pretrained import fetch_encoder
from unbraid.papers.training.gold import Gold, spread
from unbraid.papers.training.recipe import Recipe
from unbraid.papers.training.task import Task
from unbraid.papers.transformer import Transformer
from unbraid.scorers.base import Scorer
from unbraid.scorers.loading import load_scorer
from unbraid.scorers.reply_counts import Rule, count_features, rounded

# The paper prints the second alpha as "1, 1". The series rises by 0.2, so it is read as 1.1.
ALPHAS = (0.9, 1.1, 1.3, 1.5, 1.7, 1.9)
BETAS = (0.1, 0.2, 0.3, 0.4, 0.5)


def search_rule(
    scores: Sequence[Scores],
    dev: Sequence[Gold],
    folder: Path,
    progress: Progress,
    report: Callable[[str], None],
) -> None:
    """Save the rule of the paper's grid that gives the best link F1 on dev."""

    def link_f1(choose: Callable[[Scores], Indexes]) -> float:
        chosen = [choose(each).tolist() for each in scores]
        said = [
            (str(parents[child - gold.first]),)
            for gold, parents in zip(dev, chosen, strict=True)
            for child in gold.parents
        ]
        true = [tuple(map(str, parents)) for gold in dev for parents in gold.parents.values()]
        return link_scores(true, said)["link_f1"]

    def quality(rule: Rule) -> float:
        progress("Searching", len(found), len(ALPHAS) * len(BETAS))
        return link_f1(lambda each: match(each, rule(each)))

    found: dict[Rule, float] = {}
    for alpha, beta in product(ALPHAS, BETAS):
        found[Rule(alpha, beta)] = quality(Rule(alpha, beta))
    best = max(found, key=found.__getitem__)
    best.save(folder)
    report(
        f"alpha {best.alpha} and beta {best.beta} give dev link F1 {found[best]:.2f}, against "
        f"{link_f1(greedy):.2f} for greedy decoding. Saved to {folder}."
    )


class CountTask(Task):
    """Squared error against the number of labelled replies that each labelled message receives."""

    def __init__(
        self, recipe: Recipe, data: Sequence[Gold], dev: Sequence[Gold], scored: Sequence[Scores]
    ) -> None:
        super().__init__()
        design, objective = recipe.design, recipe.objective
        encoder = Transformer(*fetch_encoder(objective.encoder)) if objective.encoder else None
        self.network = CountNetwork(
            encoder, design.window, design.head_width, design.message_tokens
        )
        logs = [*data, *dev]
        features, counts = [], []
        self._messages: list[Message] = []
        for gold, scores in zip(logs, scored, strict=True):
            labelled = list(gold.parents)
            latest = [parents[-1] for parents in gold.parents.values()]
            features.append(count_features(scores, design.window)[labelled])
            counts.append(np.bincount(latest, minlength=len(gold.messages))[labelled])
            self._messages += [gold.messages[at] for at in labelled]
        self._features, self._counts = np.concatenate(features), np.concatenate(counts)
        self.size = sum(len(gold.parents) for gold in data)
        held_out = spread(len(self._counts) - self.size, objective.dev_messages)
        self._dev, self.dev_size = self.size + np.array(held_out), len(held_out)

    def forward(self, examples: Indexes) -> Tensor:
        estimates = self._estimates(examples)
        return (estimates - torch.from_numpy(self._counts[examples]).to(estimates)).square().sum()

    def measure(self, examples: Indexes) -> dict[str, float]:
        estimates = self._estimates(self._dev[examples]).cpu().numpy()
        true = self._counts[self._dev[examples]]
        return {
            "loss": float(np.square(estimates - true).sum()),
            "exact_count": 100.0 * float((rounded(estimates) == true).sum()),
        }

    def _estimates(self, rows: Indexes) -> Tensor:
        return self.network(self._features[rows], [self._messages[at] for at in rows])

    def pretrained(self) -> list[nn.Parameter]:
        return list(self.network.encoder.parameters()) if self.network.encoder else []

    def save(self, folder: Path) -> None:
        self.network.save(folder)


def scores_of(
    recipe: Recipe, scorer: Scorer | None, logs: Sequence[Gold], progress: Progress
) -> list[Scores]:
    """Score each log from its first labelled message on, with the export's marks hidden."""
    scorer = scorer or load_scorer(recipe.objective.scorer)
    found = []
    for gold in logs:
        messages = list(map(unmarked, gold.messages))
        found.append(Scores.join(list(scorer.score(messages, first=gold.first))))
        progress(f"Scoring with {recipe.objective.scorer}", len(found), len(logs))
    return found
