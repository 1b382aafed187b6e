"""Choosing channels by name, category and pattern, in every kind of source."""

import json

import pytest
from click.testing import CliRunner

import unbraid
from unbraid.cli import main
from unbraid.readers.choice import ChannelChoice

SERVER = {
    "help": "💬 Support",
    "wifi drops": "💬 Support / help",
    "helpers": "Staff",
    "dev-api": "Dev",
    "dev-ui": "Dev",
    "Albury / Wodonga": "📚 Forums / regions",
    "[v2] why?": "📚 Forums / ideas",
}


@pytest.mark.parametrize(
    ("wanted", "excluded", "chosen"),
    [
        ("help", None, ["help", "wifi drops"]),
        ("#HELP", None, ["help", "wifi drops"]),
        ("support", "wifi*", ["help"]),
        ("Forums", None, ["Albury / Wodonga", "[v2] why?"]),
        ("forums/regions", None, ["Albury / Wodonga"]),
        ("Albury / Wodonga", None, ["Albury / Wodonga"]),
        ("dev-*", "*-ui", ["dev-api"]),
        ("[v2]*", None, ["[v2] why?"]),
        (None, ["📚 Forums", "dev", "help"], ["helpers"]),
    ],
)
def test_a_pattern_takes_a_name_a_category_or_wildcards(wanted, excluded, chosen):
    choice = ChannelChoice.of(wanted, excluded)

    assert choice.among(SERVER) == chosen
    assert [name for name, above in SERVER.items() if choice.takes(name, above)] == chosen


def test_a_pattern_that_fits_nothing_is_named():
    with pytest.raises(unbraid.UnbraidError, match="hlep: no such channel"):
        ChannelChoice.of("hlep").among(SERVER)
    with pytest.warns(unbraid.UnbraidWarning, match="staf: no such channel"):
        ChannelChoice.of(None, "staf").among(SERVER)
    with pytest.raises(unbraid.UnbraidError, match="Every channel is left out"):
        ChannelChoice.of(None, "*").among(SERVER)


@pytest.mark.parametrize("source", ["chat.jsonl", "saved.jsonl", "saved.csv"])
def test_exports_and_saved_results_are_chosen_from_alike(tmp_path, source):
    rows = [
        {"channel": name, "channel_category": above, "id": "1", "speaker": "ana", "text": "hi"}
        for name, above in SERVER.items()
    ]
    (tmp_path / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    if source != "chat.jsonl":
        unbraid.disentangle(tmp_path / "chat.jsonl").write(tmp_path / source)
    options = ["--channel", "support", "--channel", "dev*", "--exclude-channel", "*ui"]

    shown = CliRunner().invoke(main, ["split", str(tmp_path / source), *options, "--to", "jsonl"])

    records = [json.loads(line) for line in shown.stdout.splitlines()]
    assert {each["channel"]: each["channel_category"] for each in records} == {
        name: SERVER[name] for name in ("help", "wifi drops", "dev-api")
    }
