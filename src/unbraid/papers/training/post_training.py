"""Adapting an encoder to a domain with BERT's two losses (DialBERT 3.1 and A.2)."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.errors import InputError, ModelError
from unbraid.core.files import whole_folder
from unbraid.core.scores import Indexes
from unbraid.papers.features.lines import line_of
from unbraid.papers.pretrained import fetch_encoder, save_encoder
from unbraid.papers.training.gold import Gold, spread
from unbraid.papers.training.recipe import Recipe
from unbraid.papers.training.task import Task
from unbraid.papers.transformer import Framed, Transformer

Exchange = tuple[str, str]
"""A question and its answer."""


def read_forum(path: Path) -> list[Exchange]:
    """Read JSONL with `title`, `question` and `answer`. Title and question make sentence A."""
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check `forum`.") from error
    exchanges = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            post = json.loads(line)
            question = " ".join([post.get("title") or "", post["question"]])
            exchanges.append((question.strip(), post["answer"].strip()))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path}:{number}: is not a forum post. Give one JSON object a line, with the "
                "texts `title`, `question` and `answer`."
            ) from error
    return exchanges


def exchanges_of(logs: Sequence[Gold]) -> list[Exchange]:
    """Return (parent, reply) for each labelled reply to someone else, in place of a forum."""
    pairs = (
        (gold.messages[parents[-1]], gold.messages[child])
        for gold in logs
        for child, parents in gold.parents.items()
    )
    return [(line_of(a), line_of(b)) for a, b in pairs if a.speaker != b.speaker]


class PostTrainingTask(Task):
    """Masked words plus next sentence (DialBERT eq. 1).

    Each exchange gives two examples: an even one with its own answer, an odd one with another's.
    """

    def __init__(self, recipe: Recipe, data: Sequence[Exchange], dev: Sequence[Exchange]) -> None:
        super().__init__()
        name = recipe.objective.encoder
        dev = [dev[at] for at in spread(len(dev), recipe.objective.dev_messages)]
        if min(len(data), len(dev)) < 2:
            raise InputError(
                f"{recipe.objective.forum or recipe.name}: post-training needs at least two "
                "answered questions to train on and two to evaluate on. Give more data."
            )
        self.encoder = Transformer(*fetch_encoder(name, auto="AutoModelForPreTraining"))
        tokenizer = self.encoder.tokenizer
        # Kept in a list so that PyTorch does not register the encoder's output layer twice.
        self._output_layer = [self.encoder.model.get_output_embeddings()]
        if self._output_layer[0] is None or tokenizer.mask_token_id is None:
            raise ModelError(
                f"{name}: is not a masked language model, so it cannot be post-trained. "
                "Give another encoder, or --set post_train=false."
            )
        # For encoders that come with no next-sentence head of their own.
        self.next_sentence = nn.Linear(self.encoder.width, 2)
        self._special = np.array(tokenizer.all_special_ids)
        self._limit = recipe.design.pair_tokens
        self._data, self._dev = data, dev
        self.size, self.dev_size = 2 * len(data), 2 * len(dev)

    def forward(self, examples: Indexes) -> Tensor:
        random = np.random.default_rng(int(torch.randint(2**62, ())))
        sums = self._sums(self._data, examples, [random] * len(examples))
        return sums["masked_word_loss"] + sums["next_sentence_loss"]

    def measure(self, examples: Indexes) -> dict[str, float]:
        sums = self._sums(self._dev, examples, list(map(np.random.default_rng, examples)))
        loss = sums["masked_word_loss"] + sums["next_sentence_loss"]
        return {name: value.item() for name, value in ({"loss": loss} | sums).items()}

    def _sums(
        self, exchanges: Sequence[Exchange], examples: Indexes, randoms: list[np.random.Generator]
    ) -> dict[str, Tensor]:
        inputs, hidden = [], []
        for example, random in zip(examples.tolist(), randoms, strict=True):
            own, wrong = divmod(example, 2)
            other = (own + wrong * random.integers(1, len(exchanges))) % len(exchanges)
            texts = self.encoder.tokenize([exchanges[own][0], exchanges[other][1]], self._limit)
            framed = self.encoder.frame(*texts, limit=self._limit)
            shown, answers = self.mask(np.array(framed.ids), random)
            inputs.append(Framed(shown.tolist(), framed.segments))
            hidden.append(torch.from_numpy(answers))

        device = self.next_sentence.weight.device
        parts = []
        for group in self.encoder.groups(inputs):
            padded = self.encoder.pad([inputs[at] for at in group])
            labels = torch.full_like(padded["input_ids"], -1)
            labels[padded["attention_mask"] > 0] = torch.cat([hidden[at] for at in group]).to(
                device
            )
            masked, wrong = labels >= 0, torch.from_numpy(examples[group] % 2).to(device)
            words, follows = self._predict(padded, masked)
            # Each example's masked words count as much as its one next-sentence label.
            shares = (masked / masked.sum(1, keepdim=True).clamp(min=1))[masked]
            entropy = nn.functional.cross_entropy
            word_loss = (entropy(words, labels[masked], reduction="none") * shares).sum()
            right = 100.0 * (follows.argmax(1) == wrong).sum()
            parts.append(torch.stack([word_loss, entropy(follows, wrong, reduction="sum"), right]))
        names = ("masked_word_loss", "next_sentence_loss", "next_sentence_accuracy")
        return dict(zip(names, torch.stack(parts).sum(0), strict=True))

    def mask(self, ids: Indexes, random: np.random.Generator) -> tuple[Indexes, Indexes]:
        """Hide 15% of the words as BERT does. Return the input, and the hidden words or -1."""
        tokenizer = self.encoder.tokenizer
        words = np.flatnonzero(~np.isin(ids, self._special))
        chosen = random.permutation(words)[: max(1, round(0.15 * len(words)))]
        shown, answers, draw = ids.copy(), np.full(len(ids), -1), random.random(len(chosen))
        answers[chosen] = ids[chosen]
        shown[chosen[draw < 0.8]] = tokenizer.mask_token_id
        shown[chosen[draw >= 0.9]] = random.integers(len(tokenizer), size=(draw >= 0.9).sum())
        return shown, answers

    def _predict(self, padded: dict[str, Tensor], masked: Tensor) -> tuple[Tensor, Tensor]:
        # The output layer is slow, so a hook passes it only the masked positions.
        with self._output_layer[0].register_forward_pre_hook(lambda _, states: states[0][masked]):
            output = self.encoder.run(padded, output_hidden_states=True)
        follows = output.get("seq_relationship_logits", output.get("sop_logits"))
        if follows is None:
            follows = self.next_sentence(output.hidden_states[-1][:, 0])
        return output[0].float(), follows.float()

    def pretrained(self) -> list[nn.Parameter]:
        model = self.encoder.model
        return list(model.base_model.parameters())

    def save(self, folder: Path) -> None:
        with whole_folder(folder) as draft:
            save_encoder(draft, self.encoder.model, self.encoder.tokenizer)
