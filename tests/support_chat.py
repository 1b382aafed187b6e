"""Two invented weeks of a help channel, with the probabilities that a model with heads gives."""

from made_up import HOSTILE, records, row

ROLES = {"request_probability": 0.0, "answer_probability": 0.0, "solution_probability": 0.0}


def says(when, speaker, text, parent=None, **fields):
    """Describe a record of March 2031. `when` is its day and clock, such as "05T09:30"."""
    return row(speaker, text, parent, **{"time": f"2031-03-{when}:00Z", **ROLES, **fields})


def asks(when, speaker, text, sure=0.9, **fields):
    return says(when, speaker, text, request_probability=sure, **fields)


def answers(when, speaker, text, parent, **fields):
    return says(when, speaker, text, parent, answer_probability=0.9, **fields)


def settles(when, speaker, parent):
    return says(when, speaker, "that worked", parent, solution_probability=0.9)


FORTNIGHT = records(
    [
        says("01T09:00", "ben", "good morning"),  # 0
        asks("03T09:00", "ana", "Which ports does the server need?"),
        answers("03T11:00", "lee", "Only 8443", 1),
        asks("05T09:00", "raj", "Is there a dark theme?"),
        asks("09T09:00", "yuki", "How do I export a notebook to PDF?"),
        answers("09T09:10", "lee", "Try printing it", 4),  # 5
        asks("10T09:00", "noor", "The tablet app crashes on start", sure=0.6),
        asks("11T09:00", "omar", "PDF export of my notebook: how?", url="https://chat.example/7"),
        says("11T09:05", "ben", "good question, that PDF export", 7),
        says("11T09:06", "helpbot", "See the manual", 7, bot=True, answer_probability=0.6),
        answers("11T09:30", "mia", "File, then Export", 7, url="https://chat.example/10"),  # 10
        answers("11T09:31", "mia", "and pick PDF", 10),
        settles("11T09:40", "omar", 10),
        asks("12T09:00", "ines", "Sync is stuck on Android", url="https://chat.example/13"),
        says("12T09:30", "ben", "same here", 13),
        asks("13T09:00", "kofi", "Can notebooks be exported as PDF?"),  # 15
        asks("14T09:00", "ana", "Where are backups kept?"),
        answers("14T09:20", "mia", "In the data folder", 16),
        asks("15T09:00", "raj", "Does the clipper run in Firefox?"),
    ]
)


def hostile_chat():
    """Return a chat in which each of `HOSTILE` is asked twice, answered once and waiting once."""
    rows = []
    for text in HOSTILE:
        link = {"url": "javascript:window.hacked=1"}
        rows.append(asks("01T09:00", text, f"{text} | wifi drops", **link))
        rows.append(answers("01T09:00", text + "!", text, len(rows) - 1, **link))
        rows.append(
            asks("01T09:00", text + "?", f"{text} | wifi drops", url='https://a.example/"><b')
        )
    return [*records(rows, channel="</title>" + HOSTILE[0] + HOSTILE[2]), *FORTNIGHT]
