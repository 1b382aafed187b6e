"""Walking a web page of any size, holding one message at a time."""

from collections.abc import Callable, Iterable, Iterator, Set

from lxml import etree

from unbraid.readers.files.html_text import Element, has_crowded_tag, visible_text
from unbraid.readers.files.limits import (
    DEEPEST_NESTING,
    LONGEST_RECORD,
    MOST_ATTRIBUTES,
    MOST_ELEMENTS,
    too_deep,
    too_long,
    too_many_attributes,
    too_many_elements,
)

RESTART_AFTER = 1 << 20
"""libxml2 keeps all the HTML that it is fed, so the parser is restarted after this much."""

_FED_AT_ONCE = 1 << 16


class Part:
    """An element of a page that a format asked for, such as a message or the title.

    Attributes:
        kind: The class by which it was asked for.
        line: The line of the file on which it starts.
        by_class: The element and all inside it, under each of their classes.
        size: How many elements those are.
    """

    def __init__(self, kind: str, element: Element, line: int) -> None:
        self.kind, self.element, self.line = kind, element, line
        self.by_class: dict[str, list[Element]] = {}
        self.size = 0

    def all(self, *classes: str) -> list[Element]:
        """Return the elements with the first of these classes that any element has."""
        for name in classes:
            if name in self.by_class:
                return self.by_class[name]
        return []

    def first(self, *classes: str) -> Element | None:
        """Return the first element that `all` would."""
        for name in classes:
            if name in self.by_class:
                return self.by_class[name][0]
        return None

    def text(self, *classes: str) -> str:
        """Return the visible text of the element that `first` would, or nothing."""
        return "" if (found := self.first(*classes)) is None else visible_text(found)

    def attribute(self, name: str, *classes: str) -> str:
        """Return an attribute of the element that `first` would, or of one inside it."""
        if (outer := self.first(*classes)) is not None:
            for element in outer.iter():
                if value := element.get(name):
                    return value
        return ""


class PageWalker:
    """Finds the elements that have one of the classes in `kinds`, and frees them after use.

    An element inside another such element is left to the outer one.

    Args:
        place: Names a line of the file, for errors.

    Attributes:
        line: The number of the line that the text so far ends on.
        open_parts: The parts that have started and not ended, the outermost first.
    """

    def __init__(self, kinds: Set[str], place: Callable[[int], str]) -> None:
        self._kinds, self._place = kinds, place
        self.line = 1
        self.open_parts: list[Part] = []
        self._parser = etree.HTMLPullParser(
            ("start", "end"),
            encoding="utf-8",
            huge_tree=True,
            remove_comments=True,
            collect_ids=False,
        )
        self._ending = ""
        self._depth = self._fed = self._held = self._lines_before = 0
        self._still_open: Element | None = None
        self._latest: Element | None = None
        self._since_last_tag: list[str] = []

    @property
    def is_cut(self) -> bool:
        """Whether the text so far stops inside the page."""
        # A minified page never closes its <html> and <body>.
        is_inside = self._depth > 2 and not self._ending.lower().endswith("</html>")
        return is_inside or bool(self.open_parts)

    def parts(self, pieces: Iterable[str]) -> Iterator[Part]:
        """Yield each part as it ends. It may be emptied when the next is asked for."""
        for text in pieces:
            at = 0
            while at < len(text):
                end = at + _FED_AT_ONCE
                # A restart must fall between two parts, so that place is sought tag by tag.
                is_due = self._fed >= RESTART_AFTER and self._held < _FED_AT_ONCE
                if is_due:
                    end = text.find(">", at, end) + 1 or end
                self._feed(text[at:end])
                yield from self._ended_parts()
                self._free()
                self._check_unfinished_tag()
                if is_due and self._still_open is not None:
                    self._restart(self._still_open)
                if self._held > LONGEST_RECORD:
                    raise too_long(self._place(self.line))
                at = end

    def _restart(self, inside: Element) -> None:
        """End the parser's document, and begin another with the same elements open."""
        tags = [each.tag for each in (inside, *inside.iterancestors())]
        self._parser.close()
        list(self._parser.read_events())
        self._depth, self._fed, self._lines_before = 0, 0, self.line - 1
        self._parser.feed("".join(f"<{tag}>" for tag in reversed(tags)).encode())

    def _check_unfinished_tag(self) -> None:
        """Refuse a tag of very many attributes before it ends, when the parser would take them in.

        Only a stretch in which no tag ends is searched, and only each time its length doubles, so
        that an ordinary page and a very long message both cost little.
        """
        pieces = self._since_last_tag
        is_due = len(pieces) > 1 and len(pieces).bit_count() == 1
        if is_due and has_crowded_tag("".join(pieces)):
            raise too_many_attributes(self._place(self.line))

    def _feed(self, text: str) -> None:
        self._since_last_tag.append(text)
        self._parser.feed(text.encode(errors="replace"))
        self._fed, self._held = self._fed + len(text), self._held + len(text)
        self._ending = (self._ending + text).rstrip()[-20:]
        self.line += text.count("\n")
        self._still_open = None

    def _ended_parts(self) -> Iterator[Part]:
        # This loop runs twice for each element of a page, so it calls no methods of its own.
        open_parts, kinds, depth = self.open_parts, self._kinds, self._depth
        part, element, event = open_parts[-1] if open_parts else None, None, ""
        for event, element in self._parser.read_events():
            if event == "end":
                depth -= 1
                if part and part.element is element:
                    yield open_parts.pop()
                    if part := open_parts[-1] if open_parts else None:
                        element.clear(keep_tail=True)
                if not part:
                    self._held = 0
                continue
            depth += 1
            if depth > DEEPEST_NESTING:
                raise too_deep(self._place(self._line_of(element)), "HTML")
            if len(element.attrib) > MOST_ATTRIBUTES:
                raise too_many_attributes(self._place(self._line_of(element)))
            classes = element.get("class", "").split()
            # A tag that is never closed puts the later messages inside the present one.
            if part.kind in classes if part else not kinds.isdisjoint(classes):
                kind = part.kind if part else next(filter(kinds.__contains__, classes))
                open_parts.append(part := Part(kind, element, self._line_of(element)))
            if part:
                part.size += 1
                if part.size > MOST_ELEMENTS:
                    raise too_many_elements(self._place(part.line))
                for name in classes:
                    part.by_class.setdefault(name, []).append(element)
        self._depth = depth
        if element is not None:
            del self._since_last_tag[:-1]
            self._latest = open_parts[0].element if part else element
            self._still_open = element.getparent() if event == "end" and not part else None

    def _free(self) -> None:
        """Drop all before the latest element. That is quick once Python holds none of it."""
        element, self._latest = self._latest, None
        while element is not None and (parent := element.getparent()) is not None:
            del parent[: parent.index(element)]
            element = parent

    def _line_of(self, element: Element) -> int:
        return self._lines_before + (element.sourceline or 1)
