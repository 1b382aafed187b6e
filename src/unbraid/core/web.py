"""Posting JSON to a language model's endpoint or a webhook, with waits and further tries."""

import random
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import msgspec

from unbraid.core.errors import UnbraidError

LARGEST_BODY = 16 << 20
LONGEST_WAIT = 300
"""Seconds. A server that asks for a longer wait has run out of quota, and its refusal stands."""

_TRIES = 7
_TRIES_WITHOUT_RESPONSE = 3
_LONGEST_COMPLAINT = 300

# Gemini gives the delay only in the body, as "retryDelay": "40s", and Discord as "retry_after".
_DELAY = re.compile(r'"(?:retryDelay|retry_after)\\?" *: *\\?"?(\d+(?:\.\d+)?)')


class NoResponseError(UnbraidError):
    """No whole response came. The text never holds the URL, which may be a secret."""


class TimedOutError(NoResponseError):
    """The request was sent, and the response did not end in time."""


class Response(NamedTuple):
    """What a server sent back.

    Attributes:
        status: That of HTTP, unless the body of a 200 holds an error, as OpenRouter's may.
        json: The parsed body; None if it is no JSON, or nested too deeply to read.
        delay: The seconds that the server asks to wait, if it does.
    """

    status: int
    text: str
    json: Any
    delay: float | None

    def complaint(self, secrets: Iterable[str]) -> str:
        """Return the status and the start of the server's message, without the secrets."""
        said = self.json
        for key in ("error", "message"):
            said = said.get(key) or said if isinstance(said, dict) else said
        text = " ".join(redacted(said if isinstance(said, str) else self.text, secrets).split())
        return f"status {self.status}: {text[:_LONGEST_COMPLAINT]}".rstrip(".: ")


def redacted(text: str, secrets: Iterable[str]) -> str:
    """Return text without the secrets, which a server may quote, as they are or as JSON."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "[secret]").replace(secret.replace("/", "\\/"), "[secret]")
    return text


def is_web_address(url: str) -> bool:
    """Say whether a URL can be posted to. A name and password in it would be printed with it."""
    with suppress(ValueError, httpx.InvalidURL):
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and httpx.URL(url).host and parts.port != 0
        return bool(is_web) and url.isprintable() and " " not in url and "@" not in parts.netloc
    return False


class Poster:
    """Posts to one URL, from any thread. It follows no redirect, so a key reaches no other host.

    Args:
        timeout: Seconds for a whole response, however slowly its bytes come.
        is_temporary: Whether a status is worth another try.
        repeatable: Whether a request may be sent again although the server may have acted on it.
    """

    def __init__(
        self,
        url: str,
        *,
        timeout: float,
        is_temporary: Callable[[int], bool],
        repeatable: bool,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._url, self._timeout = url, timeout
        self._is_temporary, self._repeatable = is_temporary, repeatable
        self._client = httpx.Client(headers=headers, timeout=timeout)

    def post(self, payload: object) -> Response:
        """Return the first response that is final, or the last one once the tries are used up."""
        tries = 0
        while True:
            tries, delay = tries + 1, None
            try:
                response = self._post_once(payload)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                if tries >= _TRIES_WITHOUT_RESPONSE:
                    raise NoResponseError(f"cannot be reached ({error})") from None
            except httpx.RequestError as error:
                if tries >= _TRIES_WITHOUT_RESPONSE or not self._repeatable:
                    if isinstance(error, httpx.TimeoutException):
                        raise TimedOutError(f"no reply came in {self._timeout:g} s") from None
                    raise NoResponseError(f"the connection broke ({error})") from None
            else:
                delay = response.delay
                is_last = tries == _TRIES or (delay or 0) > LONGEST_WAIT
                if is_last or not self._is_temporary(response.status):
                    return response
            # The random part keeps threads that were refused together from returning together.
            time.sleep(min(2**tries / 4, 8) * random.uniform(0.75, 1) if delay is None else delay)

    def _post_once(self, payload: object) -> Response:
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with self._client.stream("POST", self._url, json=payload) as response:
            for part in response.iter_bytes():
                body += part
                # Some servers send spaces while they work, and each would restart httpx's timeout.
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(body) > LARGEST_BODY:
                    raise NoResponseError(f"its reply is over {LARGEST_BODY >> 20} MB")
        text, parsed = body.decode(errors="replace"), None
        with suppress(msgspec.DecodeError, RecursionError):
            parsed = msgspec.json.decode(text)
        if isinstance(parsed, list) and len(parsed) == 1:
            parsed = parsed[0]  # Gemini wraps an error in a list.
        return Response(_status(response.status_code, parsed), text, parsed, _delay(response, text))

    def close(self) -> None:
        """Close the connections."""
        self._client.close()


def _status(status: int, body: Any) -> int:
    if status != 200 or not isinstance(body, dict):
        return status
    choices = body.get("choices")
    for holder in (body, *(choices[:1] if isinstance(choices, list) else ())):
        if isinstance(holder, dict) and (error := holder.get("error")):
            body["error"] = error
            code = str(error.get("code") if isinstance(error, dict) else "")
            return int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
    return status


def _delay(response: httpx.Response, text: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := response.headers.get(name, "")):
            return float(value) * unit
    return float(found[1]) if (found := _DELAY.search(text)) else None
