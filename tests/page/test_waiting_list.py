"""The server's waiting list and API docs, as a person uses them."""

import json
from pathlib import Path

import pytest
from live_scorers import said
from playwright.sync_api import expect
from serving import HELP, ok, running

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    """A client of a server that needs a token, and links each message to the one before it."""
    path = tmp_path_factory.mktemp("served") / "chat.db"
    with running(path, "--model", "time-gap:5", "--token", "sesame") as (_, client):
        client.headers["Authorization"] = "Bearer sesame"
        yield client


@pytest.fixture
def page(browser, bot):
    """Fail the test if the page errs, opens a dialog or asks for any other address."""
    faults, home = [], str(bot.base_url).rstrip("/")
    page = browser.new_page(base_url=home, http_credentials={"username": "", "password": "sesame"})
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.route(
        lambda url: not url.startswith(home),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    yield page
    page.context.close()
    assert faults == []


def test_the_list_keeps_up_and_takes_marks(page, bot):
    def post(channel, id_, speaker, text, hour, **more):
        message = said(id_, speaker, text, time=f"2021-03-01T{hour}:00:00Z", **more)
        ok(bot.post(f"{channel}/messages", json=[message]))

    askers = page.locator(".asker")
    page.goto("/")
    expect(page.get_by_text("No message has come yet")).to_be_visible()
    post(HELP, "1", "ana", "why does my wifi drop?", 10, url="https://chat.example/1")
    post(HELP, "2", "raj", "how do I list open ports?", 11)
    post("/v1/channels/a%2Fb", "3", MARKUP, f"what is {MARKUP}?", 12, url="javascript:alert(3)")
    expect(askers).to_have_text([MARKUP, "raj", "ana"])
    expect(page.locator(".permalink:visible")).to_have_attribute("href", "https://chat.example/1")

    first = page.locator(".request").first
    first.locator("summary").click()
    expect(first.locator(".topic .text")).to_have_text([f"what is {MARKUP}?"])
    post(HELP, "4", "lee", "raj: run ss -tlnp as root", 11)
    expect(askers).to_have_text([MARKUP, "ana"])
    expect(first.locator(".topic .text")).to_be_visible()
    assert page.locator("main img, main script").count() == 0

    first.get_by_role("button", name="Not a request").click()
    expect(askers).to_have_text(["ana"])
    page.get_by_role("button", name="Undo").click()
    expect(askers).to_have_count(2)
    page.get_by_role("button", name="Handled").last.press("Enter")
    expect(askers).to_have_text([MARKUP])

    page.get_by_label("Show").select_option("handled")
    page.reload()
    expect(askers).to_have_text(["ana"])
    with page.expect_download() as download:
        page.get_by_text("Download corrections").click()
    assert json.loads(Path(download.value.path()).read_text())["gold_solves"] == "1"

    page.get_by_role("link", name="Report").click()
    expect(page.locator("#waiting")).to_contain_text(f"what is {MARKUP}?")
    expect(page.locator("#waiting")).not_to_contain_text("wifi")


def test_the_api_docs_load_from_the_server_alone(page):
    page.goto("/docs")

    expect(page.get_by_text("Add Messages")).to_be_visible()
