"""Forward a Discord server's messages, edits and deletions to `unbraid serve`.

pip install "discord.py>=2.5" httpx
DISCORD_TOKEN=... python examples/discord_bot.py

The bot needs the Message Content intent, and sends nothing to Discord.
"""

import os
from contextlib import closing

import discord
from forwarder import Forwarder


class Bot(discord.Client):
    """Names channels and messages as DiscordChatExporter does, so it can go on from --load."""

    def __init__(self, unbraid: Forwarder) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=True)
        )
        self.unbraid = unbraid
        self.names: dict[int, str] = {}

    async def on_message(self, message: discord.Message) -> None:
        is_reply = message.type is discord.MessageType.reply and message.reference
        self.unbraid.post(
            self.name_of(message.channel.id),
            {
                "id": str(message.id),
                "speaker": message.author.display_name,
                "speaker_id": str(message.author.id),
                "bot": message.author.bot,
                "text": text_of(message),
                "time": message.created_at.isoformat(),
                "kind": "system" if message.is_system() else "message",
                "mentions": [user.display_name for user in message.mentions],
                "reply_to": message.reference.message_id if is_reply else None,
                "url": message.jump_url,
            },
        )

    # The raw events come for every message, and the others only for those in the bot's cache.
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        channel = self.name_of(event.channel_id)
        self.unbraid.edit(channel, str(event.message_id), text_of(event.message))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self.unbraid.delete(self.name_of(event.channel_id), str(event.message_id))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for id_ in event.message_ids:
            self.unbraid.delete(self.name_of(event.channel_id), str(id_))

    def name_of(self, channel_id: int) -> str:
        """Keep the first name seen, so that a deletion finds its message after a renaming."""
        name = getattr(self.get_channel(channel_id), "name", str(channel_id))
        return self.names.setdefault(channel_id, name)


def text_of(message: discord.Message) -> str:
    files = (f"[{file.filename}]" for file in message.attachments)
    return message.clean_content or " ".join(files)


if __name__ == "__main__":
    with closing(Forwarder.from_environment()) as forwarder:
        Bot(forwarder).run(os.environ["DISCORD_TOKEN"], root_logger=True)
