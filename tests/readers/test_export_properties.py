"""What holds for every JSON and HTML sample, however it is damaged or saved. Choices are seeded."""

import json
import os
import random
import re
import warnings
import zipfile
from pathlib import Path

import pytest

from unbraid import read
from unbraid.core.errors import InputError
from unbraid.core.messages import SPOKEN

CASES = Path(__file__).parent / "cases"
TRIALS = int(os.environ.get("UNBRAID_EXAMPLES", "150")) // 5
JSON_SAMPLES = """
discord-api/messages.json discord-json-replies/*[]].json googlechat-takeout/**/messages.json
matrix-threads/[!e]*.json mattermost-bulk/import.jsonl messenger-encrypted/D*.json
messenger-instagram/m*.json rocketchat-export/l*.json rocketchat-history/h*.json
signal-export/*/data.json slack-dump-replies/C*.json teams-channel/m*.json teams-chat/c*.json
telegram-entities/result.json twitch-notices/*Chat.json zulip-api/m*.json
zulip-archive/**/slow*.json
""".split()
PAGES = """
discord-html/*.html matrix-html/*.zip messenger-html/*/*.html telegram-html/*/messages2.html
""".split()
ODD_VALUES = [None, True, -1, 1.5, 10**30, "", "x", "\ud800", [], [None], {}, {"id": {}}]


def sample(pattern):
    """Return the name and the text of a sample's file."""
    (path,) = CASES.glob(pattern)
    if path.suffix != ".zip":
        return path.name, path.read_text("utf-8-sig")
    with zipfile.ZipFile(path) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".html"))
        return "messages.html", archive.read(name).decode()


def outcome(path):
    """Return the messages and whether there was a warning. An error counts as a warning."""
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            return list(read(path)), bool(warned)
        except InputError as error:
            assert path.name in str(error)
            assert "\n" not in str(error)
            return [], True


def values_in(text):
    """Return the JSON document, or the values of JSON Lines, and how to write them again."""
    try:
        return [json.loads(text)], lambda values: json.dumps(values[0], indent=1)
    except ValueError:
        lines = list(map(json.loads, text.splitlines()))
        return lines, lambda values: "".join(json.dumps(each) + "\n" for each in values)


def fields_in(value):
    """Yield each object's fields at any depth, as the object and the key."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(value, dict):
            yield value, key
        if isinstance(item, dict | list):
            yield from fields_in(item)


@pytest.mark.parametrize("pattern", JSON_SAMPLES + PAGES)
def test_a_sample_cut_at_any_byte_loses_nothing_silently(save, pattern):
    name, text = sample(pattern)
    data = text.encode()
    whole, _ = outcome(save(name, data))
    for end in random.Random(pattern).sample(range(len(data)), TRIALS):
        messages, warned = outcome(save(name, data[:end]))

        # Nothing shows that JSON Lines were cut exactly between two lines.
        is_whole_line = data[:end].rstrip().endswith(b"}") and b"\n" in data[end - 1 : end + 1]
        assert warned or len(messages) == len(whole) or is_whole_line, end
        assert {m[:2] for m in messages if m.kind in SPOKEN} <= {m[:2] for m in whole}, end


@pytest.mark.parametrize("pattern", JSON_SAMPLES)
def test_a_missing_or_mistyped_field_loses_no_message_silently(save, pattern):
    name, text = sample(pattern)
    whole, _ = outcome(save(name, text))
    rng = random.Random(pattern)
    for _ in range(2 * TRIALS):
        values, write = values_in(text)
        holder, key = rng.choice(list(fields_in(values)))
        held, odd = holder.pop(key), rng.choice([..., ..., *ODD_VALUES])
        if odd is not ...:
            holder[key] = odd

        messages, warned = outcome(save(name, write(values)))

        # Nothing shows that a list of replies was taken out or emptied.
        is_emptied = key.endswith("replies") and (odd is ... or not odd)
        assert warned or len(messages) == len(whole) or is_emptied, (key, held, odd)
        assert all(type(field) is str for m in messages for field in (*m[:3], *m.mentions))


@pytest.mark.parametrize("pattern", PAGES)
def test_a_page_without_one_of_its_attributes_loses_no_other_message(save, pattern):
    name, text = sample(pattern)
    whole, _ = outcome(save(name, text))
    attributes = list(re.finditer(r' (?!class)[\w-]+=(?:"[^"]*"|[^\s>]+)', text))
    for found in random.Random(pattern).sample(attributes, min(TRIALS, len(attributes))):
        messages, warned = outcome(save(name, text[: found.start()] + text[found.end() :]))

        assert warned or len(messages) == len(whole), found[0]


def with_blank_lines(text):
    """Add blank lines, but none inside the text of a message."""
    return "\n\n" + re.sub(r"(?<=[>},\[{])\n", "\n\n", text) + "\n\n"


@pytest.mark.parametrize("pattern", JSON_SAMPLES + PAGES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: with_blank_lines(text).encode(),
    ],
    ids=["CRLF", "CR", "BOM", "UTF-16", "blank lines"],
)
def test_a_sample_reads_the_same_however_it_is_saved(parse, pattern, saved):
    name, text = sample(pattern)

    assert parse(name, saved(text)) == parse(name, text)


@pytest.mark.parametrize("pattern", JSON_SAMPLES)
def test_minifying_json_changes_nothing(parse, pattern):
    name, text = sample(pattern)
    values, _ = values_in(text)

    assert parse(name, "\n".join(json.dumps(each) for each in values)) == parse(name, text)
