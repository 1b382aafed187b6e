"""Sending a bot's events to `unbraid serve`, in order, and again until each is acknowledged."""

import logging
import os
import re
import time
from collections.abc import Callable, Container, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

log = logging.getLogger("unbraid")

LOOK_BACK = timedelta(days=7)
"""Catching up looks for edits and deletions this far before the last stored message."""

_CHANNEL_IN_LINK = re.compile(r"(?:discord\.com/channels/[^/]+|slack\.com/archives)/(\w+)/")

Json = dict[str, Any]
T = TypeVar("T")


class Forwarder:
    """Queues requests for one thread, so that a handler never waits and no edit overtakes.

    The server knows channels by name, and names change and repeat. So the platform's id for a
    channel is read from its stored permalinks, and a message to change is found by its own id.
    """

    def __init__(self, url: str, token: str | None = None, *, pause: float = 2.0) -> None:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._client = httpx.Client(base_url=url, headers=headers, timeout=30)
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._pause, self._closed = pause, False
        self._names: dict[str, str] = {}

    @classmethod
    def from_environment(cls) -> "Forwarder":
        """Use the server at UNBRAID_URL, with the token in UNBRAID_TOKEN if it needs one."""
        url = os.environ.get("UNBRAID_URL", "http://127.0.0.1:8000")
        return cls(url, os.environ.get("UNBRAID_TOKEN"))

    def post(self, name: str, message: Json) -> Future[None]:
        """Store a message. `name` is what its channel is called, if that is not stored yet."""
        return self._later(self._post, name, message)

    def edit(self, channel: str, id_: str, text: str) -> Future[None]:
        """Change a message's text. `channel` is the platform's id, or the stored name."""
        return self._later(self._change, "PATCH", channel, id_, {"text": text})

    def delete(self, channel: str, id_: str) -> Future[None]:
        return self._later(self._change, "DELETE", channel, id_, None)

    def delete_channel(self, id_: str, name: str = "", paths: Container[str] = ()) -> Future[None]:
        """Erase a channel, and the threads whose `channel_category` is among `paths`."""
        return self._later(self._delete_channel, id_, name, paths)

    def last_heard(self) -> Future[dict[str | None, datetime]]:
        """Give the time of each channel's last message by id, and under None the last of all."""
        return self._later(self._last_heard)

    def stored_name(self, id_: str) -> str:
        """Return the name under which one of the channels of `last_heard` is stored."""
        return self._names[id_]

    def catch_up(
        self, name: str, id_: str, history: Sequence[Json], since: datetime, heard: datetime
    ) -> Future[None]:
        """Bring a stored channel in line with the platform's history.

        Args:
            history: Every message from `since` on, in order, each with whether it is `edited`.
            heard: The messages from this time on were missed.
        """
        return self._later(self._catch_up, name, id_, history, since, heard)

    def close(self) -> None:
        """Give each queued request one more try, and stop."""
        self._closed = True
        self._queue.shutdown()
        self._client.close()

    def _later(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        def report(done: Future[T]) -> None:
            if error := done.exception():
                log.error("An event was not forwarded: %s", error)

        future = self._queue.submit(work, *arguments)
        future.add_done_callback(report)
        return future

    def _post(self, name: str, message: Json) -> None:
        id_ = _channel_id(message)
        if id_ and id_ not in self._names:
            stored = {each["channel"]: _channel_id(each) for each in self._get("latest")}
            self._names |= {key: each for each, key in stored.items() if key}
            self._names.setdefault(id_, f"{name} [{id_}]" if stored.get(name) else name)
        self._send("POST", _path("channels", self._names.get(id_, name), "messages"), [message])

    def _change(self, method: str, channel: str, id_: str, body: Json | None) -> None:
        for record in self._get("messages", id_):
            # Discord's ids are unique across channels, and Slack's very nearly.
            is_unique = len(id_) >= 15 and (id_.isdecimal() or not record["url"])
            if is_unique or channel in (record["channel"], _channel_id(record)):
                self._send(method, _path("channels", record["channel"], "messages", id_), body)

    def _delete_channel(self, id_: str, name: str, paths: Container[str]) -> None:
        def is_gone(record: Json) -> bool:
            is_unlinked = not record["url"] and record["channel"] == name
            is_inside = record.get("channel_category") in paths
            return _channel_id(record) == id_ or is_unlinked or is_inside

        # A forum post has the id of its first message.
        found = filter(is_gone, [*self._get("latest"), *self._get("messages", id_)])
        for channel in {record["channel"] for record in found}:
            for record in self._records(channel):
                if record["text"] and (is_gone(record) or not record["url"]):
                    self._send("DELETE", _path("channels", channel, "messages", record["id"]))

    def _last_heard(self) -> dict[str | None, datetime]:
        dated = [each for each in self._get("latest") if "T" in (each["time"] or "")]
        self._names |= {_channel_id(each): each["channel"] for each in dated if _channel_id(each)}
        times: dict[str | None, datetime] = {_channel_id(each): _time(each) for each in dated}
        return times | {None: max(map(_time, dated))} if dated else {}

    def _catch_up(
        self, name: str, id_: str, history: Sequence[Json], since: datetime, heard: datetime
    ) -> None:
        present = {message["id"] for message in history}
        stored = self._records(self._names[id_], since) if id_ in self._names else ()
        texts = {}
        for record in stored:
            texts[record["id"]] = record["text"]
            # The history has no replies in a Slack thread that started before it.
            root = record["export_thread"]
            is_covered = root is None or float(root) > since.timestamp()
            is_own = _channel_id(record) == id_
            if is_own and is_covered and record["text"] and record["id"] not in present:
                self._change("DELETE", id_, record["id"], None)
        for message in history:
            if message["id"] not in texts and _time(message) >= heard:
                self._post(name, message)
            elif message["edited"] and texts.get(message["id"]) not in (None, "", message["text"]):
                self._change("PATCH", id_, message["id"], {"text": message["text"]})

    def _records(self, channel: str, since: datetime | None = None) -> Iterator[Json]:
        after = ""
        while after is not None:
            path = f"{_path('channels', channel, 'records')}?after={quote(after, safe='')}"
            page = self._send("GET", path)
            yield from (r for r in page["records"] if not since or (r["url"] and _time(r) > since))
            after = page["next"]

    def _get(self, *parts: str) -> list[Json]:
        return self._send("GET", _path(*parts))["records"]

    def _send(self, method: str, path: str, body: Any = None) -> Json:
        while True:
            try:
                response = self._client.request(method, path, json=body)
                if response.is_success:
                    return response.json()
                problem, may_pass = response.text, response.is_server_error
            except httpx.TransportError as error:
                problem, may_pass = repr(error), True
            if self._closed or not may_pass:
                raise ConnectionError(f"{method} {path}: {problem}")
            log.warning("%s %s: %s", method, path, problem)
            # Sending again is safe: the server changes nothing for a request that it has had.
            time.sleep(self._pause)


def _channel_id(message: Json) -> str:
    found = _CHANNEL_IN_LINK.search(message.get("url") or "")
    return found[1] if found else ""


def _time(message: Json) -> datetime:
    return datetime.fromisoformat(message["time"]).astimezone(UTC)


def _path(*parts: str) -> str:
    # A client takes a bare "." or ".." for a step in the path.
    return "/".join(quote(part, safe="").replace(".", "%2E") for part in ("v1", *parts))
