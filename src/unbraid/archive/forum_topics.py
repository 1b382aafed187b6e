"""Finding the topics of a Telegram forum's posts, where an export starts after they were created.

A post names its topic only by the notice that created it. Without that notice, a reader takes it
for one of the general channel, so two exports can have one post in different channels.
"""

import sqlite3
from collections import defaultdict
from dataclasses import replace

from unbraid.archive.channel_table import ChannelTable
from unbraid.archive.message_table import MessageTable
from unbraid.core.log import Channel
from unbraid.core.messages import Message
from unbraid.readers.formats.telegram import Forum


def by_stored_topics(connection: sqlite3.Connection, channel: Channel) -> list[Channel]:
    """Divide an export's channel among the stored ones. Any but Telegram's stays whole."""
    chat, _, own = channel.origin.lasting_key.rpartition(" ")
    if not chat.startswith("telegram "):
        return [channel]
    keys = (
        (c.lasting_key.rpartition(" "), c.name) for c in ChannelTable(connection).all().values()
    )
    others = {topic: name for (of, _, topic), name in keys if of == chat and topic != own}
    if not others or (own and "" not in others):
        return [channel]
    table, ids = MessageTable(connection), {each.id for each in channel.messages}
    if own:
        # A post that an earlier export left in the general channel stays there, with its links.
        in_general = table.positions(others[""], ids)
        placed = (("" if each.id in in_general else own, each) for each in channel.messages)
    else:
        notices = {each.id for each in channel.messages if each.kind == "system"}
        named = {each.reply_to for each in channel.messages if each.reply_to} - ids | notices
        homes = {id_: at for at, name in others.items() for id_ in table.positions(name, named)}
        forum = Forum(titles=others, topic_of=homes)
        placed = (forum.place(each, about=each.id) for each in channel.messages)
    parts = defaultdict[str, list[Message]](list)
    for topic, message in placed:
        parts[topic].append(message)
    return [
        replace(channel, messages=part, origin=channel.origin._replace(lasting_key=f"{chat} {at}"))
        for at, part in parts.items()
    ]
