"""Seeded, made-up chat of any length, and a wait that needs no fixed sleep."""

import json
import random
import time
from datetime import datetime, timedelta

from unbraid import Message

NAMES = ["ana", "raj", "lee", "mia", "omar", "tess", "kofi"]
TEXT = (
    "my wifi drops after suspend which card is it try the new driver thanks how do I list open "
    "ports anyone know why disk full again yes no reboot first café ?"
)
WORDS = TEXT.split()


def chat(count, *, seed=0, channel="", marks=False):
    """Return messages in time order, with system lines, pauses and, if asked, marked replies."""
    rng = random.Random(seed)
    moment, messages, roots = datetime(2031, 3, 1, 9), [], []
    for index in range(count):
        moment += timedelta(seconds=rng.choice([0, 5, 20, 60, 60, 90, 4000]))
        speaker, text = rng.choice(NAMES), " ".join(rng.choices(WORDS, k=rng.randint(1, 9)))
        if rng.random() < 0.4:
            text = f"{rng.choice(NAMES)}: {text}"
        message = Message(speaker, text, f"m{index}", moment.isoformat(), channel)
        draw = rng.random()
        if draw < 0.12:
            message = message._replace(speaker="", text=f"{speaker} has joined #x", kind="system")
        elif marks and index and draw < 0.2:
            message = message._replace(reply_to=f"m{rng.randrange(index)}")
        elif marks and draw < 0.24:
            roots.append(message.id)
            message = message._replace(export_thread=message.id)
        elif roots and draw < 0.36:
            message = message._replace(export_thread=rng.choice(roots))
        messages.append(message)
    return messages


def irc_lines(count, *, seed=0):
    """Return such a chat as the lines of an IRC log, in bytes and with their line ends."""
    return [
        (f"[{m.time[11:16]}] <{m.speaker}> {m.text}\n" if m.speaker else f"=== {m.text}\n").encode()
        for m in chat(count, seed=seed)
    ]


def as_json(path, messages):
    rows = (each._asdict() for each in messages)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def as_whatsapp(path, messages, hours=0):
    times = (datetime.fromisoformat(each.time) + timedelta(hours=hours) for each in messages)
    pairs = zip(times, messages, strict=True)
    path.write_text("".join(f"{t:%Y-%m-%d, %H:%M} - {m.speaker}: {m.text}\n" for t, m in pairs))
    return path


def as_irc(path, messages):
    path.write_text("".join(f"[{m.time[11:16]}] <{m.speaker}> {m.text}\n" for m in messages))
    return path


def without_times(path, messages):
    path.write_text("".join(f"<{m.speaker}> {m.text}\n" for m in messages))
    return path


def until(condition, *, seconds=120):
    """Wait for a condition, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


_PROBLEMS = [
    ("how do I list open ports?", "try ss -tlnp"),
    ("my wifi drops after suspend, any ideas?", "turn off power saving for the card"),
    ("does anyone know why the build fails with error 137?", "it ran out of memory, add swap"),
    ("is there a way to export a notebook as PDF?", "yes, use File and then Export"),
    ("I can't log in since the update, please help", "clear the cookies and sign in again"),
    ("where are the backups kept?", "they are in the data folder"),
]
_SMALL_TALK = ["good morning all", "nice weather today", "lol", "the new release looks great"]


def help_chat(count, *, seed=0, channel="help"):
    """Return interleaved requests that read like real ones, with and without answers."""
    rng = random.Random(seed)
    moment, messages, running = datetime(2031, 3, 1, 9), [], []
    while len(messages) < count:
        if not running or (len(running) < 3 and rng.random() < 0.3):
            running.append(_exchange(rng))
        lines = rng.choice(running)
        moment += timedelta(seconds=rng.choice([10, 20, 60, 90, 600]))
        stamp = f"{moment.isoformat()}Z"
        messages.append(Message(*lines.pop(0), f"m{len(messages)}", stamp, channel))
        running = [each for each in running if each]
    return messages


def _exchange(rng):
    asker, helper = rng.sample(NAMES, 2)
    problem, answer = rng.choice(_PROBLEMS)
    lines = [
        (0.3, asker, rng.choice(_SMALL_TALK)),
        (1.0, asker, problem),
        (0.3, asker, "has anybody seen this before?"),
        (0.3, helper, f"{asker}: which version do you have?"),
        (0.6, helper, f"{asker}: {answer}"),
        (0.4, asker, f"{helper}: that worked, thanks!"),
        (0.2, asker, f"{helper}: also, {rng.choice(_PROBLEMS)[0]}"),
    ]
    return [line for chance, *line in lines if rng.random() < chance]
