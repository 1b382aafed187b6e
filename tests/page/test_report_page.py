"""The report's page, as a reader uses it."""

import pytest
from made_up import HOSTILE, loaded, records
from playwright.sync_api import expect
from support_chat import FORTNIGHT, asks, hostile_chat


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


def test_a_long_list_is_folded_and_says_what_it_leaves_out(show_report):
    page = show_report(records([asks("01T09:00", f"user{n}", "why?") for n in range(305)]))

    expect(page.locator("#waiting li:visible")).to_have_count(8)
    page.get_by_text("Show 292 more").click()
    expect(page.get_by_text("Another 5 are not shown")).to_be_visible()


def test_chat_text_stays_text_and_inside_a_narrow_window(show_report):
    long = asks("15T09:00", "n" * 300, "w" * 3000, id="long")
    page = show_report([*hostile_chat(), *records([long], channel="c" * 300)], since="15d")
    page.set_viewport_size({"width": 340, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")

    assert page.locator("script, img, b").count() == 0
    assert page.locator("a:not([href^='https://']):not([href^='#'])").count() == 0
    assert HOSTILE[0] in page.locator("#waiting").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
