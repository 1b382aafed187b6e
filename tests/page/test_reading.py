"""The HTML page, as a reader uses it."""

import re

import numpy as np
import pytest
from made_up import CHAT, HOSTILE, hostile_result, loaded, records, result_of, row
from on_screen import SCREENS, cursor, message, press, shown, style, texts
from playwright.sync_api import expect

from unbraid import Message, Result, disentangle
from unbraid.core.links import Links
from unbraid.core.log import Channel


def test_the_log_is_in_order_and_a_topic_has_a_colour_and_a_number(show, result):
    page = show(result)

    shown(page).to_have_text(texts(0, 1, 2, 4, 5, 6, 7, 8))
    expect(page.locator("#log .badge")).to_have_text(list("12121234"))
    first, second, reply = (style(page.locator("#log .speaker").nth(n), "color") for n in range(3))
    assert first == reply != second
    page.get_by_label("1 system line").check()
    shown(page).to_have_text(texts(*range(9)))


def test_the_topic_list_gives_opening_people_size_and_duration(show, result):
    topics = show(result).get_by_role("listbox").get_by_role("option")

    expect(topics).to_have_count(4)
    expect(topics.first).to_have_text(re.compile(r"my wifi drops.*ana, lee.*3 messages · 5 min"))


def test_doubtful_and_marked_links_differ_in_shape_and_in_words(show, result):
    page = show(result)
    inferred, doubtful, marked = (
        page.locator(f"#log .link.{kind}") for kind in ("inferred", "doubtful", "marked")
    )

    assert [each.count() for each in (inferred, doubtful, marked)] == [2, 1, 1]
    assert style(doubtful, "strokeDasharray") != style(inferred.first, "strokeDasharray")
    assert style(marked, "strokeWidth") != style(inferred.first, "strokeWidth")
    expect(page.locator("#log .tag:not(.role)")).to_have_text(["marked", "40% sure"])


def test_a_click_in_the_log_the_list_or_the_timeline_shows_one_topic(show, result):
    page = show(result)

    page.get_by_text("an Intel one").click()
    shown(page).to_have_text(texts(0, 2, 5))
    page.locator("#topics").get_by_text("open ports").click()
    shown(page).to_have_text(texts(1, 4, 6))
    page.locator("#bars [data-topic='3'] text").click()
    shown(page).to_have_text(texts(7))
    page.get_by_role("button", name="Whole log").click()
    shown(page).to_have_count(8)


def test_the_timeline_shows_which_topics_overlap(show, result):
    bars = show(result).locator("#bars .span")
    first, second, third = (bars.nth(n).bounding_box() for n in range(3))

    assert first["x"] < second["x"] < first["x"] + first["width"] < third["x"]
    assert first["y"] != second["y"]


def test_search_and_the_speaker_filter_narrow_both_lists(show, result):
    page = show(result)

    page.get_by_label("Search").fill("WIFI")
    shown(page).to_have_text(texts(0))
    expect(page.locator("#log mark")).to_have_text("wifi")
    expect(page.locator("#topic-count")).to_have_text("1 of 4 topics")
    page.get_by_label("Search").fill("(.*")
    expect(page.get_by_text("No messages to show")).to_be_visible()
    page.get_by_label("Search").fill("")
    page.get_by_label("Speaker").select_option(label="raj (2)")
    shown(page).to_have_text(texts(1, 6))


def test_the_keyboard_alone_is_enough(show, result):
    page = show(result)

    press(page, "ArrowDown", "ArrowDown", "ArrowDown")
    cursor(page).to_have_text(texts(2))
    press(page, "p")
    cursor(page).to_have_text(texts(0))
    press(page, "Enter")
    shown(page).to_have_text(texts(0, 2, 5))
    press(page, "Escape", "Shift+Tab", "Shift+Tab", "ArrowDown", "Enter")
    shown(page).to_have_text(texts(1, 4, 6))
    press(page, "/", *"tablet", "Enter")
    cursor(page).to_have_text(texts(7))
    press(page, "l")
    shown(page).to_have_count(8)
    cursor(page).to_have_text(texts(7))


def test_topics_divide_a_thread_unless_threads_are_asked_for(show):
    tangent = row("lee", "by the way, nice desk", 2, id="t", topic="t")
    result = result_of(CHAT[0], CHAT[1], CHAT[2], tangent)

    page = show(result)
    expect(page.locator("#log .badge")).to_have_text(list("1213"))
    expect(message(page, "nice desk").locator(".quote")).to_contain_text("which card?")
    page = show(result, by="thread")
    expect(page.locator("#log .badge")).to_have_text(list("1211"))
    expect(page.locator("#topic-count")).to_have_text("2 threads")


def test_requests_and_answers_are_marked_and_the_open_ones_can_be_listed(show, result):
    page = show(result)

    roles = ["request", "settled request", "answer", "answer", "solution", "open request"]
    expect(page.locator("#log .role")).to_have_text(roles)
    page.get_by_label("1 open request").check()
    shown(page).to_have_text(texts(7))
    expect(page.locator("#topics .tag")).to_have_text(["open"])


