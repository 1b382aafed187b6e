"""Who answered the requests, and whose answers solved them."""

from collections.abc import Iterable
from dataclasses import dataclass

from unbraid.insights.report.asked import Asked


@dataclass(slots=True)
class Helper:
    """A person who answered.

    Attributes:
        answered: The requests that they answered, however many messages each took.
        solved: The requests that the asker said were settled, and whose best answer is theirs.
    """

    name: str
    answered: int = 0
    solved: int = 0


def helpers_of(requests: Iterable[Asked]) -> list[Helper]:
    """Return everyone who answered, those who answered most first."""
    helpers: dict[str, Helper] = {}
    for each in requests:
        for key, name in each.helpers:
            helpers.setdefault(key, Helper(name)).answered += 1
        if each.answer and each.confirmed and not each.answer.bot:
            helpers[each.answer.speaker_id or each.answer.speaker].solved += 1
    # An export may give deleted accounts no name, and they are not one person.
    helpers.pop("", None)
    return sorted(helpers.values(), key=lambda each: (-each.answered, -each.solved))
