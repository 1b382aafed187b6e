"""Forward a Discord server's messages, edits and deletions to `unbraid serve`.

pip install . "discord.py>=2.5" httpx
DISCORD_TOKEN=... python examples/discord_bot.py

The bot needs the Message Content intent, and to view channels and read their history. It sends
nothing to Discord.
"""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import closing
from datetime import datetime
from typing import Any

import discord
from forwarder import LOOK_BACK, Forwarder, Json, log

from unbraid.readers.formats.discord_api import STAND_IN, message_of
from unbraid.readers.formats.discord_server import STEP, as_starter, titled

_WITH_THE_THREAD = 5
"""The first message of a thread that is opened on none is sent within this many seconds."""


class Bot(discord.Client):
    """Gives messages as the reader of exports does, so that it can go on from `unbraid add`."""

    def __init__(self, unbraid: Forwarder) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=True)
        )
        self.unbraid = unbraid
        # Events wait for this, so that the messages that were missed are stored before them.
        self.caught_up = asyncio.Event()
        self.caught_up.set()

    async def on_connect(self) -> None:
        self.caught_up.clear()

    async def on_ready(self) -> None:
        try:
            if heard := await asyncio.wrap_future(self.unbraid.last_heard()):
                found = {}
                async for channel in self.readable_channels(heard[None] - LOOK_BACK):
                    found[str(channel.id)] = channel.name
                    await self.catch_up(channel, heard)
                await self.erase_deleted_channels(heard, found)
        finally:
            self.caught_up.set()

    async def on_message(self, message: discord.Message) -> None:
        await self.caught_up.wait()
        self.unbraid.post(name_of(message.channel), as_posted(message))

    # The raw events come for every message, and the others only for those in the bot's cache.
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        await self.caught_up.wait()
        if event.message.type.value != STAND_IN:
            text = as_posted(event.message)["text"]
            self.unbraid.edit(str(event.channel_id), str(event.message_id), text)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self.caught_up.wait()
        self.unbraid.delete(str(event.channel_id), str(event.message_id))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self.caught_up.wait()
        for id_ in event.message_ids:
            self.unbraid.delete(str(event.channel_id), str(id_))

    # Discord sends no event for each message of a deleted thread or channel.
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self.caught_up.wait()
        self.unbraid.delete_channel(str(event.thread_id), event.thread.name if event.thread else "")

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self.caught_up.wait()
        if isinstance(channel, discord.CategoryChannel):
            return
        # An export in JSON gives only a forum's name as the category of its posts.
        namesakes = [each for each in self.get_all_channels() if each.name == channel.name]
        paths = {path_of(channel), channel.name} - {path_of(each) for each in namesakes}
        paths -= {channel.name} if namesakes else set()
        self.unbraid.delete_channel(str(channel.id), "" if namesakes else channel.name, paths)

    async def readable_channels(self, since: datetime) -> AsyncIterator[Any]:
        """Yield the channels, their active threads, and the threads archived after a time."""
        for channel in self.get_all_channels():
            # Without these, Discord gives an empty history, as if all had been deleted.
            allowed = channel.permissions_for(channel.guild.me)
            if not (allowed.view_channel and allowed.read_message_history):
                continue
            is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
            if isinstance(channel, discord.TextChannel) or (is_voice and allowed.connect):
                yield channel
            if isinstance(channel, discord.TextChannel | discord.ForumChannel):
                for thread in channel.threads:
                    yield thread
                async for thread in channel.archived_threads(limit=None):
                    if thread.archive_timestamp < since:
                        break
                    yield thread

    async def catch_up(self, channel: Any, heard: dict[str | None, datetime]) -> None:
        last = heard.get(str(channel.id), heard[None])
        since = min(last, heard[None] - LOOK_BACK)
        try:
            history = [as_posted(each) async for each in channel.history(limit=None, after=since)]
        except discord.HTTPException as error:
            log.warning("%s: cannot catch up: %s", channel.name, error)
        else:
            self.unbraid.catch_up(channel.name, str(channel.id), history, since, last)

    async def erase_deleted_channels(
        self, heard: dict[str | None, datetime], found: dict[str, str]
    ) -> None:
        """Erase the lately active channels that are gone. Older ones may be kept on purpose."""
        # The id of a post in a renamed HTML export is a guess, so its name must be gone too.
        unplaced = {name for id_, name in found.items() if id_ not in heard}
        for id_, last in heard.items():
            is_missing = id_ and id_.isdecimal() and id_ not in found
            is_recent = last >= heard[None] - LOOK_BACK
            if is_missing and is_recent and self.unbraid.stored_name(id_) not in unplaced:
                try:
                    await self.fetch_channel(int(id_))
                except discord.NotFound:
                    self.unbraid.delete_channel(id_)
                except discord.HTTPException as error:
                    log.warning("%s: cannot tell whether it was deleted: %s", id_, error)


