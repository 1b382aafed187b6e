"""Redraw report.png, the report of an invented chat: `python docs/images/report.py`.

The chat, its links and its probabilities are all made up here, so the picture does not change with
the model. It needs the `dev` extra, and Chromium on PATH.
"""

import io
import json
import random
import shutil
import sys
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from demo import FLAGS
from playwright.sync_api import sync_playwright

import unbraid

# A line is a topic: its channel, its request, and any answer. "!" marks an answer that solved it.
TOPICS = """
sync | Since 4.2 my notes sync twice, and every page shows up as a conflict copy. Can I undo that?
help | How do I export a notebook to PDF? | !File, Export, then PDF. Tick Subpages for all of it.
hosting | The Docker image restarts in a loop on my Raspberry Pi | !Pull the arm64 tag.
help | Is there a shortcut for a new checklist? | Ctrl+Shift+L
sync | Sync is stuck at 99% on Android, any ideas? | !Turn off battery saving for the app.
hosting | Which ports does the server need open? | !Only 8443.
help | Can I export my whole notebook as one PDF? | Yes, under File, Export.
help | Where did the word count go? | !It moved to the info panel.
hosting | Our SSO login sends people back to the sign-in page after we renewed the certificate.
sync | Android sync has been stuck at 99% all day | Is battery saving on? Turn it off.
help | Can two people edit a table at once? | Not yet, the last save wins.
hosting | How do I back up the database? | !Copy the data folder while it is stopped.
help | I need a PDF export of a notebook for my class. How? | !File, Export, PDF.
help | Does dark mode follow the system? | !Yes, with the theme set to Auto.
sync | Do attachments count toward the quota? | They do.
help | I can't find the PDF export for a notebook | It is in the File menu.
hosting | Can I run it behind nginx? | !Yes, pass the Upgrade header through.
sync | Why is sync stuck at 99% on my Android tablet? | !Allow background data for it.
help | How do I move a page to another notebook? | !Drag it in the sidebar.
help | Is there a way to export a notebook to PDF with its images? | File, Export keeps them.
hosting | Does the upgrade need downtime? | About a minute.
help | Can I link to a heading? | !Right-click it and copy the link.
sync | Can I keep one notebook offline only? | Yes, switch off its cloud icon.
hosting | The Docker image restarts in a loop since I moved to a Raspberry Pi 5.
help | Does the web clipper work in Firefox? It saves an empty page for me.
help | Are there templates for meeting minutes? | !Look in the gallery.
"""
ASKERS = "ana raj yuki tomas noor ben lucia omar freya kofi ines".split()
HELPERS = ["mia", "mia", "lee", "mia", "sofia", "lee", "dmitri"]
ME_TOO = ("Same here, since Tuesday.", "I see it on two machines.")
MONDAY = datetime(2031, 3, 17, 8)


def invented_records():
    rng, records = random.Random(4), []
    topics = [line.split(" | ") for line in TOPICS.strip().splitlines()]

    def say(channel, moment, speaker, text, opening=None, **roles):
        own = str(len(records))
        records.append(
            {
                "channel": channel,
                "id": own,
                "time": f"{moment:%Y-%m-%dT%H:%M:%S}Z",
                "speaker": speaker,
                "text": text,
                "url": f"https://chat.example/{own}",
                "parent": opening and str(len(records) - 1),
                "thread": opening or own,
                "confidence": 0.9,
                "source": "model",
                **{f"{r}_probability": roles.get(r, 0) for r in ("request", "answer", "solution")},
            }
        )
        return own

    for week, asked in ((-1, rng.sample(topics, 19)), (0, topics)):
        for number, (channel, request, *answers) in enumerate(asked):
            day = 7 * week + 6.2 * (number / len(asked)) ** 1.3
            moment, asker = MONDAY + timedelta(day), ASKERS[number % len(ASKERS)]
            opening = say(channel, moment, asker, request, request=rng.uniform(0.91, 0.94))
            for answer in answers if week == 0 or number % 5 else ():
                moment += timedelta(minutes=rng.lognormvariate(2.6 - 0.8 * week, 0.8))
                say(channel, moment, rng.choice(HELPERS), answer.lstrip("!"), opening, answer=0.9)
                if answer.startswith("!"):
                    say(channel, moment, asker, "That did it, thanks!", opening, solution=0.9)
            for text in ME_TOO if not answers and channel != "help" else ():
                say(
                    channel,
                    moment := moment + timedelta(hours=1),
                    rng.choice(ASKERS),
                    text,
                    opening,
                )
    say("help", MONDAY + timedelta(6.7), "mia", "Version 4.3 is out tomorrow.")
    return sorted(records, key=lambda record: record["time"])


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("There is no `chromium` on PATH. Install it.")
    saved = "\n".join(map(json.dumps, invented_records())).encode()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        unbraid.read_results(io.BytesIO(saved)).report(path, since="2031-03-17", until="2031-03-23")
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())
        page = browser.new_page(viewport={"width": 1280, "height": 1180}, device_scale_factor=1.25)
        page.goto(path.as_uri())
        page.screenshot(path=Path(__file__).with_suffix(".png"))


if __name__ == "__main__":
    main()
