"""Posting a digest to a webhook. Its address lets anyone post, so no message ever shows it."""

import os
import re
from contextlib import closing
from urllib.parse import urlsplit, urlunsplit

from unbraid.core.errors import OutputError
from unbraid.core.web import LONGEST_WAIT, NoResponseError, Poster, is_web_address, redacted

VARIABLE = "UNBRAID_WEBHOOK"

_TIMEOUT = 30
_SHORTEST_SECRET = 8
_SUPPRESS_EMBEDS = 1 << 2


class Webhook:
    """The webhook that the environment names.

    Attributes:
        platform: "discord" or "slack" if its address shows which, else None.
    """

    def __init__(self) -> None:
        url = os.environ.get(VARIABLE, "").strip()
        if not is_web_address(url):
            problem = "is no web address" if url else "is not set"
            raise OutputError(f"{VARIABLE} {problem}. Set it to the webhook's URL, to use --post.")
        self._parts = parts = urlsplit(url)
        pieces = re.split("[/&=]", f"{parts.path}/{parts.query}")
        self._secrets = [url, *(s for s in (parts.path, *pieces) if len(s) >= _SHORTEST_SECRET)]
        self.platform = None
        if re.fullmatch(r"/api(/v\d+)?/webhooks/\d+/[^/]+/?", parts.path):
            self.platform = "discord"
        elif parts.hostname in ("hooks.slack.com", "hooks.slack-gov.com"):
            self.platform = "slack"

    def post(self, digest: str, to: str) -> None:
        """Post a digest that has the markup `to`."""
        parts, text = self._parts, digest.rstrip("\n")
        payload: dict[str, object] = {"text": text}
        if to == "discord":
            payload = {
                "content": text,
                "allowed_mentions": {"parse": []},
                "flags": _SUPPRESS_EMBEDS,
            }
            # Without this, Discord reports success before it has tried to save the message.
            parts = parts._replace(query=f"{parts.query}&wait=true".lstrip("&"))
        elif to == "slack":
            payload |= {"unfurl_links": False, "unfurl_media": False}
        poster = Poster(
            urlunsplit(parts),
            timeout=_TIMEOUT,
            is_temporary=lambda status: status in (429, 500, 502, 503),
            repeatable=False,
        )
        try:
            with closing(poster):
                response = poster.post(payload)
        except NoResponseError as error:
            raise OutputError(
                f"{VARIABLE}: {redacted(str(error), self._secrets)}. Check the address, and see "
                "whether the digest arrived before you post it again."
            ) from None
        if not 200 <= response.status < 300:
            advice = "Check that the webhook still exists, and that --to names its platform."
            if response.delay and response.delay > LONGEST_WAIT:
                advice = f"It asks for a wait of {response.delay / 60:,.0f} minutes."
            elif response.status == 429 or response.status >= 500:
                advice = "Try again later."
            complaint = response.complaint(self._secrets)
            raise OutputError(f"{VARIABLE}: the digest was not posted: {complaint}. {advice}")
