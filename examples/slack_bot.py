"""Forward a Slack workspace's messages, edits and deletions to `unbraid serve`.

pip install slack-bolt httpx
SLACK_BOT_TOKEN=xoxb-... SLACK_APP_TOKEN=xapp-... python examples/slack_bot.py

The app needs Socket Mode, the event message.channels, and the scopes channels:history,
channels:read and users:read. It hears the channels that it is invited to, and posts nothing.
"""

import html
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from typing import Any

from forwarder import Forwarder
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler

SPOKEN = {None, "bot_message", "file_share", "me_message", "thread_broadcast"}
MENTION = re.compile(r"<@(\w+)(?:\|[^>]*)?>")
LINK = re.compile(r"<([^<>|]+)(?:\|[^<>]*)?>")


def forward(app: App, unbraid: Forwarder) -> None:
    """Name channels and messages as Slack's export does, so that the bot can go on from --load."""

    @cache
    def channel_name(id_: str) -> str:
        return app.client.conversations_info(channel=id_)["channel"].get("name", id_)

    @cache
    def user_name(id_: str) -> str:
        profile = app.client.users_info(user=id_)["user"]["profile"]
        return profile.get("display_name") or profile.get("real_name") or id_

    def text_of(message: dict[str, Any]) -> str:
        text = MENTION.sub(lambda found: f"@{user_name(found[1])}", message.get("text", ""))
        files = (f"[{file.get('name', 'file')}]" for file in message.get("files", ()))
        return html.unescape(LINK.sub(r"\1", text)) or " ".join(files)

    @app.event("message")
    def on_message(event: dict[str, Any]) -> None:
        channel, subtype = channel_name(event["channel"]), event.get("subtype")
        if subtype == "message_deleted":
            unbraid.delete(channel, event["deleted_ts"])
        elif subtype == "message_changed":
            message = event["message"]
            # Slack reports the deletion of a message that has replies as a change.
            if message.get("subtype") == "tombstone":
                unbraid.delete(channel, message["ts"])
            else:
                unbraid.edit(channel, message["ts"], text_of(message))
        elif not event.get("hidden"):
            user, ts = event.get("user"), event["ts"]
            message = {
                "id": ts,
                "speaker": user_name(user) if user else event.get("username", ""),
                "speaker_id": user or event.get("bot_id"),
                "bot": "bot_id" in event,
                "text": text_of(event),
                "time": ts,
                "kind": "message" if subtype in SPOKEN else "system",
                "mentions": list(map(user_name, MENTION.findall(event.get("text", "")))),
                "export_thread": event.get("thread_ts"),
                "url": f"https://slack.com/archives/{event['channel']}/p{ts.replace('.', '')}",
            }
            unbraid.post(channel, message)


if __name__ == "__main__":
    # With one thread for events and one for listeners, messages keep their order.
    app = App(token=os.environ["SLACK_BOT_TOKEN"], listener_executor=ThreadPoolExecutor(1))
    with closing(Forwarder.from_environment()) as forwarder:
        forward(app, forwarder)
        SocketModeHandler(app, os.environ["SLACK_APP_TOKEN"], concurrency=1).start()
