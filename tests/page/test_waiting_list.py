"""The server's waiting list, its search and its API docs, as a person uses them."""

import json
from pathlib import Path

import pytest
from live_scorers import said
from playwright.sync_api import expect
from serving import ok, running

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
SIGNED_IN = {"username": "", "password": "sesame"}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    """A client of a server that needs a token, and links each message to the one before it."""
    path = tmp_path_factory.mktemp("served") / "chat.db"
    with running(path, "--model", "time-gap:5", "--token", "sesame") as (_, client):
        client.headers["Authorization"] = "Bearer sesame"
        yield client


@pytest.fixture
def visit(browser):
    """Open a server's page. Fail the test if it errs, opens a dialog or asks any other server."""
    faults, pages = [], []

    def opened(client, path="/", **options):
        home = str(client.base_url).rstrip("/")
        options = {"http_credentials": SIGNED_IN, "timezone_id": "Asia/Tokyo", **options}
        pages.append(page := browser.new_page(base_url=home, **options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.route(
            lambda url: not url.startswith(home),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page.goto(path)
        return page

    yield opened
    for page in pages:
        page.context.close()
    assert faults == []


def post(bot, channel, id_, speaker, text, hour, **more):
    # The tests share a server, on which one person's equal requests would be listed as one.
    fields = {"time": f"2021-03-01T{hour}:00:00Z", "speaker_id": f"{speaker} of {channel}"}
    message = said(id_, speaker, text, **fields | more)
    ok(bot.post(f"/v1/channels/{channel}/messages", json=[message]))


def statuses(bot, channel):
    listed = ok(bot.get("/v1/questions", params={"channel": channel}))["questions"]
    return {each["asker"]: each["status"] for each in listed}


def refresh(page):
    """Have the page ask the server now, and not in three seconds."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def card(page, asker):
    return page.locator(".request").filter(has=page.locator(".asker", has_text=asker))


def update(page):
    page.get_by_role("button", name="Update the list").click()


def test_the_list_keeps_up_and_takes_marks(visit, bot):
    page = visit(bot)
    askers = expect(page.locator(".asker"))
    expect(page.get_by_text("No message has come yet")).to_be_visible()
    post(bot, "help", "1", "ana", "why does my wifi drop?", 10, url="https://chat.example/1")
    askers.to_have_text(["ana"])
    post(bot, "help", "2", "raj", "how do I list open ports?", 11)
    post(bot, "a%2Fb", "3", MARKUP, f"what is {MARKUP}?", 12, url="javascript:alert(3)")
    refresh(page)
    update(page)
    askers.to_have_text([MARKUP, "raj", "ana"])
    expect(page.locator(".permalink:visible")).to_have_attribute("href", "https://chat.example/1")

    first = page.locator(".request").first
    first.locator("summary").click()
    expect(first.locator(".topic .text")).to_have_text([f"what is {MARKUP}?"])
    post(bot, "help", "4", "lee", "raj: run ss -tlnp as root", 11)
    refresh(page)
    expect(card(page, "raj")).to_contain_text("No longer on this list")
    update(page)
    askers.to_have_text([MARKUP, "ana"])
    expect(first.locator(".topic .text")).to_be_visible()

    first.get_by_role("button", name="Not a request").click()
    expect(page.locator("h1")).to_have_text("1 waiting")
    assert page.locator("body img, body script").count() == 0
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text("2 waiting")
    page.get_by_role("button", name="Handled").last.press("Enter")
    expect(page.locator("h1")).to_have_text("1 waiting")

    page.get_by_label("Show").select_option("handled")
    page.reload()
    askers.to_have_text(["ana"])
    with page.expect_download() as download:
        page.get_by_text("Download corrections").click()
    assert json.loads(Path(download.value.path()).read_text())["gold_solves"] == "1"

    page.get_by_role("link", name="Report").click()
    expect(page.locator("#waiting")).to_contain_text(f"what is {MARKUP}?")
    expect(page.locator("#waiting")).not_to_contain_text("wifi")


def test_a_click_marks_the_card_that_it_was_aimed_at(visit, bot, screen):
    channel = f"aim{screen['width']}"
    post(bot, channel, "1", "ana", "why does my wifi drop?", 10)
    post(bot, channel, "2", "raj", "how do I list open ports?", 11)
    page = visit(bot, f"/?channel={channel}", viewport=screen)
    buttons = [card(page, name).get_by_role("button", name="Handled") for name in ("raj", "ana")]
    buttons[1].scroll_into_view_if_needed()
    boxes = [button.bounding_box() for button in buttons]

    post(bot, channel, "3", "mia", "where are the backups?", 12)
    longer = {"text": "how do I list open ports?\n\nand\nclose them?"}
    ok(bot.patch(f"/v1/channels/{channel}/messages/2", json=longer))
    refresh(page)
    expect(page.locator("#update")).to_have_text("Update the list: 1 new, 1 changed")
    page.mouse.dblclick(boxes[0]["x"] + 9, boxes[0]["y"] + 9)
    expect(page.get_by_role("status")).to_contain_text("Marked as handled: \u2068raj")
    expect(page.locator("h1")).to_have_text("2 waiting")

    assert buttons[1].bounding_box() == boxes[1]
    assert statuses(bot, channel) == {"ana": "open", "raj": "handled", "mia": "open"}
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]


def test_a_mark_that_fails_says_so_until_that_is_dismissed(visit, bot):
    post(bot, "faults", "1", "ana", "why does my wifi drop?", 10)
    post(bot, "faults", "2", "raj", "how do I list open ports?", 11)
    page = visit(bot, "/?channel=faults", viewport={"width": 360, "height": 400})
    card(page, "raj").get_by_role("button", name="Handled").click()
    expect(page.get_by_role("status")).to_contain_text("Marked as handled")
    hurry = (
        "AbortSignal.timeout = ((real) => () => real(50))(AbortSignal.timeout.bind(AbortSignal))"
    )

    for reason, answer in {
        "status 502": lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"),
        "cannot be reached": lambda route: route.abort(),
        "no answer in 10 seconds": lambda route: None,
    }.items():
        page.route("**/status", answer)
        if "seconds" in reason:
            page.evaluate(f"void ({hurry})")
        card(page, "ana").get_by_role("button", name="Handled").press("Enter")
        expect(page.locator("#fault")).to_contain_text(reason)
        expect(page.locator("#fault")).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("status")).to_be_hidden()
        if "502" in reason:
            post(bot, "faults", "3", "mia", "where are the backups?", 12)
            refresh(page)
            expect(page.locator("h1")).to_have_text("2 waiting")
            expect(page.locator("#fault")).to_be_visible()

    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#fault")).to_be_hidden()


def test_reopening_and_an_undo_that_spares_anothers_mark(visit, bot):
    post(bot, "undo", "1", "raj", "how do I list open ports?", 11)
    post(bot, "undo", "2", "lee", "raj: run ss -tlnp as root", 11)
    page = visit(bot, "/?channel=undo&status=answered")
    notice = expect(page.get_by_role("status"))

    page.get_by_role("button", name="Reopen").click()
    notice.to_contain_text("Reopened")
    assert statuses(bot, "undo") == {"raj": "open"}
    page.keyboard.press("u")
    notice.to_contain_text("Undone")
    assert statuses(bot, "undo") == {"raj": "answered"}

    page.get_by_role("button", name="Reopen").click()
    notice.to_contain_text("Reopened")
    ok(bot.put("/v1/channels/undo/questions/1/status", json={"status": "handled"}))
    page.keyboard.press("Control+z")
    expect(page.locator("#fault")).to_contain_text("Not saved")
    assert statuses(bot, "undo") == {"raj": "handled"}


def test_the_api_docs_load_from_the_server_alone(visit, bot):
    expect(visit(bot, "/docs").get_by_text("Add Messages")).to_be_visible()
