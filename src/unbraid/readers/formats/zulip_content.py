"""The words, mentions and quotations in a Zulip message, in HTML or in Markdown."""

import re
from typing import NamedTuple

from unbraid.readers.files.html_text import Element, classes_of, parse_snippet, visible_text
from unbraid.readers.formats.json_base import placeholder

_NEAR = re.compile(r"/near/(\d+)$")
_MENTION = re.compile(r"@(_?)\*\*([^*|\n]{0,200})(?:\|\d+)?\*\*")
_QUOTE_HEADING = re.compile(
    r"^@_\*\*[^*\n]{1,200}\*\* \[[^\]\n]{1,60}\]\([^\s]{1,2000}/near/(\d+)\)[^\n]{0,200}\n"
    r"(`{3,20}|~{3,20}) ?quote *\n",
    re.M,
)
_WILDCARDS = frozenset({"all", "everyone", "channel", "stream", "topic"})


class Content(NamedTuple):
    """A message without its quotations, which would give a hidden mark away.

    Attributes:
        target: The id of the first message that it quotes.
    """

    text: str
    mentions: list[str]
    target: str | None


def from_html(html: str) -> Content:
    """Read a message as the server renders it."""
    root = parse_snippet(html)
    mentions: list[str] = []
    quoted: dict[Element | None, str] = {}
    for paragraph in map(_last_line, root.findall("body/p")):
        if target := _quoted_below(paragraph):
            quoted[paragraph] = quoted[paragraph.getnext()] = target

    def spell(element: Element) -> str | None:
        classes = classes_of(element)
        if element in quoted or "katex-html" in classes or "message_embed" in classes:
            return ""
        if "katex" in classes:
            return visible_text(next(element.iter("annotation"), element))
        if "user-mention" in classes:
            name = visible_text(element).removeprefix("@")
            if name not in _WILDCARDS and "silent" not in classes:
                mentions.append(name)
            return name if "silent" in classes else f"@{name}"
        return element.get("alt") if element.tag == "img" and "emoji" in classes else None

    text = visible_text(root, spell)
    if not text and quoted:
        # A forwarded message is a quotation and nothing else, so the quotation is its text.
        quoted = {each: id_ for each, id_ in quoted.items() if each is not None and each.tag == "p"}
        text = visible_text(root, spell)
        mentions.clear()
    text = text or placeholder(*("image" for _ in root.iter("img")))
    return Content(text, mentions, next(iter(quoted.values()), None))


def _last_line(paragraph: Element) -> Element:
    """Move the last line above a quotation into a paragraph of its own, and return that."""
    below, breaks = paragraph.getnext(), paragraph.findall("br")
    if not breaks or below is None or below.tag != "blockquote":
        return paragraph
    line = paragraph.makeelement("p")
    line.text = breaks[-1].tail
    line.extend(list(breaks[-1].itersiblings()))
    paragraph.remove(breaks[-1])
    paragraph.addnext(line)
    return line


def _quoted_below(paragraph: Element) -> str | None:
    """Return the id in a line such as "Ana said:", in any language, if a quotation follows it."""
    below = paragraph.getnext()
    if below is None or below.tag != "blockquote":
        return None
    if not any("user-mention" in classes_of(each) for each in paragraph.iterfind("span")):
        return None
    links = (_NEAR.search(link.get("href", "")) for link in paragraph.iterfind("a"))
    return next((found[1] for found in links if found), None)


def from_markdown(text: str) -> Content:
    """Read a message as its author typed it."""
    kept, quotations, targets, at = [], [], [], 0
    while heading := _QUOTE_HEADING.search(text, at):
        end = text.find(f"\n{heading[2]}", heading.end() - 1)
        if end < 0:
            break
        kept.append(text[at : heading.start()])
        quotations.append(text[heading.end() : end])
        targets.append(heading[1])
        at = end + 1 + len(heading[2])
    mentions: list[str] = []

    def shown(found: re.Match[str]) -> str:
        is_silent, name = found.groups()
        if not is_silent and name not in _WILDCARDS:
            mentions.append(name)
        return name if is_silent else f"@{name}"

    own = ("".join(kept) + text[at:]).strip()
    text = _MENTION.sub(shown, own or "\n".join(quotations)).strip()
    return Content(text, mentions if own else [], targets[0] if targets else None)
