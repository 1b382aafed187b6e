"""Moving about in the page without losing one's place."""

import re

from made_up import CHAT, loaded, records, result_of, row
from on_screen import LONG_CHAT, TOP_ROW, cursor, message, press, shown, texts
from playwright.sync_api import expect


def scrolled(page):
    page.locator("#log").evaluate("node => node.scrollTop = 8000")
    page.wait_for_url(re.compile(r"at=\d\d\d"))
    return page.evaluate(TOP_ROW)


def test_the_place_is_kept_through_a_topic_a_filter_and_the_browsers_buttons(show):
    page = show(result_of(*LONG_CHAT))
    place, status = scrolled(page), expect(page.locator("#status"))

    page.locator("#bars [data-topic='32'] text").click()
    status.to_contain_text("Topic 32")
    page.get_by_role("button", name="Whole log").click()
    assert page.evaluate(TOP_ROW) == place
    page.get_by_label("Search").fill("line 17.")
    page.locator("#topics .topic").first.click()
    press(page, "Escape")
    page.get_by_label("Search").fill("")
    assert page.evaluate(TOP_ROW) == place

    page.get_by_label("Speaker").select_option("n3")
    page.evaluate("history.back()")
    status.to_have_text("Whole log")
    expect(page.get_by_label("Speaker")).to_have_value("")
    assert page.evaluate(TOP_ROW) == place
    page.evaluate("history.forward()")
    expect(page.get_by_label("Speaker")).to_have_value("n3")
    status.to_have_text("86 matches")


def test_an_address_opens_the_same_view(show):
    page = show(loaded(records(CHAT) + records(LONG_CHAT, channel="dev & ops")))
    page.get_by_label("Channel").select_option("dev & ops")
    page.get_by_label("Search").fill("line 456")
    message(page, "line 456.").click()
    page.wait_for_url(re.compile("topic=450.*at=456"))
    address = page.url

    page.goto("about:blank")
    page.goto(address)

    cursor(page).to_have_text("line 456.")
    shown(page).to_have_count(10)
    expect(page.get_by_label("Search")).to_have_value("line 456")
    expect(page.get_by_label("Channel")).to_have_value("dev & ops")


def test_a_button_leads_to_the_parent_and_text_in_a_topic_can_be_selected(show, result):
    page = show(result)

    message(page, "an Intel one").get_by_role("button", name="Go to the parent").click()
    cursor(page).to_have_text(texts(2))
    message(page, "an Intel one").click()
    message(page, "my wifi").locator(".text").dblclick(position={"x": 5, "y": 8})

    shown(page).to_have_text(texts(0, 2, 5))
    assert page.evaluate("getSelection().toString().trim()") == "my"


def test_search_finds_words_in_any_order_and_phrases_in_quotes(show, result):
    page = show(result)

    page.get_by_label("Search").fill("suspend WIFI ana")
    shown(page).to_have_text(texts(0))
    expect(page.locator("#log .text mark")).to_have_text(["wifi", "suspend"])
    page.get_by_label("Search").fill('"suspend wifi"')
    shown(page).to_have_count(0)
    page.get_by_label("Search").fill('"wifi drops" ideas')
    shown(page).to_have_count(1)


def test_a_result_opens_at_its_match_even_deep_in_a_long_message(show):
    chain = [row("ana", f"line {at}.", at - 1 if at else None) for at in range(300)]
    chain[200]["text"] = "a line of a log\n" * 200 + "needle"
    page = show(result_of(*chain))

    page.get_by_label("Search").fill("needle")
    page.locator("#topics .match").click()

    expect(page.locator("#status")).to_contain_text("Topic 1")
    expect(page.locator("#log mark")).to_be_in_viewport()
