"""Walking an exported web page of any size, holding one message at a time."""

from collections.abc import Callable, Iterator, Set
from functools import cached_property
from typing import TypeVar

from lxml import etree

from unbraid.readers.context import ReadContext
from unbraid.readers.files.html_text import Element, classes_of, visible_text
from unbraid.readers.files.limits import DEEPEST_NESTING, LONGEST_RECORD, too_deep, too_long

T = TypeVar("T")
_FED_AT_ONCE = 1 << 16


class Part:
    """An element of a page that a format asked for, such as a message or the title.

    Attributes:
        kind: The class by which it was asked for.
        line: The line of the file on which it starts.
    """

    def __init__(self, kind: str, element: Element) -> None:
        self.kind, self.element, self.line = kind, element, _line_of(element)

    @cached_property
    def by_class(self) -> dict[str, list[Element]]:
        """The element and all inside it, under each of their classes."""
        found: dict[str, list[Element]] = {}
        for element in self.element.iter():
            for name in classes_of(element):
                found.setdefault(name, []).append(element)
        return found

    def all(self, *classes: str) -> list[Element]:
        """Return the elements with the first of these classes that any element has."""
        for name in classes:
            if name in self.by_class:
                return self.by_class[name]
        return []

    def first(self, *classes: str) -> Element | None:
        """Return the first element that `all` would."""
        found = self.all(*classes)
        return found[0] if found else None

    def text(self, *classes: str) -> str:
        """Return the visible text of the element that `first` would, or nothing."""
        return visible_text(self.first(*classes))

    def attribute(self, name: str, *classes: str) -> str:
        """Return an attribute of the element that `first` would, or of one inside it."""
        outer = self.first(*classes)
        values = () if outer is None else (element.get(name) for element in outer.iter())
        return next(filter(None, values), "")


def read_parts(
    context: ReadContext, kinds: Set[str], read: Callable[[Part], T | None]
) -> Iterator[T]:
    """Yield what `read` makes of each element that has a class in `kinds`, unless it is None.

    An element inside another such element is left to the outer one. If `read` raises ValueError,
    the element is skipped with a warning that gives the error's text.
    """
    for part in _parts(context, kinds):
        try:
            made = read(part)
        except (ValueError, OverflowError) as error:
            context.problems.skip(part.line, str(error))
        else:
            if made is not None:
                yield made


def _parts(context: ReadContext, kinds: Set[str]) -> Iterator[Part]:
    parser = etree.HTMLPullParser(
        ("start", "end"), encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False
    )
    open_parts: list[Part] = []
    depth = held = 0
    line, ending = 1, ""
    for text in _pieces(context):
        parser.feed(text.encode(errors="replace"))
        held, ending = held + len(text), (ending + text).rstrip()[-20:]
        for event, element in parser.read_events():
            if event == "start":
                depth += 1
                if depth > DEEPEST_NESTING:
                    raise too_deep(context.problems.place(_line_of(element)), "HTML")
                if not kinds.isdisjoint(classes := classes_of(element)):
                    kind = next(name for name in classes if name in kinds)
                    # A tag that is never closed puts the later messages inside this one.
                    if not open_parts or open_parts[-1].kind == kind:
                        open_parts.append(Part(kind, element))
                continue
            depth -= 1
            if open_parts and open_parts[-1].element is element:
                yield open_parts.pop()
                element.clear(keep_tail=True)
            if not open_parts:
                held = 0
                _free(element)
        if held > LONGEST_RECORD:
            raise too_long(context.problems.place(line))
        line += text.count("\n")
    # Minified pages leave only <html> and <body> open.
    if open_parts or (depth > 2 and not ending.lower().endswith("</html>")):
        why = "the page is cut short here, so later messages may be missing"
        if open_parts:
            context.problems.skip(line, f"{why}, and the last one has no end")
        else:
            context.problems.note(line, f"{why}. Export it again.", "pages are cut short")


def _pieces(context: ReadContext) -> Iterator[str]:
    """Yield the text in small pieces, since the parser builds the tree of all that it is fed."""
    for text in context.text():
        for start in range(0, len(text), _FED_AT_ONCE):
            yield text[start : start + _FED_AT_ONCE]


def _free(element: Element) -> None:
    """Drop what an element holds, and its earlier siblings. The parser may still add its tail."""
    element.clear(keep_tail=True)
    if (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]


def _line_of(element: Element) -> int:
    return element.sourceline or 1
