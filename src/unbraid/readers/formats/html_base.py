"""Reading the messages of an exported web page."""

from collections.abc import Callable, Iterator, Set
from typing import TypeVar

from unbraid.readers.context import ReadContext
from unbraid.readers.files.html_page import PageWalker, Part

T = TypeVar("T")


def has_sign(context: ReadContext, *signs: str) -> bool:
    """Say whether the file is markup, and one of these strings is near its start."""
    return context.head.lstrip().startswith("<") and any(sign in context.head for sign in signs)


def read_parts(
    context: ReadContext, kinds: Set[str], read: Callable[[Part], T | None]
) -> Iterator[T]:
    """Yield what `read` makes of each element that has a class in `kinds`, unless it is None.

    If `read` raises ValueError, the element is skipped with a warning that gives the error's text.
    """
    problems = context.problems
    walker = PageWalker(kinds, problems.place)
    for part in walker.parts(context.text()):
        try:
            made = read(part)
        except (ValueError, OverflowError) as error:
            problems.skip(part.line, str(error))
        else:
            if made is not None:
                yield made
    cut = "the page is cut short here, so later messages may be missing"
    if walker.open_parts:
        problems.skip(walker.line, f"{cut}, and the last one has no end")
    elif walker.is_cut:
        problems.note(walker.line, f"{cut}. Export it again.", "pages are cut short")
