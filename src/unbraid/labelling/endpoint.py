"""Asking a language model, through the official OpenAI client."""

import os
from typing import NamedTuple

from unbraid.core.errors import UnbraidError, require

KEY = "OPENAI_API_KEY"

_RETRIES = 6
"""The client retries timeouts, lost connections, 408, 409, 429 and 5xx, and heeds Retry-After."""

_LONGEST_COMPLAINT = 300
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
    """A model's words, and whether they were cut short. They are empty if the answer had none."""

    text: str
    cut_short: bool


class Endpoint:
    """A model behind an OpenAI-compatible base URL. Nothing is sent before `ask`.

    Attributes:
        tokens_sent: As the server has counted them so far, if it does. So is `tokens_received`.
    """

    def __init__(self, url: str, model: str, *, timeout: float) -> None:
        self._openai = require("openai", extra="label", purpose="unbraid label")
        self.url, self.model = url, model
        self.tokens_sent = self.tokens_received = 0
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise EndpointError(f"{KEY}: has characters that no key has. Copy the key again.")
        # The client insists on a key, and a local server ignores it.
        self._client = self._openai.OpenAI(
            base_url=url, api_key=self._key or "none", timeout=timeout, max_retries=_RETRIES
        )

    def ask(self, guide: str, sheet: str) -> Reply:
        """Return the model's reply, or raise once the client has given up retrying."""
        messages = [{"role": "system", "content": guide}, {"role": "user", "content": sheet}]
        try:
            completion = self._client.chat.completions.create(model=self.model, messages=messages)
            if usage := completion.usage:
                self.tokens_sent += usage.prompt_tokens or 0
                self.tokens_received += usage.completion_tokens or 0
            choice = completion.choices[0]
            cut_short = choice.finish_reason in ("length", "content_filter")
            return Reply(str(choice.message.content or ""), cut_short)
        except self._openai.APIStatusError as error:
            advice = _ADVICE.get(error.status_code, "Check the server.")
            raise self._failure(error.message, advice) from error
        except self._openai.APITimeoutError as error:
            advice = "Give a longer --timeout, or a smaller --sheet-size."
            raise self._failure("no reply came in time", advice) from error
        except self._openai.APIConnectionError as error:
            advice = "Check --llm, and that the server is running."
            raise self._failure(f"cannot be reached ({error.__cause__})", advice) from error
        except (AttributeError, LookupError, TypeError, ValueError):
            # The client does not check that a body is a completion, or even that it is JSON.
            return Reply("", cut_short=False)

    def _failure(self, complaint: str, advice: str) -> EndpointError:
        if self._key:
            complaint = complaint.replace(self._key, "[key]")  # Some servers quote a wrong key.
        return EndpointError(f"{self.url}: {complaint[:_LONGEST_COMPLAINT]}. {advice}")

    def close(self) -> None:
        """Close the connections."""
        self._client.close()
