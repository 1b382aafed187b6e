"""Asking a language model, through the chat completions API that OpenAI and most servers offer."""

import os
import threading
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from unbraid.core.errors import UnbraidError
from unbraid.core.web import LONGEST_WAIT, NoResponseError, Poster, TimedOutError, redacted

KEY = "UNBRAID_LLM_KEY"
OPENAI_KEY = "OPENAI_API_KEY"

_SHORTEST_KEY = 8
"""A shorter key is a local server's placeholder, such as "1", which a sound reply may hold."""

_SMALLEST_CONTEXT = 1000
_PADDING = "-- . --\n" * 12

_ADVICE = {
    400: "If the sheet is too long for the model, give a smaller --sheet-size.",
    401: f"Set {KEY} to a key for this endpoint.",
    403: f"Set {KEY} to a key that may use this model.",
    404: "Check --llm-model, and that --llm is the API's base URL, which usually ends in /v1.",
    413: "Give a smaller --sheet-size.",
    429: "Wait, or check the account's limits and credit.",
}


class EndpointError(UnbraidError):
    """The endpoint cannot be reached, or refuses the request."""


class Reply(NamedTuple):
    """A model's words without its reasoning, and whether they were cut short."""

    text: str
    cut_short: bool


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def key_variable(url: str) -> str:
    """Return the name of the variable that holds a URL's key. OpenAI's key goes to OpenAI alone."""
    parts = urlsplit(url)
    is_openai = parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")
    return OPENAI_KEY if is_openai and not os.environ.get(KEY, "").strip() else KEY


def guess_tokens(guide: str, sheet: str) -> int:
    """Guess at a request's tokens. Each model counts its own way, and chat is denser than prose."""
    return len(guide) // 4 + len(sheet.encode()) // 3


class Endpoint:
    """A model behind a base URL. Nothing is sent before `ask`, which any thread may call.

    Attributes:
        url: Without its query, which may hold a key.
        tokens_sent: As the server has counted them so far, if it does. So is `tokens_received`.
    """

    def __init__(self, url: str, model: str, *, timeout: float) -> None:
        base, mark, query = url.partition("?")
        self.url, self.model = base.rstrip("/").removesuffix("/chat/completions"), model
        self.tokens_sent = self.tokens_received = 0
        self._lock = threading.Lock()
        self._key = os.environ.get(variable := key_variable(url), "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise EndpointError(f"{variable}: has characters that no key has. Copy the key again.")
        values = [self._key, *(pair.partition("=")[2] for pair in query.split("&"))]
        self._long_secrets = [value for value in values if len(value) >= _SHORTEST_KEY]
        self._poster = Poster(
            f"{self.url}/chat/completions{mark}{query}",
            timeout=timeout,
            is_temporary=lambda status: status in (408, 409, 429) or status >= 500,
            repeatable=True,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
        )

    def ask(self, guide: str, sheet: str) -> Reply:
        """Return the model's reply to the whole prompt, or raise once retrying is given up."""
        reply, read = self._complete(guide, sheet)
        if read < _SMALLEST_CONTEXT:
            return reply
        # No tokenizer makes fewer tokens than this.
        fewest = 0.8 * max(len(f"{guide} {sheet}".split()), len(f"{guide}{sheet}".encode()) / 8)
        # A count that fills a usual context may be chance. It is not if a longer prompt has it too.
        is_full = any(min(read % unit, -read % unit) <= 4 for unit in (1000, 1024))
        if read < fewest or (is_full and self._complete(guide, _PADDING + sheet)[1] <= read):
            raise EndpointError(
                f"{self.url}: the server cut the prompt to {read:,} tokens, so the model did not "
                "see all of it. Give the server a longer context (for Ollama, start it with "
                "OLLAMA_CONTEXT_LENGTH=16384), or give a smaller --sheet-size."
            )
        return reply

    def _complete(self, guide: str, sheet: str) -> tuple[Reply, int]:
        """Return the reply, and how many tokens of the prompt the server says that it read."""
        messages = [{"role": "system", "content": guide}, {"role": "user", "content": sheet}]
        body = self._post({"model": self.model, "messages": messages})
        try:
            choice = msgspec.convert(body, _Completion).choices[0]
        except (msgspec.ValidationError, IndexError):
            raise EndpointError(
                f"{self.url}: its reply is no chat completion. {_ADVICE[404]}"
            ) from None
        try:
            usage = msgspec.convert(body.get("usage"), _Usage, strict=False)
        except msgspec.ValidationError:
            usage = _Usage()
        with self._lock:
            self.tokens_sent += usage.prompt_tokens or 0
            self.tokens_received += usage.completion_tokens or 0
        text = choice.message.content or ""
        if isinstance(text, list):
            text = "".join(part.text for part in text if part.type == "text")
        # A reasoning model may draft other lines before its answer.
        text = text.rpartition("</think>")[2].partition("<think>")[0]
        cut_short = choice.finish_reason in ("length", "content_filter")
        return Reply(redacted(text, self._long_secrets), cut_short), usage.prompt_tokens or 0

    def _post(self, request: object) -> dict[str, object]:
        secrets = [self._key, *self._long_secrets]
        # A proxy may once put a page of its own in the place of a reply.
        for _ in range(2):
            try:
                response = self._poster.post(request)
            except NoResponseError as error:
                advice = "Check --llm, and that the server is running."
                if isinstance(error, TimedOutError):
                    advice = "Give a longer --timeout, or a smaller --sheet-size."
                said = redacted(str(error), secrets)
                raise EndpointError(f"{self.url}: {said}. {advice}") from None
            if response.status != 200:
                advice = _ADVICE.get(response.status, "Check --llm and the server.")
                if response.delay and response.delay > LONGEST_WAIT:
                    advice = f"It asks for a wait of {response.delay / 60:,.0f} minutes."
                raise EndpointError(f"{self.url}: {response.complaint(secrets)}. {advice}")
            if isinstance(response.json, dict):
                return response.json
        raise EndpointError(
            f"{self.url}: its reply is no JSON object that can be read "
            f"({response.complaint(secrets)[:80]}). {_ADVICE[404]}"
        )

    def close(self) -> None:
        """Close the connections."""
        self._poster.close()
