"""Correcting in the page, and what the command makes of the file that it saves."""

import json

import pytest
from made_up import CHAT, jsonl, records, result_of, row
from on_screen import cursor, message, press, shown, texts
from playwright.sync_api import expect

import unbraid


def badges(page):
    return expect(page.locator("#log .badge"))


def click(page, name):
    page.locator("#editor").get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def save(tmp_path):
    """Save a page's corrections, and return their rows by id."""

    def saved(page):
        with page.expect_download() as download:
            press(page, "Control+s")
        download.value.save_as(tmp_path / "corrections.jsonl")
        rows = map(json.loads, (tmp_path / "corrections.jsonl").read_bytes().splitlines())
        return {each["id"]: {k: v for k, v in each.items() if "gold" in k} for each in rows}

    return saved


def test_each_correction_can_be_made_with_the_mouse(show, result, save):
    page = show(result)
    page.get_by_role("button", name="Correct").click()

    message(page, "an Intel one").click()
    click(page, "Replies to…")
    message(page, "good night").click()
    expect(page.get_by_role("status")).to_have_text("A parent must be an earlier message.")
    message(page, "open ports").click()
    message(page, "that worked").click()
    click(page, "Start a topic")
    message(page, "good night").click()
    click(page, "Merge with…")
    page.locator("#topics").get_by_text("tablet").click()
    click(page, "Not an answer")
    click(page, "Answer")
    message(page, "which card").click()
    click(page, "Not an answer")

    badges(page).to_have_text(list("12122344"))
    expect(message(page, "my wifi").locator(".role")).to_have_text("open request")
    assert save(page) == {
        "5": {"gold_parent": "1", "gold_topic": "1"},
        "6": {"gold_topic": "6"},
        "8": {"gold_topic": "7", "gold_answers": "7"},
        "7": {"gold_request": True},
        "2": {"gold_answers": None},
    }


def test_keys_correct_undo_and_save_and_the_work_survives_a_reload(show, result, save):
    page = show(result)

    press(page, "c", "End", "ArrowUp", "q")
    expect(page.get_by_label("0 open requests")).to_be_visible()
    press(page, "u")
    expect(message(page, "tablet").locator(".role")).to_have_text("open request")
    press(page, "End", "r", "ArrowUp", "Enter")
    badges(page).to_have_text(list("12121233"))
    press(page, "Control+z")
    badges(page).to_have_text(list("12121234"))
    press(page, "Control+Shift+z")
    page.reload()

    badges(page).to_have_text(list("12121233"))
    press(page, "c")
    assert save(page) == {"8": {"gold_parent": "7", "gold_topic": "7"}}


def test_no_key_corrects_before_the_panel_is_opened(show, result):
    page = show(result)

    press(page, "End", "ArrowUp", "ArrowUp", "n", "t", "q")

    expect(page.locator("#correct")).to_have_text("Correct")


def test_a_review_takes_the_most_doubtful_link_first_and_skips_marked_ones(show, save):
    doubts = {2: 0.45, 6: 0.2}
    page = show(
        result_of(
            *(r | {"confidence": doubts[at]} if at in doubts else r for at, r in enumerate(CHAT))
        )
    )

    press(page, "v")
    cursor(page).to_have_text(texts(6))
    expect(page.locator("#prompt")).to_contain_text("Link 1 of 6 · 20% sure. Replies to mia")
    press(page, "y")
    cursor(page).to_have_text(texts(5))
    press(page, "r", "Home", "Enter")
    cursor(page).to_have_text(texts(2))
    press(page, "n", "u")
    cursor(page).to_have_text(texts(2))
    press(page, "ArrowRight", "ArrowLeft", "ArrowLeft")
    cursor(page).to_have_text(texts(5))

    assert save(page) == {"6": {"gold_parent": "4"}, "5": {"gold_parent": "0", "gold_topic": "0"}}


def test_a_page_made_with_corrections_saves_them_with_the_new_ones(show, save, tmp_path):
    (tmp_path / "saved.jsonl").write_bytes(jsonl(records(CHAT)))
    (tmp_path / "old.jsonl").write_bytes(jsonl([{"id": 6, "gold_parent": 4, "gold_topic": 1}]))
    page = show(unbraid.read_results(tmp_path / "saved.jsonl", corrections=tmp_path / "old.jsonl"))

    press(page, "c")
    message(page, "try ss").click()
    press(page, "t")

    assert save(page) == {"4": {"gold_topic": "4"}, "6": {"gold_parent": "4", "gold_topic": "4"}}


def test_work_carries_over_to_a_longer_export_and_not_to_another_chat(show, result):
    page = show(result)
    press(page, "c", "End", "r", "ArrowUp", "Enter")
    page.goto("about:blank")

    badges(show(result_of(*CHAT, row("kofi", "night", 8)))).to_have_text(list("121212333"))
    page.goto("about:blank")
    badges(show(result_of(row("zoe", "another chat"), *CHAT[1:]))).to_have_text(list("12121234"))


def test_a_saved_file_can_be_loaded_and_everything_discarded(show, result, tmp_path):
    page, path = show(result), tmp_path / "theirs.jsonl"
    press(page, "c")

    path.write_text("id,gold_parent\n")
    page.locator("#file").set_input_files(path)
    expect(page.get_by_role("status")).to_contain_text("line 1 is not a JSON object")
    path.write_bytes(jsonl([{"channel": "help", "id": 8, "gold_parent": 7}]))
    page.locator("#file").set_input_files(path)
    badges(page).to_have_text(list("12121233"))
    click(page, "Discard all")
    badges(page).to_have_text(list("12121234"))
    click(page, "Undo")
    badges(page).to_have_text(list("12121233"))


def test_a_notebook_can_be_corrected_and_says_that_it_keeps_nothing(show, result):
    frame = show(result._repr_html_()).frame_locator("iframe")

    message(frame, "an Intel one").click()
    frame.get_by_role("button", name="Correct").click()
    click(frame, "No parent")

    shown(frame).to_have_text(texts(5))
    expect(frame.get_by_text("Save them before you leave")).to_be_visible()