def name_of(channel: Any) -> str:
    return getattr(channel, "name", str(channel.id))


def above(channel: Any) -> Any:
    is_thread = isinstance(channel, discord.Thread)
    return channel.parent if is_thread else getattr(channel, "category", None)


def path_of(channel: Any) -> str:
    return f"{path_of(above(channel))}{STEP}{channel.name}" if above(channel) else channel.name


def as_posted(message: discord.Message) -> Json:
    channel, read = message.channel, message_of(as_api_object(message), {})
    if message.type.value == STAND_IN and read.kind == "system":
        read = as_starter(read, None)
    if isinstance(channel, discord.Thread) and opens(channel, message):
        read = read._replace(text=titled(channel.name, read.text))
    category = above(channel) and path_of(above(channel))
    read = read._replace(url=message.jump_url, channel_category=category)
    return read._asdict() | {"edited": bool(message.edited_at)}


def opens(thread: discord.Thread, message: discord.Message) -> bool:
    if message.id == thread.id or message.type.value == STAND_IN:
        return True
    age = message.created_at - discord.utils.snowflake_time(thread.id)
    is_owners = message.author.id == thread.owner_id and not message.author.bot
    is_post = isinstance(thread.parent, discord.ForumChannel)
    return is_owners and not is_post and age.total_seconds() < _WITH_THE_THREAD


def as_api_object(message: discord.Message) -> Json:
    """Undo the library's parsing, but keep the server's nicknames and its channels' names."""
    reference, poll = message.reference, message.poll
    starter = reference and message.type.value == STAND_IN and reference.resolved
    command = message.interaction_metadata
    return content_of(message) | {
        "id": str(message.id),
        "type": message.type.value,
        "timestamp": message.created_at.isoformat(),
        "content": message.clean_content,
        "author": user_of(message.author),
        "mentions": list(map(user_of, message.mentions)),
        "message_reference": reference and {"message_id": reference.message_id},
        "referenced_message": isinstance(starter, discord.Message) and as_api_object(starter),
        "message_snapshots": [{"message": content_of(each)} for each in message.message_snapshots],
        "interaction_metadata": command and {"user": user_of(command.user)},
        "poll": poll and [{"text": text} for text in (poll.question, *map(str, poll.answers))],
    }


def content_of(message: discord.Message | discord.MessageSnapshot) -> Json:
    return {
        "content": message.content,
        "attachments": [{"filename": each.filename} for each in message.attachments],
        "sticker_items": [{"name": each.name} for each in message.stickers],
        "embeds": [each.to_dict() for each in message.embeds],
        "components": [each.to_dict() for each in getattr(message, "components", ())],
    }


def user_of(user: discord.abc.User) -> Json:
    return {"id": user.id, "username": user.name, "global_name": user.display_name, "bot": user.bot}


if __name__ == "__main__":
    with closing(Forwarder.from_environment()) as forwarder:
        Bot(forwarder).run(os.environ["DISCORD_TOKEN"], root_logger=True)
