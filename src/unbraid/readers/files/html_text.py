"""The words that a person would see in a piece of HTML."""

import re
from collections.abc import Callable
from typing import TypeAlias

from lxml import etree

from unbraid.readers.files.limits import DEEPEST_NESTING, MOST_ATTRIBUTES, CrowdedTagError

Element: TypeAlias = etree._Element

Spell = Callable[[Element], str | None]
"""Gives the text that stands for an element and all inside it, or None to read it as usual."""

_BLOCKS = frozenset(
    "blockquote codeblock details div dd dt h1 h2 h3 h4 h5 h6 hr li ol p pre section summary "
    "table tr ul".split()
)
_UNSEEN = frozenset({"script", "style", "svg", "template", "title"})
# These two mark places while the text is put together. The parser lets neither through.
_BLOCK_EDGE, _SOURCE_BREAK = "\x00", "\ud800"
_SPACE = re.compile(r"[ \t\n]+")
_MARKED_SPACE = re.compile(f"[ \t\n{_BLOCK_EDGE}{_SOURCE_BREAK}]+")
_ATTRIBUTE = r"""[\s/]*+[^\s/<>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+"""
_CROWDED_TAG = re.compile(rf"<[a-zA-Z][^\s/<>]*+(?:{_ATTRIBUTE}){{{MOST_ATTRIBUTES + 1}}}")


def has_crowded_tag(html: str) -> bool:
    """Say whether a tag, finished or not, has more than `MOST_ATTRIBUTES`."""
    return len(html) > MOST_ATTRIBUTES and bool(_CROWDED_TAG.search(html))


def parse_snippet(html: str) -> Element:
    """Return an element that holds the HTML of one message, or raise `CrowdedTagError`."""
    if has_crowded_tag(html):
        raise CrowdedTagError
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    return etree.fromstring(f"<html><body>{html}".encode(errors="replace"), parser)


def classes_of(element: Element) -> list[str]:
    """Return an element's classes."""
    return (element.get("class") or "").split()


def visible_text(
    element: Element | None, spell: Spell = lambda _: None, *, keeps_breaks: bool = False
) -> str:
    """Return an element's text, with a line break for each `<br>` and between blocks.

    Args:
        keeps_breaks: Whether the page shows the line breaks of its source, as `<pre>` does.

    Raises:
        RecursionError: The elements are nested deeper than `DEEPEST_NESTING`.
    """
    if element is None:
        return ""
    pieces: list[str] = []
    _collect(element, spell, keeps_breaks, pieces, 0)
    text = "".join(pieces).replace("\xa0", " ")
    if _BLOCK_EDGE in text or _SOURCE_BREAK in text:
        text = _MARKED_SPACE.sub(_shown_space, text)
    return text.strip()


def _collect(element: Element, spell: Spell, raw: bool, pieces: list[str], depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise RecursionError
    raw = raw or element.tag == "pre"
    if text := element.text:
        pieces.append(text if raw else _unwrapped(text))
    for child in element:
        tag = child.tag
        if (spelled := spell(child)) is not None:
            pieces.append(spelled)
        elif tag == "br":
            pieces.append("\n")
        elif isinstance(tag, str) and tag not in _UNSEEN:
            edge = _BLOCK_EDGE if tag in _BLOCKS else _SOURCE_BREAK if tag in ("td", "th") else ""
            pieces.append(edge)
            _collect(child, spell, raw, pieces, depth + 1)
            pieces.append(edge)
        if text := child.tail:
            pieces.append(text if raw else _unwrapped(text))


def _unwrapped(text: str) -> str:
    """Mark the white space that only lays out the source. Spaces that a person typed stay."""
    if "\n" not in text:
        return text
    return _SPACE.sub(lambda found: _SOURCE_BREAK if "\n" in found[0] else found[0], text)


def _shown_space(found: re.Match[str]) -> str:
    space = found[0]
    if _BLOCK_EDGE not in space and _SOURCE_BREAK not in space:
        return space
    breaks = max(space.count("\n"), _BLOCK_EDGE in space)
    return "\n" * breaks or " "
