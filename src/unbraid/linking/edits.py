"""Scoring a message again once its text has changed."""

from unbraid.core.links import ROLE_DIGITS
from unbraid.core.records import ROLE_FIELDS, Record
from unbraid.linking.context import Numbered
from unbraid.linking.pieces import Piece, score
from unbraid.linking.settings import LinkSettings


def roles_after_edit(settings: LinkSettings, edited: Record, context: Numbered) -> dict[str, float]:
    """Return the new values of a record's `ROLE_FIELDS`, or nothing if the old ones have to stay.

    Args:
        context: The lines that the scorer reaches back to, and then the message itself with its
            new text. Empty if they are no longer held.
    """
    if edited.request_probability is None:
        return {}
    if not edited.text.strip():
        return dict.fromkeys(ROLE_FIELDS, 0.0)
    if not context:
        return {}
    *before, (index, message) = context
    roles = score(Piece([message], index if before else 0, before), settings).roles
    values = () if roles is None else (round(each, ROLE_DIGITS) for each in roles[0].tolist())
    return dict(zip(ROLE_FIELDS, values, strict=False))
