"""Chat text in Markdown, where it must never become markup."""

import re

from unbraid.writers.display import one_line

_ADDRESS = r"https?://[\w\-.~:/?#@!$&+,;=%]*[\w/#=]"
_MARKUP = re.compile(
    rf"(?P<address>{_ADDRESS})|[\\`*_\[\]<>&|~#$]"
    # These open a list or underline a heading, but only at the start of a line.
    r"|^(?P<lead>[ \t]*(?:\d+(?=[.)]))?)(?P<sign>[-+=.)])",
)
# Not every Markdown lets a backslash escape these.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def plain(line: str) -> str:
    """Escape one line. Its web addresses become links to themselves."""
    return _MARKUP.sub(_escaped, line)


def inline(text: str) -> str:
    """Escape any text, and put it on one line."""
    return plain(one_line(text).strip())


def link(label: str, url: str | None) -> str:
    """Return a link with a label that is already escaped, or nothing if it is no web address."""
    return f"[{label}]({url})" if url and re.fullmatch(_ADDRESS, url) else ""


def _escaped(found: re.Match[str]) -> str:
    if found["address"]:
        return f"<{found[0]}>"
    if found["sign"]:
        return f"{found['lead']}\\{found['sign']}"
    return _ENTITIES.get(found[0], f"\\{found[0]}")
