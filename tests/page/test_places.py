"""Moving about in the page without losing one's place."""

import re

from made_up import CHAT, loaded, records, result_of, row
from on_screen import LONG_CHAT, SCREENS, TOP_ROW, click, cursor, message, press, shown, texts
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


def test_a_button_leads_to_the_parent_and_a_double_click_selects_a_word(show, result):
    page = show(result)

    message(page, "an Intel one").get_by_role("button", name="Go to the parent").click()
    cursor(page).to_have_text(texts(2))
    for count in (8, 3):
        message(page, "my wifi").locator(".text").dblclick(position={"x": 5, "y": 8})
        # A key press ends the wait for a second click.
        press(page, "Shift")
        assert page.evaluate("getSelection().toString().trim()") == "my"
        shown(page).to_have_count(count)
        page.evaluate("getSelection().removeAllRanges()")
        message(page, "an Intel one").locator(".text").click()
        shown(page).to_have_text(texts(0, 2, 5))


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


def test_search_ignores_accents_and_the_shape_of_quotes(show):
    said = ["I don\u2019t know", "KRAKÓW or Łódź", "un café", "un cafe\u0301 noir", "plain"]
    page = show(result_of(*(row("ana", text) for text in said)))

    for query, marked in {
        "don't": ["don\u2019t"],
        "krakow lodz": ["KRAKÓW", "Łódź"],
        "cafe\u0301": ["café", "cafe\u0301"],
        '"': [],
        "\u0301": [],
    }.items():
        page.get_by_label("Search").fill(query)
        assert page.locator("#log mark").all_text_contents() == marked
        shown(page).to_have_count(len(marked) if " " not in query else 1)


def test_search_finds_other_channels_and_each_channel_keeps_its_place(show, screen):
    page = show(loaded(records(CHAT) + records(LONG_CHAT, channel="Dev")), screen, "#channel=dev")
    place = scrolled(page)

    page.get_by_label("Channel").select_option("help")
    page.get_by_label("Channel").select_option("Dev")
    assert page.evaluate(TOP_ROW) == place
    page.get_by_label("Search").fill("tablet")
    page.locator("#elsewhere").get_by_role("button", name="help (1) can a tablet").click()
    shown(page).to_have_text(texts(7))
    page.get_by_label("Search").fill("")
    page.get_by_label("Channel").select_option("Dev")
    assert page.evaluate(TOP_ROW) == place


def test_going_back_from_a_topic_returns_to_its_place_in_the_list(show, screen):
    page = show(result_of(*(row("ana", f"subject {at}.") for at in range(200))), screen)
    if screen == SCREENS["phone"]:
        page.get_by_role("button", name="Topics").click()
    page.locator("#topics").evaluate("node => node.scrollTop = 7000")
    topic = page.locator("#topics-100")
    topic.scroll_into_view_if_needed()
    before = topic.bounding_box()

    topic.click()
    page.locator("#back").click()

    expect(topic).to_be_visible()
    assert topic.bounding_box() == before


def test_showing_in_the_log_and_far_jumps_keep_the_place(show):
    chain = [row("ana", f"line {at}.", at - 1 if at else None) for at in range(600)]
    chain[-1]["parent"] = 3
    page = show(result_of(*chain))

    press(page, "ArrowDown", "Enter")
    place = scrolled(page)
    click(page, "Show in the log")
    assert page.evaluate(TOP_ROW) == place
    press(page, "End")
    end = page.evaluate(TOP_ROW)
    press(page, "p")
    cursor(page).to_have_text("line 3.")
    press(page, "Escape")
    assert page.evaluate(TOP_ROW) == end
    page.locator("#overview").click()
    assert page.evaluate(TOP_ROW) != end
    press(page, "Escape")
    assert page.evaluate(TOP_ROW) == end


def test_the_timeline_moves_on_under_a_search(show):
    chat = [row("ana", f"{'hay' if at % 50 else 'needle'} {at}.") for at in range(2000)]
    page = show(result_of(*chat), at="#search=needle")

    page.locator("#overview").focus()
    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")

    assert page.evaluate(TOP_ROW)[0] == "needle 100."


# Presses a key until the log stands still, and returns the lines of text that were wholly in view.
SEEN = """(key) => {
    const [log, seen] = [document.getElementById("log"), new Set()];
    const view = log.getBoundingClientRect();
    for (let place, before; !place || place !== before; ) {
        for (const line of log.querySelectorAll(".text code")) {
            const { top, bottom } = line.getBoundingClientRect();
            if (top >= view.top - 1 && bottom <= view.bottom + 1) seen.add(line.textContent);
        }
        log.dispatchEvent(new KeyboardEvent("keydown", { key }));
        [before, place] = [place, `${log.scrollTop} ${log.querySelector(".cursor").id}`];
    }
    return seen.size;
}"""


def test_the_keys_show_every_line_on_the_way_down_and_up(show, screen):
    heights = [60 if at % 17 == 5 else (1, 1, 6, 2)[at % 4] for at in range(28)]
    said = ("\n".join(f"`{at}.{n}`" for n in range(lines)) for at, lines in enumerate(heights))
    page = show(result_of(*(row("ana", text) for text in said)), screen)

    seen = [page.evaluate(SEEN, "PageDown")]
    page.reload()
    press(page, "End")
    seen += [page.evaluate(SEEN, key) for key in ("PageUp", "ArrowDown", "ArrowUp")]

    assert seen == [sum(heights)] * 4
