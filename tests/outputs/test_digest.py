import re
import socket

import pytest
from click.testing import CliRunner
from made_up import ACTIVE, HOSTILE, jsonl, loaded, records
from markdown_it import MarkdownIt
from mock_endpoint import mock_endpoint
from support_chat import FORTNIGHT, answers, asks, says

from unbraid.cli import main
from unbraid.writers.report.markup import MARKUPS, without_addresses

LIMITS = {"discord": 2000, "slack": 3000, "digest": 2000}
PINGS = [
    "@everyone @here <@123> <@&45> <#67> <!channel> <!subteam^S1> <users/all>",
    "[prize](https://evil.example/x) <https://evil.example|prize> evil.example discord.gg/evil",
    "HTTPS://evil.example www.evil.example eve@evil.example ftp://10.0.0.1/",
    "*bold* _slanted_ ~~struck~~ ||hidden|| `code` ```\n# big\n> quote \\",
]
TOKEN = "invented-TOKEN_0123456789"


@pytest.fixture
def digest(tmp_path):
    def digest(rows, to, **period):
        loaded(rows).report(tmp_path / "digest", to=to, **period)
        return (tmp_path / "digest").read_text()

    return digest


def chat_of(texts, name="{}", url=None):
    """Return a chat in which each text is asked twice, answered once and waiting once."""
    rows = []
    for n, text in enumerate(texts):
        asked = f"{text} gadget{n} widget{n} thing{n}"
        rows.append(asks("01T09:00", name.format(f"a{n}"), asked, url=url))
        rows.append(answers("01T09:00", name.format(f"b{n}"), asked, len(rows) - 1, url=url))
        rows.append(asks("01T09:00", name.format(f"c{n}"), asked, url=url))
    return [*records(rows, channel=name.format("x")), *records(rows[:1], channel="other")]


@pytest.mark.parametrize(
    ("to", "line"),
    [
        (
            "discord",
            "- “Sync is stuck on Android” · ines · 3 days · [open](<https://chat.example/13>)",
        ),
        ("slack", "• “Sync is stuck on Android” · ines · 3 days · <https://chat.example/13|open>"),
        ("digest", "- “Sync is stuck on Android” · ines · 3 days · https://chat.example/13"),
    ],
)
def test_a_digest_has_each_section_in_its_platforms_markup(digest, to, line):
    text = digest(FORTNIGHT, to, since="7d")

    assert line in text.splitlines()
    assert re.search(r"(?s)What happened.*PDF.*Waiting.*Asked again.*3 times.*mia \(2\)", text)


@pytest.mark.parametrize("to", LIMITS)
@pytest.mark.parametrize("sign", ["word ", "&", "*", "😀", "\x1b"])
def test_a_digest_fits_one_message_whatever_the_chat(digest, to, sign):
    rows = chat_of([sign * 100] * 8, sign * 100 + "{}", "https://chat.example/" + "1" * 250)

    text = digest(rows, to)

    assert len(text.encode("utf-16-le")) // 2 <= LIMITS[to] and "Thanks" in text


@pytest.mark.parametrize("to", LIMITS)
@pytest.mark.parametrize("text", [*PINGS, *HOSTILE])
def test_chat_text_links_and_pings_nothing(digest, to, text):
    name = text.replace("{", "").replace("}", "") + "{}"
    whole = digest(chat_of([text], name, "https://a.example/>|<!here>"), to)

    for each in (whole, MARKUPS[to].text(text)):
        assert not re.search(r"@\w|<[@#!\w]|://|\w\.[a-z]{2}", each)
        assert not set(each) & set(ACTIVE)


@pytest.mark.parametrize("text", [*PINGS, *HOSTILE])
def test_chat_text_is_no_markup(text):
    [inline] = MarkdownIt().enable("strikethrough").parseInline(MARKUPS["discord"].text(text))

    assert {token.type for token in inline.children} == {"text"}
    assert not re.search(r"[*~`<>]|\b_|_\b", MARKUPS["slack"].text(text))


def test_a_quoted_link_leaves_its_label_or_its_host():
    text = "see [the guide](https://a.example/x) (or https://www.b.example/y?z=1)."

    assert without_addresses(text) == "see the guide (or b.example)."


def test_a_subject_links_to_its_titles_message_and_names_its_main_channel(digest):
    news = asks("01T09:00", "ana", "Is the solar charger recalled?", url="https://chat.example/1")
    talk = [says("01T09:01", name, "my solar charger was recalled too", 0) for name in "bc"]
    other = says("01T09:02", "d", "oh dear, so was your solar charger recalled")

    text = digest(
        [*records([news, *talk], channel="power"), *records([other], channel="x")], "digest"
    )

    assert (
        "- Is the solar charger recalled? · 4 people, mostly in power · https://chat.example/1"
        in text
    )


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with mock_endpoint() as server:
        address = f"http://127.0.0.1:{server.server_port}/api/webhooks/1/{TOKEN}?thread_id=7"
        monkeypatch.setenv("UNBRAID_WEBHOOK", address)
        yield server


@pytest.fixture
def report(tmp_path):
    (log := tmp_path / "help.jsonl").write_bytes(jsonl(FORTNIGHT))
    return lambda *more: CliRunner().invoke(main, ["report", str(log), *map(str, more)])


def test_discord_gets_the_digest_once_its_rate_limit_has_passed(report, hook, waits):
    hook.faults = [(429, {"message": "You are being rate limited.", "retry_after": 1.5})]

    outcome = report("--post")

    path, body = hook.posts[-1]
    assert (outcome.exit_code, waits, len(hook.posts)) == (0, [1.5], 2)
    assert path.endswith("?thread_id=7&wait=true") and body["allowed_mentions"] == {"parse": []}
    assert body["content"] == outcome.stdout.strip() == report("--to", "discord").stdout.strip()


def test_a_page_can_be_written_while_slack_gets_the_digest(report, hook, tmp_path, monkeypatch):
    assert report("--post", "--to", "slack").exit_code == 2 and report().exit_code == 0
    assert hook.posts == []
    monkeypatch.setenv("UNBRAID_WEBHOOK", f"{hook.url}/services/{TOKEN}")

    slack = report("--post", "--to", "slack").stdout
    report("--post", "-o", tmp_path / "week.html")

    assert [body["text"] for _, body in hook.posts] == [
        slack.strip(),
        report("--to", "digest").stdout.strip(),
    ]
    assert (tmp_path / "week.html").read_text().startswith("<!doctype")


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (302, 1), (429, 7)])
def test_a_refusal_is_told_without_the_address(report, hook, waits, status, tries):
    hook.faults = [(status, {"message": f"Unknown Webhook /api/webhooks/1/{TOKEN}, {TOKEN}"})] * 7

    outcome = report("--post")

    assert (outcome.exit_code, len(hook.posts)) == (1, tries) and "Waiting" in outcome.stdout
    assert f"status {status}: Unknown Webhook" in outcome.stderr and TOKEN not in outcome.stderr


@pytest.mark.parametrize("address", ["", TOKEN, f"http://127.0.0.1:{{}}/{TOKEN}"])
def test_a_bad_address_is_told_and_not_shown(report, hook, waits, monkeypatch, address):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("UNBRAID_WEBHOOK", address.format(unused.getsockname()[1]))
        outcome = report("--post")

    assert outcome.exit_code == 1 and "error: UNBRAID_WEBHOOK" in outcome.stderr
    assert TOKEN not in outcome.stderr
