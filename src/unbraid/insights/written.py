"""Text that a language model wrote, with the messages that it rests on."""

from dataclasses import dataclass
from typing import Any

from unbraid.core.messages import Message

_OF_A_CITATION = ("channel", "id", "speaker", "url")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, and one or more messages that it cites."""

    text: str
    cites: tuple[Message, ...]

    def as_dict(self) -> dict[str, Any]:
        """Return it as JSON has it."""
        cites = [{name: getattr(each, name) for name in _OF_A_CITATION} for each in self.cites]
        return {"text": self.text, "cites": cites}


@dataclass(frozen=True, slots=True)
class Written:
    """A subject's title and summary, or the question and the answer of an FAQ entry."""

    model: str
    title: Sentence | None
    sentences: tuple[Sentence, ...]

    def as_dict(self) -> dict[str, Any]:
        """Return it as JSON has it."""
        return {
            "model": self.model,
            "title": self.title and self.title.as_dict(),
            "sentences": [each.as_dict() for each in self.sentences],
        }
