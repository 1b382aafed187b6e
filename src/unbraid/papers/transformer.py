"""Running a Hugging Face encoder on token ids, with little work spent on padding."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from unbraid.core.errors import ModelError

Tokens = list[int]

_ANY_SHAPE = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Framed(NamedTuple):
    """One input of the encoder, special tokens included."""

    ids: Tokens
    segments: Tokens


class Transformer(nn.Module):
    """An encoder and its tokenizer."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model = model
        self.tokenizer = tokenizer
        self.width: int = model.config.hidden_size
        # RoBERTa and similar models reserve two of their positions.
        self.longest: int = getattr(model.config, "max_position_embeddings", 514) - 2
        self._segmented = getattr(model.config, "type_vocab_size", 1) > 1
        self._templates = {1: _template(tokenizer, "a"), 2: _template(tokenizer, "a", "a")}

    def freeze(self, count: int) -> None:
        """Stop the embeddings and the lowest `count` layers from learning."""
        layers = next(each for each in self.model.modules() if isinstance(each, nn.ModuleList))
        if count >= len(layers):
            raise ModelError(
                f"{self.tokenizer.name_or_path}: frozen_layers is {count}, but must be under "
                f"{len(layers)}, this encoder's number of separate layers. Change it with --set."
            )
        for module in (self.model.embeddings, *layers[:count]):
            module.requires_grad_(False)

    def tokenize(self, texts: Sequence[str], limit: int) -> list[Tokens]:
        """Return the first `limit` tokens of each text. A "[SEP]" in chat is only text."""
        if not texts:
            return []
        # A lone surrogate, which JSON allows, would stop the tokenizer.
        clean = [text[: limit * 100].encode(errors="replace").decode() for text in texts]
        return self.tokenizer(
            clean,
            add_special_tokens=False,
            split_special_tokens=True,
            truncation=True,
            max_length=limit,
            return_attention_mask=False,
            return_token_type_ids=False,
        )["input_ids"]

    def frame(self, *texts: Tokens, limit: int | None = None) -> Framed:
        """Put one or two texts among their special tokens, cutting the longer to fit `limit`."""
        template = self._templates[len(texts)]
        room = min(limit or self.longest, self.longest) - (len(template) - len(texts))
        first = texts[0][: room if len(texts) == 1 else max(room // 2, room - len(texts[1]))]
        parts = iter((first, texts[-1][: room - len(first)]))
        framed = Framed([], [])
        for special, segment in template:
            piece = next(parts) if special is None else [special]
            framed.ids.extend(piece)
            framed.segments.extend([segment] * len(piece))
        return framed

    def pad(self, inputs: Sequence[Framed]) -> dict[str, Tensor]:
        """Return the encoder's keyword arguments for these inputs."""
        length = max(map(self._padded_length, inputs))

        def padded(rows: list[Tokens], filler: int) -> Tensor:
            full = [row + [filler] * (length - len(row)) for row in rows]
            return torch.from_numpy(np.array(full, np.int64)).to(self.model.device)

        arguments = {
            "input_ids": padded([each.ids for each in inputs], self.tokenizer.pad_token_id or 0),
            "attention_mask": padded([[1] * len(each.ids) for each in inputs], 0),
        }
        if self._segmented:
            arguments["token_type_ids"] = padded([each.segments for each in inputs], 0)
        return arguments

    def run(self, arguments: dict[str, Tensor], **options: Any) -> Any:
        """Run the encoder on what `pad` returned."""
        # cuDNN plans its attention anew for each shape, and hardly two groups have the same one.
        on_cuda = self.model.device.type == "cuda"
        with sdpa_kernel(_ANY_SHAPE) if on_cuda else nullcontext():
            return self.model(**arguments, **options)

    def groups(self, inputs: Sequence[Framed]) -> Iterator[list[int]]:
        """Split inputs, by index, into groups of about the same length."""
        budget = 1024 if self.model.device.type == "cpu" else 32768
        return length_groups(list(map(self._padded_length, inputs)), budget)

    def _padded_length(self, framed: Framed) -> int:
        # Half-precision kernels are compiled for each shape, so pad to a multiple of 8 tokens.
        return min(self.longest, len(framed.ids) + -len(framed.ids) % 8)

    def _outputs(self, inputs: Sequence[Framed]) -> Iterator[tuple[list[int], Any]]:
        """Yield each group with the encoder's output for it."""
        groups = list(self.groups(inputs))
        padded = [self.pad([inputs[at] for at in group]) for group in groups]
        ids = [arguments.pop("input_ids") for arguments in padded]
        # Each look-up costs a gradient as large as the vocabulary, so all groups share one.
        vectors = self.model.get_input_embeddings()(torch.cat([each.flatten() for each in ids]))
        parts = vectors.split([each.numel() for each in ids])
        for group, arguments, own, part in zip(groups, padded, ids, parts, strict=True):
            yield group, self.run(arguments, inputs_embeds=part.unflatten(0, own.shape))

    def forward(self, inputs: Sequence[Framed], *, pooler: bool = False) -> Tensor:
        """Return each input's first vector, or with `pooler` the pooled one if there is one."""
        order, vectors = [], []
        with self._ending_on_first_token():
            for group, output in self._outputs(inputs):
                pooled = getattr(output, "pooler_output", None) if pooler else None
                vectors.append(output.last_hidden_state[:, 0].clone() if pooled is None else pooled)
                order += group
        return torch.cat(vectors)[torch.tensor(order).argsort()]

    def _ending_on_first_token(self) -> AbstractContextManager[Any]:
        """Skip BERT's work on the other tokens after its last attention, since none is read."""
        if self.model.config.model_type != "bert":
            return nullcontext()
        after_attention = self.model.encoder.layer[-1].attention.output
        return after_attention.register_forward_pre_hook(
            lambda _, arguments: tuple(each[:, :1] for each in arguments)
        )

    def states(self, inputs: Sequence[Framed]) -> list[Tensor]:
        """Return each input's vectors, shape (tokens, width)."""
        found = {}
        for group, output in self._outputs(inputs):
            for at, states in zip(group, output.last_hidden_state.unbind(), strict=True):
                found[at] = states[: len(inputs[at].ids)]
        return [found[at] for at in range(len(inputs))]


def length_groups(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yield indexes, longest first, in groups of at most `budget` padded tokens.

    A group also ends once an eighth of the budget has gone on padding.
    """
    group: list[int] = []
    padding = 0
    for at in sorted(range(len(lengths)), key=lambda at: -lengths[at]):
        if group:
            longest = lengths[group[0]]
            padding += longest - lengths[at]
            if longest * (len(group) + 1) > budget or padding * 8 > budget:
                yield group
                group, padding = [], 0
        group.append(at)
    if group:
        yield group


def _template(tokenizer: Any, *texts: str) -> list[tuple[int | None, int]]:
    """Learn from a sample where special tokens go: (token, segment), with None for a text."""
    sample = tokenizer(*texts, return_special_tokens_mask=True, return_token_type_ids=True)
    cells = zip(
        sample["special_tokens_mask"], sample["input_ids"], sample["token_type_ids"], strict=True
    )
    template: list[tuple[int | None, int]] = []
    for special, run in groupby(cells, key=lambda cell: cell[0]):
        tokens = [(token, segment) for _, token, segment in run]
        template += tokens if special else [(None, tokens[0][1])]
    if template[0][0] is None or sum(token is None for token, _ in template) != len(texts):
        raise ModelError(
            f"{tokenizer.name_or_path}: its tokenizer does not frame texts as "
            "[CLS] first [SEP] second [SEP]. Give an encoder of BERT's kind."
        )
    return template
