"""A mention that an export adds to a reply must not tell the model what a hidden mark said."""

import pytest

from unbraid import Message, disentangle, read

SAID = [("ana", "wifi drops"), ("raj", "which port?"), ("lee", "which card?"), ("mia", "try 80")]
TARGETS = {2: 0, 3: 1}


def discord(*, pings, said=SAID):
    def user(name):
        return {"id": str(len(name) * ord(name[0])), "name": f"{name}_7", "nickname": name}

    records = []
    for at, (name, text) in enumerate(said):
        record = {"id": str(at + 1), "type": "Default", "author": user(name), "content": text}
        record["timestamp"] = f"2024-03-01T09:0{at}:00Z"
        if (target := TARGETS.get(at)) is not None:
            record |= {"type": "Reply", "reference": {"messageId": str(target + 1)}}
            record["mentions"] = [user(said[target][0])] * pings
        records.append(record)
    return {"guild": {"id": "1"}, "messages": records}


def matrix(*, pings, said=SAID):
    events = []
    for at, (name, text) in enumerate(said):
        content = {"body": text}
        if (target := TARGETS.get(at)) is not None:
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": f"${target}"}}
            content["m.mentions"] = {"user_ids": [f"@{said[target][0]}:x.org"] * pings}
        fields = {"event_id": f"${at}", "origin_server_ts": 1_700_000_000_000 + at}
        events.append(fields | {"sender": f"@{name}:x.org", "type": "m.room.message"})
        events[-1]["content"] = content
    return {"messages": events}


def table(*, pings, said=SAID):
    rows = [{"id": at, "speaker": name, "text": text} for at, (name, text) in enumerate(said)]
    for at, target in TARGETS.items():
        rows[at] |= {"reply_to": target, "mentions": [said[target][0]] * pings}
    return rows


def hidden(chat):
    records = disentangle(chat, model="last-mention", ignore_replies=True)
    return [(record.parent, record.mentions) for record in records]


@pytest.mark.parametrize("export", [discord, matrix, table])
def test_added_mentions_change_nothing_when_marks_are_hidden(save, export):
    with_pings, without = (read(save("a.json", export(pings=pings))) for pings in (1, 0))

    assert hidden(with_pings) == hidden(without)


@pytest.mark.parametrize(
    ("export", "text"),
    [(discord, "@ana which?"), (discord, "@ana_7 which?"), (discord, "<@291>"), (matrix, "Ana: ?")],
)
def test_a_reply_keeps_a_mention_that_its_text_makes(parse, export, text):
    said = [*SAID[:2], ("lee", text), SAID[3]]

    messages = parse("a.json", export(pings=1, said=said))

    assert [message.mentions for message in messages] == [(), (), ("ana",), ()]


def test_a_name_inside_a_longer_word_is_no_mention():
    chat = [Message("ana", "hi"), Message("raj", "banana", reply_to="0", mentions=("ana",))]

    assert hidden(chat)[1][1] == ()
