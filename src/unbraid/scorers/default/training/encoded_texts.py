"""Fine-tuning a pretrained encoder on single messages, and making a vector of each with it.

The encoder reads far better than the default network, and is hundreds of times too slow to ship.
"""

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unbraid.core.errors import ModelError
from unbraid.core.messages import SPOKEN
from unbraid.core.progress import Progress
from unbraid.core.scores import Floats
from unbraid.scorers.default.training.encoded_words import load_encoder
from unbraid.scorers.default.training.options import Options
from unbraid.scorers.default.training.samples import Sample

_VERDICT_WEIGHTS = (2.0, 1.0, 1.0, 1.0, 0.5)
"""Of being a request, an answer, a solution, a topic's start, and one's own continuation."""

_WIDTH = 64
_CHARACTERS, _HEAD, _TAIL = 1500, 42, 22
"""A text is cut after so many characters, and then keeps so many tokens from its two ends."""

_BATCH_TOKENS, _BATCHES_IN_A_STEP, _MESSAGES_IN_A_STEP = 384, 3, 50
_ENCODER_RATE, _OUTPUT_RATE, _WARM_UP, _LONGEST_GRADIENT = 1e-4, 2e-3, 50, 2.0
_COMPONENT_SPREAD = 0.6


def numbered(samples: Sequence[Sample]) -> tuple[list[Sample], list[str]]:
    """Return the logs with each spoken line's `encoding` set, and the texts of rows 1 and up."""
    rows: dict[str, int] = {}
    found: list[Sample] = [
        [
            line._replace(encoding=rows.setdefault(line.message.text, len(rows) + 1))
            if line.message.kind in SPOKEN
            else line
            for line in sample
        ]
        for sample in samples
    ]
    return found, list(rows)


def encoded_texts(
    options: Options, samples: Sequence[Sample], texts: list[str], device: str, progress: Progress
) -> Floats:
    """Return a row of zeros, and then each text's verdicts and principal components.

    Args:
        samples, texts: As `numbered` returns them.
    """
    if not (verdicts := _verdicts(samples)):
        raise ModelError(
            "default: text_encoder learns from messages that have both gold_parent and "
            "gold_request, and the data has none. Leave that setting out."
        )
    encoder = _Encoder(options, texts).to(device)
    _fine_tune(encoder, verdicts, progress)
    batches = encoder.batches(range(len(texts)), 4 * _BATCH_TOKENS)
    vectors = torch.empty(len(texts), encoder.output.in_features)
    with torch.no_grad():
        for done, batch in enumerate(batches, 1):
            vectors[batch] = encoder(batch).cpu()
            progress("Encoding messages", done, len(batches))
        return table_of(vectors.numpy(), encoder.output.cpu()(vectors).numpy())


def table_of(vectors: Floats, verdicts: Floats) -> Floats:
    """Put the verdicts' logits and the vectors' strongest components on like scales."""
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = np.argsort(-variances)[: _WIDTH - verdicts.shape[1]]
    components = centred @ (axes[:, kept] / np.maximum(variances[kept], 1e-6) ** 0.25)
    logits = (verdicts - verdicts.mean(axis=0)) / (verdicts.std(axis=0) + 1e-6)
    rows = np.hstack([logits, components * (_COMPONENT_SPREAD / (components.std() + 1e-6))])
    return np.pad(rows, ((1, 0), (0, _WIDTH - rows.shape[1]))).astype(np.float32)


class _Encoder(nn.Module):
    """Gives the mean of each text's token vectors. It stays in eval mode, without dropout."""

    def __init__(self, options: Options, texts: list[str]) -> None:
        super().__init__()
        self._tokenizer, self.network = load_encoder(options.text_encoder)
        self._in_bfloat16 = options.encoder_precision == "bfloat16"
        whole = self._tokenizer([text[:_CHARACTERS] for text in texts], verbose=False)["input_ids"]
        self._tokens = [ids[:_HEAD] + ids[_HEAD:][-_TAIL:] for ids in whole]
        self.output = nn.Linear(self.network.config.hidden_size, len(_VERDICT_WEIGHTS))

    def batches(self, texts: Sequence[int], tokens: int) -> list[list[int]]:
        """Group the positions in `texts` by length, so that little is padding."""
        lengths = [len(self._tokens[text]) for text in texts]
        batches: list[list[int]] = []
        for at in sorted(range(len(texts)), key=lengths.__getitem__):
            if not batches or (len(batches[-1]) + 1) * lengths[at] > tokens:
                batches.append([])
            batches[-1].append(at)
        return batches

    def forward(self, texts: list[int]) -> Tensor:
        device, blank = self.output.weight.device, self._tokenizer.pad_token_id
        rows = [torch.tensor(self._tokens[text]) for text in texts]
        tokens = nn.utils.rnn.pad_sequence(rows, True, blank).to(device)
        real = tokens != blank
        with torch.autocast(device.type, torch.bfloat16, enabled=self._in_bfloat16):
            states: Tensor = self.network(tokens, attention_mask=real).last_hidden_state
        return (states.float() * real[:, :, None]).sum(1) / real.sum(1, keepdim=True)


def _verdicts(samples: Sequence[Sample]) -> list[tuple[int, list[bool]]]:
    """Return the text's number and the right verdicts of each line that has labels of requests."""
    found = []
    for sample in samples:
        speakers = {line.message.id: line.message.speaker for line in sample}
        for line in sample:
            starts, asks, answers, solves = line.outputs
            if line.encoding and line.parents and not math.isnan(asks):
                opens = line.parents[0] == line.message.id
                continues = not opens and speakers.get(line.parents[0]) == line.message.speaker
                right = [asks == 1, answers == 1, solves == 1, opens or starts == 1, continues]
                found.append((line.encoding - 1, right))
    return found


def _fine_tune(
    encoder: _Encoder, verdicts: list[tuple[int, list[bool]]], progress: Progress
) -> None:
    """Make one pass. After more, teachers would trust vectors that had learned their labels."""
    network, output = encoder.network, encoder.output
    network.embeddings.requires_grad_(False)
    network.encoder.layer[: len(network.encoder.layer) // 3].requires_grad_(False)
    texts = [text for text, _ in verdicts]
    targets = output.weight.new_tensor([right for _, right in verdicts])
    output.bias.data = targets.mean(0).logit(1e-4)
    groups: list[dict[str, Any]] = [
        {"params": [p for p in network.parameters() if p.requires_grad], "lr": _ENCODER_RATE},
        {"params": output.parameters(), "lr": _OUTPUT_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    batches = encoder.batches(texts, _BATCH_TOKENS)
    random.Random(torch.initial_seed()).shuffle(batches)
    steps = math.ceil(len(batches) / _BATCHES_IN_A_STEP)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP, 1) * (1 - step / steps)
    )
    for step in range(steps):
        # A batch is all short or all long messages, so a step takes several.
        for batch in batches[step::steps]:
            logits = output(encoder([texts[at] for at in batch]))
            loss = functional.binary_cross_entropy_with_logits(
                logits, targets[batch], logits.new_tensor(_VERDICT_WEIGHTS), reduction="sum"
            )
            (loss / _MESSAGES_IN_A_STEP).backward()
        nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        progress("Fine-tuning the encoder", step + 1, steps)
