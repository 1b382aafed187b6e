"""Sending a bot's events to `unbraid serve`, in order, and again until each is acknowledged."""

import logging
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

import httpx

log = logging.getLogger("unbraid")


class Forwarder:
    """Queues requests for one thread, so that a handler never waits and no edit overtakes."""

    def __init__(self, url: str, token: str | None = None, *, pause: float = 2.0) -> None:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._client = httpx.Client(base_url=url, headers=headers, timeout=30)
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._pause, self._closed = pause, False

    @classmethod
    def from_environment(cls) -> "Forwarder":
        """Use the server at UNBRAID_URL, with the token in UNBRAID_TOKEN if it needs one."""
        url = os.environ.get("UNBRAID_URL", "http://127.0.0.1:8000")
        return cls(url, os.environ.get("UNBRAID_TOKEN"))

    def post(self, channel: str, message: dict[str, Any]) -> Future[None]:
        return self._queue.submit(self._send, "POST", _path(channel), [message])

    def edit(self, channel: str, id_: str, text: str) -> Future[None]:
        return self._queue.submit(self._send, "PATCH", _path(channel, id_), {"text": text})

    def delete(self, channel: str, id_: str) -> Future[None]:
        return self._queue.submit(self._send, "DELETE", _path(channel, id_), None)

    def close(self) -> None:
        """Give each queued request one more try, and stop."""
        self._closed = True
        self._queue.shutdown()
        self._client.close()

    def _send(self, method: str, path: str, body: Any) -> None:
        while True:
            try:
                response = self._client.request(method, path, json=body)
            except httpx.TransportError as error:
                log.warning("%s %s: %r", method, path, error)
            else:
                # A 404 is an edit or a deletion of a message from before the bot's time.
                if response.is_error and response.status_code != 404:
                    log.warning("%s %s: %s", method, path, response.text)
                if not response.is_server_error:
                    return
            if self._closed:
                return
            # Sending again is safe: the server changes nothing for a request that it has had.
            time.sleep(self._pause)


def _path(channel: str, *id_: str) -> str:
    parts = ("v1", "channels", channel, "messages", *id_)
    return "/".join(quote(part, safe="") for part in parts)
