"""Training a network to choose each message's parent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.errors import InputError
from unbraid.core.progress import Progress
from unbraid.core.scores import Indexes
from unbraid.papers.batch import Batch, Example
from unbraid.papers.encoders import CrossEncoder, PolyEncoder, attend
from unbraid.papers.features.names import NAMES
from unbraid.papers.network import Network
from unbraid.papers.prepared import PreparedLog
from unbraid.papers.scorer import PaperScorer
from unbraid.papers.training.gold import Gold, ThreadPool, spread
from unbraid.papers.training.losses import conversation_loss, in_batch_loss, link_loss
from unbraid.papers.training.settings import Objective
from unbraid.papers.training.task import Task
from unbraid.papers.transformer import Transformer

# With `sample_far`, this many of the nearest candidates are always kept.
_NEAR = 8
# Candidates with any of these features are always kept too.
_RELATED_FEATURES = [
    NAMES.index(name)
    for name in ("candidate_addresses_speaker", "message_addresses_candidate", "same_speaker")
]
_BLOCK = 256


@dataclass(frozen=True)
class Item:
    """A labelled message.

    Attributes:
        answers: The distance back to each of its parents that is a candidate, the latest last.
    """

    gold: Gold
    example: Example
    answers: list[int]
    pool: ThreadPool | None


class LinkTask(Task):
    """Cross-entropy over a window, with either paper's second loss if the objective asks."""

    def __init__(
        self,
        network: Network,
        objective: Objective,
        data: Sequence[Gold],
        dev: Sequence[Gold],
        progress: Progress,
    ) -> None:
        super().__init__()
        self.network, self.objective = network, objective
        if objective.thread_alpha and network.reader:
            self.thread_head = nn.Linear(network.reader.width, 1)
        for module in network.modules():
            if objective.frozen_layers and isinstance(module, Transformer):
                module.freeze(objective.frozen_layers)
        logs = []
        for gold in (*data, *dev):
            logs.append(self._items(gold))
            progress("Preparing logs", len(logs), len(data) + len(dev))
        self.items = [item for log in logs[: len(data)] for item in log if item.answers]
        if network.design.shortlist:  # A system line then has no candidate but itself.
            self.items = [item for item in self.items if len(item.example.others) > 1]
        dev_items = list(chain.from_iterable(logs[len(data) :]))
        self.dev_items = [dev_items[at] for at in spread(len(dev_items), objective.dev_messages)]
        self.size, self.dev_size = len(self.items), len(self.dev_items)
        if not self.items:
            raise InputError(
                f"No training message has a parent within the window of {network.design.window}. "
                "Check the labels, or raise it with --set window=N."
            )

    def _items(self, gold: Gold) -> list[Item]:
        objective = self.objective
        pools = {}
        if objective.thread_alpha:
            pools = gold.thread_pools(objective.threads, objective.thread_messages)
        log = PreparedLog(self.network, gold.messages, min(gold.threads) if pools else gold.first)
        indexes, items = list(gold.parents), []
        log.parents[indexes] = [parents[-1] for parents in gold.parents.values()]
        for start in range(0, len(indexes), _BLOCK):
            for example in log.examples(indexes[start : start + _BLOCK]):
                at = example.index
                answers = [at - parent for parent in gold.parents[at] if parent in example.others]
                items.append(Item(gold, example, answers, pools.get(at)))
        return items

    def forward(self, examples: Indexes) -> Tensor:
        items = [self.items[at] for at in examples]
        objective = self.objective
        if objective.negatives == "batch":
            return self._in_batch_loss(items)
        logits = self._sampled_logits(items) if objective.sample_far < 1 else self._logits(items)
        loss = link_loss(logits, self._targets(items).to(logits))
        if objective.conversation_alpha:  # DialBERT eq. 13.
            same = self._same_thread(items).to(logits) * logits.isfinite()
            loss = loss + objective.conversation_alpha * conversation_loss(logits, same)
        if objective.thread_alpha:  # Findings eq. 3.
            loss = loss + objective.thread_alpha * self._thread_loss(items)
        return loss

    def _logits(self, items: Sequence[Item]) -> Tensor:
        return self.network(Batch([item.example for item in items]))

    def _sampled_logits(self, items: Sequence[Item]) -> Tensor:
        """Score a sample of the unlikely candidates, weighted up to make up for the rest."""
        share = self.objective.sample_far
        drawn = torch.rand(len(items), self.network.design.window).numpy() < share
        sampled = np.zeros(drawn.shape, np.float32)
        examples = []
        for row, item in enumerate(items):
            whole = item.example
            distances = whole.index - whole.others
            sure = (distances[:, None] == item.answers).any(axis=1)
            sure[:_NEAR] = True
            if self.network.design.features == "all":
                sure |= whole.features[:, _RELATED_FEATURES].any(axis=1)
            kept = sure | drawn[row, distances]
            sampled[row, distances] = ~sure
            examples.append(
                replace(whole, others=whole.others[kept], features=whole.features[kept])
            )
        logits = self.network(Batch(examples))
        return logits - torch.from_numpy(sampled).to(logits) * np.log(share)

    def _targets(self, items: Sequence[Item]) -> Tensor:
        targets = np.zeros((len(items), self.network.design.window), np.float32)
        for row, item in enumerate(items):
            answers = item.answers[-1:] if self.objective.target == "latest" else item.answers
            targets[row, answers] = 1 / max(1, len(answers))
        return torch.from_numpy(targets)

    def _same_thread(self, items: Sequence[Item]) -> Tensor:
        back = range(self.network.design.window)
        threads = [[item.gold.threads.get(item.example.index - k) for k in back] for item in items]
        return torch.tensor([[thread == row[0] for thread in row] for row in threads])

    def _thread_loss(self, items: Sequence[Item]) -> Tensor | float:
        pair_encoder = self.network.reader
        assert isinstance(pair_encoder, CrossEncoder)
        inputs, counts, answers = [], [], []
        for item in items:
            if item.pool is None or item.pool.answer is None:
                continue
            tokens = item.example.texts
            for thread in item.pool.threads:
                text = [token for at in thread for token in tokens[at]]
                text = text[-self.objective.thread_tokens :]
                inputs.append(pair_encoder.encoder.frame(text, tokens[item.example.index]))
            counts.append(len(item.pool.threads))
            answers.append(item.pool.answer)
        if not inputs:
            return 0.0
        pools = self.thread_head(pair_encoder.encoder(inputs)).squeeze(-1).float().split(counts)
        return -sum(pool.log_softmax(0)[at] for pool, at in zip(pools, answers, strict=True))

    def _in_batch_loss(self, items: Sequence[Item]) -> Tensor:
        pair_encoder = self.network.reader
        assert isinstance(pair_encoder, PolyEncoder)
        parents = [
            tuple(item.example.texts[item.example.index - item.answers[-1]]) for item in items
        ]
        columns = {text: column for column, text in enumerate(dict.fromkeys(parents))}
        views = pair_encoder.encode_messages(
            [item.example.texts[item.example.index] for item in items]
        )
        candidates = pair_encoder.encode_candidates([list(text) for text in columns])
        logits = attend(views, candidates.expand(len(items), -1, -1)).sum(-1).float()
        labels = torch.tensor([columns[text] for text in parents], device=logits.device)
        return in_batch_loss(logits, labels)

    def measure(self, examples: Indexes) -> dict[str, float]:
        items = [self.dev_items[at] for at in examples]
        logits = self._logits(items)
        chosen = logits.argmax(1).tolist()
        return {
            "loss": link_loss(logits, self._targets(items).to(logits)).item(),
            "reachable": sum(bool(item.answers) for item in items),
            "right": sum(k in item.answers for k, item in zip(chosen, items, strict=True)),
            "links": sum(len(item.gold.parents[item.example.index]) for item in items),
        }

    def figures(self, sums: Mapping[str, float]) -> dict[str, float]:
        return {
            "loss": sums["loss"] / max(1, sums["reachable"]),
            "recall_at_1": 100 * sums["right"] / self.dev_size,
            "link_f1": 200 * sums["right"] / (self.dev_size + sums["links"]),
        }

    def quality(self, figures: Mapping[str, float]) -> list[float]:
        return [figures["recall_at_1"], -figures["loss"]]

    def pretrained(self) -> list[nn.Parameter]:
        return list(self.network.reader.parameters()) if self.network.reader else []

    def save(self, folder: Path) -> None:
        PaperScorer(self.network, "cpu").save(folder)
