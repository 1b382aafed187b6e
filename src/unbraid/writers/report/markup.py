"""Each platform's markup, in which chat text stays text: it formats, links and pings nothing."""

import re
from collections.abc import Callable
from typing import NamedTuple

from unbraid.writers.display import one_line

_BREAK = "\u200b"
"""A space of no width. A name or an address that holds one looks the same, and does nothing."""

_ADDRESS = re.compile(r"(?i)[a-z][a-z0-9+.-]{0,20}://(?:www\.)?([\w.-]*)(?:\S*[^\s.,;:!?)>])?")
_LABELLED_LINK = re.compile(r"\[([^\]\[]{1,200})\]\(<?https?://[^\s()]{1,500}\)")
# Platforms make links of bare names too, such as example.com and discord.gg/invite.
_ACTIVE = re.compile(r"@|\.(?=[^\W\d_]{2})|:(?=//)")
_PERMALINK = re.compile(r"https?://[A-Za-z0-9\-._~:/?#!$&+,;=%]{1,300}")

_DISCORD_MARKUP = re.compile(r"[\\*_~`|\[\]<>#]")

# Slack has no escape for its four styles, so signs that look alike stand in. An underscore inside a
# word does nothing.
_SLACK_MARKUP = re.compile(r"[&<>*~`]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_SLACK_SIGNS = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "*": "∗", "~": "∼", "`": "ˋ", "_": "＿"}


def without_addresses(text: str) -> str:
    """Return text on one line, with each web address cut down to its label or its host."""
    return " ".join(_ADDRESS.sub(r"\1", _LABELLED_LINK.sub(r"\1", one_line(text))).split())


class Markup(NamedTuple):
    """How a platform writes a message.

    Attributes:
        limit: The longest message, in UTF-16 code units.
        bold, link: Patterns for `str.format`.
    """

    limit: int
    bullet: str
    bold: str
    link: str
    escaped: Callable[[str], str]

    def text(self, text: str) -> str:
        """Return any text so that it is shown on one line, and does nothing."""
        return self.escaped(_ACTIVE.sub(rf"\g<0>{_BREAK}", without_addresses(text)))

    def permalink(self, url: str | None) -> str:
        """Return a link to a message, or nothing if it has no plain web address."""
        return self.link.format(url) if url and _PERMALINK.fullmatch(url) else ""


def _discord(text: str) -> str:
    return _DISCORD_MARKUP.sub(r"\\\g<0>", text).replace("<", f"<{_BREAK}")


def _slack(text: str) -> str:
    return _SLACK_MARKUP.sub(lambda found: _SLACK_SIGNS[found[0]], text)


def _plain(text: str) -> str:
    # Plain text is pasted anywhere, and several platforms read <...> as a mention or a link.
    return text.replace("<", "‹").replace("](", f"]{_BREAK}(")


MARKUPS = {
    # The angle brackets keep Discord from drawing a preview of each link.
    "discord": Markup(2000, "- ", "**{}**", "[open](<{}>)", _discord),
    # Slack splits a text of over 4,000 characters, and a block takes 3,000.
    "slack": Markup(3000, "• ", "*{}*", "<{}|open>", _slack),
    "digest": Markup(2000, "- ", "{}", "{}", _plain),
}