def test_replies_in_a_thread_of_the_export_are_drawn_as_marked_unless_doubtful(show):
    page = show(
        result_of(
            row("ana", "deploy failed", export_thread="0"),
            row("raj", "which job", 0, export_thread="0"),
            row("ana", "the nightly one", 1, export_thread="0", confidence=0.3),
        )
    )

    expect(page.locator("#log .link")).to_have_class(["link doubtful", "link marked"])
    expect(page.locator("#log .tag:not(.role)")).to_have_text(["in thread", "30% sure"])


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_topic_colour_is_legible(show, scheme):
    page = show(result_of(*(row(f"n{n}", "hi") for n in range(10))))
    page.emulate_media(color_scheme=scheme)

    ground = luminance(style(page.locator("body"), "backgroundColor"))
    inks = {luminance(style(name, "color")) for name in page.locator("#log .speaker").all()}
    assert len(inks) == 10 and (ground > 0.5) == (scheme == "light")
    assert all((max(ink, ground) + 0.05) / (min(ink, ground) + 0.05) >= 4.5 for ink in inks)


def test_a_narrow_screen_shows_one_pane_at_a_time_and_never_scrolls_sideways(show):
    page = show(result_of(*CHAT, row("n" * 200, "w" * 500)))
    page.set_viewport_size({"width": 360, "height": 740})

    expect(page.locator("#topics")).to_be_hidden()
    page.get_by_role("button", name="Topics").click()
    page.locator("#topics").get_by_text("wwww").click()
    expect(page.locator("#log")).to_be_visible()
    box = page.locator("#log .text").bounding_box()
    assert box["x"] + box["width"] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_each_channel_can_be_picked(show):
    page = show(loaded(records(CHAT) + records([row("kofi", "ship it", time=None)], channel="dev")))
    page.get_by_label("Channel").select_option("dev")

    shown(page).to_have_text(["ship it"])


def test_chat_text_stays_text(show):
    page = show(hostile_result())

    shown(page).to_contain_text(HOSTILE[:2])
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, a[href^='javascript']").count() == 0
    assert page.title().startswith("</title></script>")


@pytest.mark.parametrize(
    "small",
    [
        result_of(row("ana", "alone")),
        result_of(row("", "ana has joined", kind="system", time=None)),
        result_of(row("ana", "unsure")).confident(1),
    ],
    ids=["one message", "a system line", "nothing"],
)
def test_the_smallest_results_open_and_take_keys(show, small):
    page = show(small)
    page.locator("#overview").click()
    for key in ("End", "p", "Enter", "Escape"):
        page.keyboard.press(key)

    shown(page).to_have_count(len(small))


def test_100_000_messages_keep_few_elements_and_all_can_be_reached(show):
    messages = [Message(f"n{at % 97}", f"message {at} .", str(at)) for at in range(100_000)]
    at, sure = np.arange(len(messages)), np.ones(len(messages))
    parents, threads = np.where(at % 40 < 5, at, at - 5), at - at % 40 + at % 5
    rest = sure, np.zeros(len(at), np.uint8), np.zeros((len(at), 3)), [()] * len(at)
    links = Links(Channel("big", messages), parents, threads, threads, *rest)
    page = show(Result([links]))

    page.keyboard.press("End")
    expect(page.locator("#log .cursor .text")).to_have_text("message 99999 .")
    expect(page.locator("#log .cursor")).to_be_in_viewport()
    expect(page.locator("#topics").get_by_text("message 99964 .")).to_be_in_viewport()
    assert page.locator("body *").count() < 3000
    page.get_by_label("Search").fill("54321 message")
    shown(page).to_have_text(["message 54321 ."])


def test_a_result_shows_itself_in_a_notebook(show, result):
    page = show(result._repr_html_() + hostile_result()._repr_html_())

    shown(page.frame_locator("iframe >> nth=0")).to_have_count(8)
    shown(page.frame_locator("iframe >> nth=1")).to_contain_text(HOSTILE[:1])
    assert page.evaluate("window.hacked") is None


def test_a_notebook_gets_only_the_start_of_a_long_result():
    frame = result_of(*(row("ana", f"line {n}.") for n in range(2001)))._repr_html_()

    assert "line 1999." in frame and "line 2000." not in frame
    assert "The first 2,000 of 2,001 records" in frame


@pytest.mark.parametrize("size", SCREENS)
def test_most_of_any_screen_is_chat_and_text_has_room(show, split, size):
    screen = SCREENS[size]
    page = show(split, screen)
    log = page.locator("#log").bounding_box()
    widths = page.locator("#log .body").evaluate_all("all => all.map(each => each.clientWidth)")

    assert log["height"] > 0.58 * screen["height"]
    assert min(widths) > 0.4 * log["width"]
    page.get_by_label("Search").fill("the")
    expect(page.locator("#status")).to_contain_text("matches")
    assert page.locator("#status").evaluate("node => node.scrollWidth <= node.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]


@pytest.mark.parametrize("size", SCREENS)
def test_every_filter_has_room_and_channels_stand_under_their_categories(show, size):
    places = {"help": "Support", "dev": "Code", "bugs": "Support"}
    chat = [Message("ana", name, channel=name, channel_category=at) for name, at in places.items()]
    page = show(disentangle(chat), SCREENS[size])

    for name in ("Channel", "Search", "Speaker"):
        field = page.get_by_label(name, exact=True)
        field.hover()  # This fails if anything lies over it.
        assert field.bounding_box()["width"] >= 80
    expect(page.locator("optgroup[label=Support] option")).to_have_text(["help", "bugs"])
    page.get_by_label("Channel").select_option(label="bugs")
    shown(page).to_have_text(["bugs"])


def test_code_on_a_phone_keeps_its_lines_and_scrolls(show):
    page = show(result_of(row("ana", f"```\n{'word ' * 40}\n```")), SCREENS["phone"])
    code = page.locator("pre")

    assert code.bounding_box()["height"] < 50
    assert code.evaluate("node => (node.scrollLeft = 200, node.scrollLeft)") == 200
