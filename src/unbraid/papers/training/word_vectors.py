"""GloVe word vectors (Pennington et al., 2014): their text format, and fitting them to logs."""

from collections import Counter
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import coo_array
from torch import Tensor, nn

from unbraid.core.errors import InputError
from unbraid.core.files import whole_file
from unbraid.core.messages import SPOKEN
from unbraid.core.scores import Indexes
from unbraid.papers.features.lines import words_of
from unbraid.papers.training.gold import Gold
from unbraid.papers.training.losses import glove_loss
from unbraid.papers.training.task import Task

VECTORS = "vectors.txt"

_REACH = 10
"""Two words count as occurring together if they are at most this many places apart."""

_RARE = 5
"""A word seen fewer times gets no vector, unless that would leave fewer than `_FEWEST` words."""
_FEWEST = 1000


def read_vectors(path: Path, used: Container[str]) -> tuple[list[str], Tensor]:
    """Read a word and its numbers from each line.

    Such files are large and list common words first, so after the first 50,000 only the words in
    `used` are kept.
    """
    path = path / VECTORS if path.is_dir() else path
    found: dict[str, list[float]] = {}
    width = 0
    try:
        with path.open(encoding="utf-8", errors="replace", newline="\n") as file:
            for number, line in enumerate(file, 1):
                fields = line.rstrip().split(" ")
                header = number == 1 and len(fields) == 2 and fields[0].isdecimal()
                if header or not line.strip():
                    continue
                width = width or len(fields) - 1
                word = " ".join(fields[:-width])
                if number <= 50_000 or word in used:
                    found.setdefault(word, _numbers(fields, width, f"{path}:{number}"))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check `vectors`.") from error
    if not found:
        raise InputError(f"{path}: holds no word vectors. Give a file in GloVe's text format.")
    return list(found), torch.tensor(list(found.values()))


def _numbers(fields: list[str], width: int, where: str) -> list[float]:
    try:
        numbers = list(map(float, fields[1:][-width:]))
    except ValueError:
        numbers = []
    if not 0 < len(numbers) == width or not np.isfinite(numbers).all():
        raise InputError(
            f"{where}: is not a word followed by {width or 'its'} numbers. "
            "Give a file in GloVe's text format."
        )
    return numbers


def sentences_of(logs: Sequence[Gold]) -> list[list[str]]:
    """Return the words of every spoken message, labelled or not."""
    return [words_of(each) for gold in logs for each in gold.messages if each.kind in SPOKEN]


class GloveTask(Task):
    """Fits word vectors to co-occurrence counts. Dev is a sample of the training pairs."""

    def __init__(self, logs: Sequence[Gold], width: int) -> None:
        super().__init__()
        sentences = sentences_of(logs)
        ranked = Counter(word for sentence in sentences for word in sentence).most_common()
        self.words = [word for at, (word, n) in enumerate(ranked) if n >= _RARE or at < _FEWEST]
        table = cooccurrences(sentences, self.words)
        if not table.nnz:
            raise InputError("No training message has two words, so there are no vectors to fit.")
        self._pairs = torch.tensor(np.stack(table.coords, axis=1), dtype=torch.int64)
        self._counts = torch.tensor(table.data, dtype=torch.float32)
        self.size, self.dev_size = table.nnz, min(table.nnz, 50_000)
        # A word's vector and bias, then the same for it as another word's context.
        self.table = nn.Parameter((torch.rand(2 * len(self.words), width + 1) - 0.5) / width)

    def forward(self, examples: Indexes) -> Tensor:
        rows = self._pairs[examples] + torch.tensor([0, len(self.words)])
        chosen = self.table.index_select(0, rows.flatten().to(self.table.device))
        word, context = chosen.view(len(rows), 2, -1).unbind(1)
        predicted = (word * context)[:, :-1].sum(1) + (word + context)[:, -1]
        return glove_loss(predicted, self._counts[examples].to(predicted))

    def measure(self, examples: Indexes) -> dict[str, float]:
        return {"loss": self(examples * self.size // self.dev_size).item()}

    def save(self, folder: Path) -> None:
        vectors = self.table.detach().unflatten(0, (2, -1)).sum(0)[:, :-1].tolist()
        with whole_file(folder / VECTORS) as file:
            for word, vector in zip(self.words, vectors, strict=True):
                line = " ".join([word, *(f"{value:.5f}" for value in vector)])
                file.write(line.encode(errors="replace") + b"\n")


def cooccurrences(sentences: Sequence[Sequence[str]], words: Sequence[str]) -> coo_array:
    """Add 1/d, both ways, for each two words that are d places apart in a sentence."""
    number = {word: at for at, word in enumerate(words)}
    ids = np.array([number.get(word, -1) for each in sentences for word in each], np.int32)
    owners = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
    shape = (len(words), len(words))
    total = coo_array(shape).tocsr()
    for apart in range(1, _REACH + 1):
        left, right = ids[:-apart], ids[apart:]
        kept = (owners[:-apart] == owners[apart:]) & (left >= 0) & (right >= 0)
        total += coo_array((np.full(kept.sum(), 1 / apart), (left[kept], right[kept])), shape)
    return (total + total.T).tocoo()
