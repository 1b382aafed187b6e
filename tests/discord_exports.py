"""Invented Discord exports, as DiscordChatExporter writes them."""

import json
from datetime import UTC, datetime
from html import escape

SERVER = "100000000000000042"
START = 1_930_000_000


def id_at(minute):
    return str(int((START + minute * 60) * 1000 - 1_420_070_400_000) << 22)


def time_at(minute):
    return datetime.fromtimestamp(START + minute * 60, UTC).isoformat()


def user_id(name):
    return str(10**17 + sum(name.encode()))


def said(minute, name, text, **more):
    author = {"id": user_id(name), "name": name, "nickname": name, "isBot": name.endswith("bot")}
    fields = {"id": id_at(minute), "type": "Default", "timestamp": time_at(minute)}
    return fields | {"content": text, "author": author} | more


def stand_in(minute, name, starter):
    return said(minute, name, "", type="21", reference={"messageId": id_at(starter)})


def save_json(folder, name, id_, messages, *, within=("5", "Support"), thread=False, **header):
    kind = "GuildPublicThread" if thread else "GuildTextChat"
    channel = {"id": id_, "type": kind, "categoryId": within[0], "category": within[1]}
    export = {"guild": {"id": SERVER, "name": "Forge"}, "channel": channel | {"name": name}}
    path = folder / f"{id_}-{messages[0]['id']}.json"
    path.write_text(json.dumps(export | header | {"messages": messages}))
    return path


def save_html(folder, file_name, category, name, messages, *, below=""):
    """Save a page. A message's `html` follows its text."""
    entries = ("Forge", f"{category} / {name}", *filter(None, [below]))
    page = f"<!DOCTYPE html><html><head><title>Forge - {escape(name)}</title></head><body>"
    page += f"<img class=preamble__guild-icon src=https://cdn.discordapp.com/icons/{SERVER}/a.png>"
    page += "".join(f"<div class=preamble__entry>{escape(each)}</div>" for each in entries)
    for message in messages:
        author = message["author"]
        page += (
            f"<div class=chatlog__message-container data-message-id={message['id']}>"
            f"<span class=chatlog__author data-user-id={author['id']}>{author['name']}</span>"
            f"<div class=chatlog__content>{escape(message['content'])}</div>"
            f"{message.get('html', '')}</div>"
        )
    (path := folder / f"{file_name}.html").write_text(f"{page}</body></html>", "utf-8")
    return path
