"""Judging a message again once its text has changed."""

from collections.abc import Sequence

from unbraid.core.links import ROLE_DIGITS
from unbraid.core.messages import Message
from unbraid.core.records import ROLE_FIELDS
from unbraid.core.scores import Scores
from unbraid.linking.settings import LinkSettings

CONTEXT = 120
"""How many earlier lines an edited message is judged with."""


def roles_after_edit(
    settings: LinkSettings, text: str, context: Sequence[Message]
) -> list[float] | None:
    """Return the new values of a record's `ROLE_FIELDS`, or None if the old ones have to stay.

    Args:
        context: The lines before the message and then the message itself, with its new text.
            Empty if they are no longer held.
    """
    if not text.strip():
        return [0.0] * len(ROLE_FIELDS)
    if not context:
        return None
    blocks = settings.scorer.score(settings.visible(context), first=len(context) - 1)
    roles = Scores.join(list(blocks)).roles
    return None if roles is None else [round(each, ROLE_DIGITS) for each in roles[0].tolist()]
