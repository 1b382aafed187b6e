"""Results with chosen links, so that no test of an output depends on a model."""

import io
import json

import unbraid
from unbraid.result import links_of
from unbraid.writers import write


def row(speaker, text, parent=None, **fields):
    """Describe a record. `parent` is the position of an earlier row of its channel."""
    return {"speaker": speaker, "text": text, "parent": parent, **fields}


def records(rows, *, channel="help"):
    """Return the rows as saved records, a minute apart unless they say otherwise."""
    made = []
    for index, each in enumerate(rows):
        parent = None if each["parent"] is None else made[each["parent"]]
        own = each.get("id", str(index))
        made.append(
            {
                "channel": channel,
                "id": own,
                "time": f"2031-03-01T{9 + index // 60 % 15:02}:{index % 60:02}:00Z",
                "confidence": 0.9,
                "source": "model",
                "topic": parent["topic"] if parent else own,
                **each,
                "parent": parent and parent["id"],
                "thread": parent["thread"] if parent else own,
            }
        )
    return made


def jsonl(objects):
    return "".join(json.dumps(each) + "\n" for each in objects).encode()


def loaded(objects):
    return unbraid.read_results(io.BytesIO(jsonl(objects)))


def result_of(*rows):
    return loaded(records(rows))


def written(result, to):
    file = io.BytesIO()
    write(links_of(result), file, to=to)
    return file.getvalue().decode()


CHAT = [
    row("ana", "my wifi drops after suspend, any ideas?", url="https://chat.example/0"),
    row("raj", "how do I list open ports?"),
    row("lee", "ana: which card?", 0, mentions=["ana"]),
    row("", "tomas has joined", kind="system", confidence=1.0),
    row("mia", "raj: try ss -tlnp", 1, mentions=["raj"], confidence=1.0, source="export"),
    row("ana", "an Intel one", 2, confidence=0.4),
    row("raj", "that worked, thanks", 4),
    row("yuki", "can a tablet be mapped to one monitor?"),
    row("ben", "good night all", time="2031-03-01T10:00:00Z"),
]

HOSTILE = [
    "</script><script>window.hacked = 1</script>",
    '<img src=x onerror="window.hacked = 1"><!--',
    "\x1b]0;title\x07\x1b[2J\x9b31m\rover\x00\u202e\u2028",
    '=HYPERLINK("https://evil.example")',
    "[click](javascript:alert(1)) **bold** `code`\n\n# heading\n- item\n    indented",
    "half a pair \ud83d, $data $script ${title}",
]
ACTIVE = "\x00\x07\x1b\x9b\u202e\u2028"


def hostile_result():
    """Return a result with each of `HOSTILE` as a speaker and a text, in a hostile channel."""
    rows = [
        row(text, text, 0 if at else None, url="javascript:window.hacked=1")
        for at, text in enumerate(["why?", *HOSTILE])
    ]
    return loaded(records(rows, channel="</title>" + HOSTILE[0] + HOSTILE[2]))
