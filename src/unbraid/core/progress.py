"""How long work tells its caller how far it has come. Only the command line draws it."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Called with what is being done, how much of it is done, and the total if that is known."""


def silent(task: str, done: float, total: float | None) -> None:
    """Report to nobody."""
