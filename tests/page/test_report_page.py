"""The report's page, as a reader uses it."""

import pytest
from invented_chat import help_chat
from made_up import HOSTILE, loaded, records
from playwright.sync_api import expect
from support_chat import FORTNIGHT, answers, asks, hostile_chat, says

import unbraid


@pytest.fixture
def show_report(show, tmp_path):
    def opened(chat, **period):
        loaded(chat).report(path := tmp_path / "report.html", **period)
        return show(path.read_text("utf-8"))

    return opened


def test_a_waiting_request_has_its_permalink_and_opens_to_its_topic(show_report):
    first = show_report(FORTNIGHT, since="7d").locator("#waiting li").first

    expect(first).to_contain_text("3 days")
    expect(first.get_by_role("link")).to_have_attribute("href", "https://chat.example/13")
    expect(first.get_by_text("same here")).to_be_hidden()
    first.get_by_text("Its topic, 2 messages").click()
    expect(first.get_by_text("same here")).to_be_visible()
    expect(first.locator(".asked")).to_contain_text("Sync is stuck on Android")


def test_the_plots_show_the_period_beside_the_one_before(show_report):
    page = show_report(FORTNIGHT, since="7d")
    bars = page.locator("figure").first.locator("i")

    expect(page.get_by_role("navigation")).to_contain_text("down from 2 h")
    expect(bars).to_have_count(14)
    one, two = (bars.nth(at).bounding_box()["height"] for at in (12, 13))
    assert two == pytest.approx(2 * one, abs=1)
    assert page.locator("figure").first.locator("i.before").count() == 7


def test_a_long_list_is_folded_and_printed_whole(show_report):
    chat = [asks("01T09:00", f"user{n}", "why?") for n in range(305)]
    page = show_report(records([*chat, says("09T09:00", "ana", "hello")]))
    listed = page.locator("#waiting li")

    assert listed.filter(visible=True).count() == 8
    page.emulate_media(media="print")
    assert listed.filter(visible=True).count() == 305
    page.emulate_media(media="screen")
    page.get_by_text("Show 297 more").click()
    expect(listed.last).to_be_visible()


def test_the_figures_add_up_and_older_requests_can_be_reached(show_report, screen):
    chat = [
        asks("01T09:00", "noor", "is there a dark theme?", url="https://chat.example/old"),
        asks("10T09:00", "ana", "which ports?"),
        answers("10T09:30", "lee", "only 8443", 1),
        asks("15T09:00", "raj", "does it run in Firefox?"),
    ]
    page = show_report(records(chat), since="7d")
    page.set_viewport_size(screen)
    summary = page.get_by_role("navigation")

    expect(summary).to_contain_text("Waiting 0 and 1 too recent to judge and 1 from before")
    expect(summary).to_contain_text("Answer rate 100% 1 of 1")
    expect(page.locator("#outcomes")).to_have_text("2 requests: 1 answered 1 too recent to judge")
    expect(page.locator("#recent li")).to_contain_text(["Firefox"])
    expect(page.locator("#older a")).to_have_attribute("href", "https://chat.example/old")
    expect(page.locator("body")).not_to_contain_text("Nobody is waiting")


# Returns the words of the page that run over two lines.
BROKEN_WORDS = """() => {
    const [texts, broken] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), []];
    for (let node; (node = texts.nextNode()); ) {
        for (const { 0: word, index } of node.data.matchAll(/\\p{L}{2,}/gu)) {
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            if (range.getClientRects().length > 1) broken.push(word);
        }
    }
    return broken;
}"""


def test_a_server_has_one_order_and_only_the_channels_that_matter(show, screen, tmp_path):
    chat = help_chat(150, channel="Development / Internationalization")
    for number in range(40):
        chat += help_chat(4, seed=number, channel=f"Forum / post {number}")
    figures = unbraid.disentangle(chat).report(path := tmp_path / "report.html")["health"]
    page = show(path.read_text("utf-8"), screen)

    sure = page.locator("#waiting > ol .badge strong, #waiting > .rest .badge strong")
    percentages = [int(text.partition("%")[0]) for text in sure.all_text_contents()]
    assert percentages == sorted(percentages, reverse=True) != []
    names = page.locator("th[scope=row]").all_text_contents()
    counts = list(map(int, page.locator("th[scope=row] + td").all_text_contents()))
    assert names[0].startswith("Development") and names[-1].endswith("other channels")
    assert len(names) <= 11 and min(counts) > 1 and sum(counts) == figures["requests"]
    assert page.evaluate(BROKEN_WORDS) == []


def test_chat_text_stays_text_and_inside_a_narrow_window(show_report):
    long = asks("15T09:00", "n" * 300, "w" * 3000, id="long")
    page = show_report([*hostile_chat(), *records([long], channel="c" * 300)], since="15d")
    page.set_viewport_size({"width": 340, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")

    assert page.locator("script, img, b").count() == 0
    assert page.locator("a:not([href^='https://']):not([href^='#'])").count() == 0
    assert HOSTILE[0] in page.locator("#waiting").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
