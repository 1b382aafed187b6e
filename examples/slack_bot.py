"""Forward a Slack workspace's messages, edits and deletions to `unbraid serve`.

pip install . slack-bolt httpx
SLACK_BOT_TOKEN=xoxb-... SLACK_APP_TOKEN=xapp-... python examples/slack_bot.py

The app needs Socket Mode, the events message.channels and channel_deleted, and the scopes
channels:history, channels:read and users:read. It hears the channels that it is invited to, and
posts nothing.
"""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from typing import Any

from forwarder import LOOK_BACK, Forwarder, Json, log
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from unbraid.readers.formats.slack import Workspace, message_of

_USER = re.compile(r'(?:<@|"user(?:_id)?": ")(\w+)')
_CHANNEL = re.compile(r"<#(\w+)")
_FAULTS = (SlackClientError, OSError)
_TRIES = 5


class Bot:
    """Gives messages as the reader of exports does, so that it can go on from `unbraid add`."""

    def __init__(self, client: WebClient, unbraid: Forwarder) -> None:
        self.client, self.unbraid, self.workspace = client, unbraid, Workspace()

    def on_message(self, event: Json) -> None:
        channel, subtype = event["channel"], event.get("subtype")
        if subtype == "message_deleted":
            self.unbraid.delete(channel, event["deleted_ts"])
        elif subtype == "message_changed" and is_deleted(event["message"]):
            self.unbraid.delete(channel, event["message"]["ts"])
        elif subtype == "message_changed":
            message = self.as_posted(event["message"], channel)
            self.unbraid.edit(channel, message["id"], message["text"])
        elif not event.get("hidden"):
            message = self.as_posted(event, channel)
            self.unbraid.post(self.workspace.names.get(channel, channel), message)

    def catch_up(self) -> None:
        """Forward what happened while the bot was not running."""
        if not (heard := self.unbraid.last_heard().result()):
            return
        for channel in list(pages(self.client.users_conversations, "channels")):
            self.workspace.add_channel(channel)
            last = heard.get(channel["id"], heard[None])
            since = min(last, heard[None]) - LOOK_BACK
            try:
                history = self.history(channel["id"], since)
            except _FAULTS as error:
                log.warning("%s: cannot catch up: %s", channel["name"], error)
            else:
                self.unbraid.catch_up(channel["name"], channel["id"], history, since, last)

    def history(self, channel: str, since: datetime) -> list[Json]:
        oldest = f"{since.timestamp():.6f}"
        found = list(
            pages(self.client.conversations_history, "messages", channel=channel, oldest=oldest)
        )
        for root in [each["ts"] for each in found if each.get("reply_count")]:
            found += pages(self.client.conversations_replies, "messages", channel=channel, ts=root)
        by_ts = {each["ts"]: each for each in found if not is_deleted(each)}
        return [self.as_posted(by_ts[ts], channel) for ts in sorted(by_ts)]

    def as_posted(self, message: Json, channel: str) -> Json:
        workspace, written = self.workspace, json.dumps(message)
        for id_ in set(_USER.findall(written)) - workspace.names.keys():
            self.look_up(self.client.users_info, "user", id_, workspace.add_user)
        for id_ in {channel, *_CHANNEL.findall(written)} - workspace.names.keys():
            self.look_up(self.client.conversations_info, "channel", id_, workspace.add_channel)
        return message_of(message, workspace, channel)._asdict() | {"edited": "edited" in message}

    def look_up(
        self, method: Callable[..., Any], kind: str, id_: str, add: Callable[[Json], None]
    ) -> None:
        """Learn a name. A message is worth more than that, so without it the id is shown."""
        try:
            add({"id": id_} | call(method, **{kind: id_})[kind])
        except _FAULTS as error:
            log.warning("No name for the %s %s: %s", kind, id_, error)


def is_deleted(message: Json) -> bool:
    """Say whether a message is what Slack leaves of a deleted one that has replies."""
    return message.get("subtype") == "tombstone"


def call(method: Callable[..., Any], **arguments: Any) -> Any:
    """Call Slack's API, waiting as long as it asks if it limits the rate."""
    for _ in range(_TRIES - 1):
        try:
            return method(**arguments)
        except SlackApiError as error:
            if error.response.status_code != 429:
                raise
            headers = {name.lower(): value for name, value in error.response.headers.items()}
            time.sleep(int(headers.get("retry-after", 1)))
    return method(**arguments)


def pages(method: Callable[..., Any], field: str, **arguments: Any) -> Iterator[Json]:
    cursor = None
    while cursor != "":
        page = call(method, cursor=cursor, limit=200, **arguments)
        yield from page[field]
        cursor = (page.get("response_metadata") or {}).get("next_cursor") or ""


def forward(app: App, unbraid: Forwarder) -> Bot:
    """Have an app's events forwarded."""
    bot = Bot(app.client, unbraid)

    @app.event("message")
    def on_message(event: Json) -> None:
        bot.on_message(event)

    @app.event("channel_deleted")
    def on_channel_deleted(event: Json) -> None:
        unbraid.delete_channel(event["channel"])

    return bot


if __name__ == "__main__":
    # With one thread for events and one for listeners, messages keep their order.
    listeners, connected = ThreadPoolExecutor(1), threading.Event()
    app = App(token=os.environ["SLACK_BOT_TOKEN"], listener_executor=listeners)
    with closing(Forwarder.from_environment()) as forwarder:
        bot = forward(app, forwarder)
        # The history is read once events arrive, so that none falls between, and they wait for it.
        listeners.submit(connected.wait)
        catching_up = listeners.submit(bot.catch_up)
        try:
            SocketModeHandler(app, os.environ["SLACK_APP_TOKEN"], concurrency=1).connect()
        finally:
            connected.set()
        if error := catching_up.exception():
            log.error("Cannot catch up: %s", error)
        threading.Event().wait()
