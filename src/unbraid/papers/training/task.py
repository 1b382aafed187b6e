"""What the training loop needs to know about the thing that it trains."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from torch import Tensor, nn

from unbraid.core.scores import Indexes


class Task(nn.Module, ABC):
    """Weights, with the training and dev examples that they are fitted to.

    Attributes:
        size: How many training examples there are.
        dev_size: How many dev examples there are.
    """

    size: int
    dev_size: int

    @abstractmethod
    def forward(self, examples: Indexes) -> Tensor:
        """Return the summed loss of some training examples."""

    @abstractmethod
    def measure(self, examples: Indexes) -> dict[str, float]:
        """Return sums over some dev examples."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the trained model, encoder or word vectors."""

    def figures(self, sums: Mapping[str, float]) -> dict[str, float]:
        """Turn the sums over all dev examples into figures to report."""
        return {name: value / self.dev_size for name, value in sums.items()}

    def quality(self, figures: Mapping[str, float]) -> list[float]:
        """Return what early stopping compares, in order of importance. More is better."""
        return [-figures["loss"]]

    def pretrained(self) -> list[nn.Parameter]:
        """Return the weights that `head_learning_rate` does not apply to."""
        return []
