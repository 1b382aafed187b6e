"""Time `unbraid split` on an invented Discord or Telegram export, and report its peak memory.

    python benchmarks/large_export.py [--format FORMAT] [--megabytes N] [--model M]

The formats are `discord` and `telegram`, as 1000 MB of JSON, and `discord-html`, a page of 500 MB.
It is an error if the page takes 500 MB of memory or more.

Each format is run at a quarter of the size too, to show whether time is linear. The export is
written to a temporary folder, which needs twice that much free space.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from processes import cost

WORDS = (
    "my wifi drops after suspend which card is it try the new driver thanks how do I list open "
    "ports anyone know why the disk is full again yes no reboot first café ? 👍"
).split()
START = 1_700_000_000
SPEAKERS = 20_000
DISCORD_EPOCH = 1_420_070_400
PAGE_MEMORY_MB = 500


def discord(number, seconds, speaker, text, target):
    """Return a record as DiscordChatExporter writes it."""
    first = 1_200_000_000_000_000_000
    record = {
        "id": str(first + number),
        "type": "Default" if target is None else "Reply",
        "timestamp": datetime.fromtimestamp(seconds, UTC).isoformat("T", "milliseconds"),
        "timestampEdited": None,
        "callEndedTimestamp": None,
        "isPinned": False,
        "content": text,
        "author": {
            "id": str(400_000_000_000_000_000 + speaker),
            "name": f"user_{speaker}",
            "discriminator": "0000",
            "nickname": f"User {speaker}",
            "color": None,
            "isBot": False,
            "roles": [],
            "avatarUrl": f"https://cdn.example.org/avatars/{speaker}.png",
        },
        **{key: [] for key in ("attachments", "embeds", "stickers", "reactions", "mentions")},
    }
    if target is not None:
        record["reference"] = {"messageId": str(first + target), "channelId": "2", "guildId": "1"}
    return record


def telegram(number, seconds, speaker, text, target):
    """Return a record as Telegram Desktop writes it."""
    record = {
        "id": number + 1,
        "type": "message",
        "date": datetime.fromtimestamp(seconds, UTC).isoformat()[:19],
        "date_unixtime": str(seconds),
        "from": f"User {speaker}",
        "from_id": f"user{speaker}",
        "text": text,
        "text_entities": [{"type": "plain", "text": text}],
    }
    if target is not None:
        record["reply_to_message_id"] = target + 1
    return record


def discord_html(number, seconds, speaker, text, target):
    """Return a message in a group of its own, minified as DiscordChatExporter does."""
    id_, reply = snowflake(number), ""
    if target is not None:
        reply = (
            "<div class=chatlog__reply><div class=chatlog__reply-author>Someone</div>"
            "<div class=chatlog__reply-content><span class=chatlog__reply-link "
            f"onclick=\"scrollToMessage(event,'{snowflake(target)}')\">earlier</span></div></div>"
        )
    return (
        f"<div class=chatlog__message-group><div id=chatlog__message-container-{id_} "
        f"class=chatlog__message-container data-message-id={id_}><div class=chatlog__message>"
        "<div class=chatlog__message-aside><img class=chatlog__avatar "
        f"src=https://cdn.example.org/avatars/{speaker}.png alt=Avatar loading=lazy></div>"
        f"<div class=chatlog__message-primary>{reply}<div class=chatlog__header>"
        f"<span class=chatlog__author title=user_{speaker} data-user-id={speaker}>User {speaker}"
        f"</span> <span class=chatlog__timestamp><a href=#chatlog__message-container-{id_}>"
        "11/14/2023 10:13 PM</a></span></div>"
        '<div class="chatlog__content chatlog__markdown"><span class=chatlog__markdown-preserve>'
        f"{text}</span></div></div></div></div></div>"
    )


def snowflake(number):
    """Return an id that holds a time, as Discord's do. The messages are half a minute apart."""
    return (START + 30 * number - DISCORD_EPOCH) * 1000 << 22


class Layout(NamedTuple):
    """How a format writes a message, and what comes before, between and after the messages."""

    write: Callable
    start: str
    between: str
    end: str
    file_name: str
    megabytes: int


def json_layout(make, header):
    """Return the layout of a JSON export whose records `make` gives."""

    def write(*message):
        return json.dumps(make(*message), ensure_ascii=False)

    start = json.dumps(header)[:-1] + ',\n"messages": [\n'
    return Layout(write, start, ",\n", "\n]}\n", "export.json", 1000)


PAGE_START = '<!doctype html><html lang=en><meta charset=utf-8><body><div class="chatlog">\n'
FORMATS = {
    "discord": json_layout(discord, {"guild": {"id": "1"}, "channel": {"id": "2", "name": "help"}}),
    "telegram": json_layout(telegram, {"name": "Help", "type": "public_supergroup", "id": 1}),
    "discord-html": Layout(discord_html, PAGE_START, "\n", "\n</div>\n", "export.html", 500),
}


def write_export(path, layout, size):
    """Write about `size` bytes of seeded chat, a fifth of it marked replies. Return the count."""
    rng, seconds, number = random.Random(0), START, 0
    with path.open("wb") as file:
        file.write(layout.start.encode())
        while file.tell() < size:
            seconds += rng.choice((1, 5, 20, 90))
            speaker = (number // 50 + rng.randrange(12)) % SPEAKERS
            text = " ".join(rng.choices(WORDS, k=rng.randint(2, 16)))
            is_reply = number and rng.random() < 0.2
            target = max(number - int(rng.paretovariate(0.7)), 0) if is_reply else None
            record = layout.write(number, seconds, speaker, text, target)
            file.write((layout.between * bool(number) + record).encode())
            number += 1
        file.write(layout.end.encode())
    return number


def measure(path, model):
    """Return the records written, the seconds and the peak MB of one run."""
    command = [sys.executable, "-m", "unbraid", "split", path, "--to", "jsonl", "--model", model]
    seconds, peak = cost(command, path.with_name("records.jsonl"))
    with path.with_name("records.jsonl").open("rb") as file:
        return sum(1 for _ in file), seconds, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--format", choices=FORMATS, help="the default is all")
    parser.add_argument("--megabytes", type=float)
    parser.add_argument("--model", default="default")
    options = parser.parse_args()
    print("| Export | MB | Messages | Seconds | Peak memory, MB |")
    print("| --- | --: | --: | --: | --: |")
    for format in [options.format] if options.format else FORMATS:
        layout = FORMATS[format]
        largest = options.megabytes or layout.megabytes
        for megabytes in (largest / 4, largest):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, layout.file_name)
                count = write_export(path, layout, megabytes * 1e6)
                records, seconds, peak = measure(path, options.model)
            if records != count:
                sys.exit(f"{count:,} messages went in, and {records:,} records came out.")
            figures = f"{count:,} | {seconds:.1f} | {peak:.0f}"
            print(f"| {format} | {megabytes:g} | {figures} |", flush=True)
            if format == "discord-html" and peak >= PAGE_MEMORY_MB:
                sys.exit(f"The page took {peak:.0f} MB of memory, over {PAGE_MEMORY_MB} MB.")


if __name__ == "__main__":
    main()
