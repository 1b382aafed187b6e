"""The one order of a waiting list."""

from collections.abc import Iterable

from unbraid.requests.question import Question, Status


def urgency(
    status: Status, waiting: float, time: str | None, channel: str, *, too_recent: bool
) -> tuple[bool, bool, float, str, str]:
    """Return a key that sorts open requests by how sure they are and then by age.

    Those that are too recent to judge come after them, and last any that are not open.
    """
    # A time without a date says nothing of which is older.
    return status != "open", too_recent, -waiting, time if time and "T" in time else "", channel


def surest_first(questions: Iterable[Question]) -> list[Question]:
    """Sort requests by `urgency`. Give each channel's in the order in which they were asked."""
    return sorted(
        questions,
        key=lambda q: urgency(q.status, q.waiting, q.time, q.channel, too_recent=q.too_recent),
    )
