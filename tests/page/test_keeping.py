"""Corrections are kept, loaded and saved without losing any, or overruling a colleague's."""

import json
import warnings

import pytest
from invented_chat import help_chat
from made_up import CHAT, jsonl, records, result_of, row
from on_screen import click, press
from playwright.sync_api import expect

import unbraid

MINE = {"m39": {"gold_parent": None}}
THEIRS = {"m39": {"gold_parent": "m20"}}
EARLIER = {"m7": {"gold_parent": "m1"}, "m12": {"gold_request": True}}


def badges(page):
    return expect(page.locator("#log .badge"))


@pytest.fixture
def corrected(tmp_path):
    """Split a chat with a file of corrections, which are given by id."""

    def split(rows):
        (path := tmp_path / "given.jsonl").write_bytes(jsonl({"id": k, **rows[k]} for k in rows))
        return unbraid.disentangle(help_chat(40), corrections=path)

    return split


def test_discarding_asks_first_and_what_is_on_screen_is_saved(show, save, corrected, screen):
    page = show(corrected(EARLIER), screen)
    press(page, "c")

    click(page, "Discard all")
    click(page, "Cancel")
    assert save(page) == EARLIER
    click(page, "Discard all")
    click(page, "Discard")
    page.reload()
    press(page, "c", "Home")
    expect(page.locator("#log .tag.corrected")).to_have_count(0)
    press(page, "End", "n")
    assert save(page) == MINE


def test_rows_that_saved_results_have_built_in_stay_in_the_file(show, save, corrected, tmp_path):
    corrected(EARLIER).write(tmp_path / "saved.jsonl")
    page = show(unbraid.read_results(tmp_path / "saved.jsonl"))

    press(page, "c", *["ArrowDown"] * 7, "x", "End", "q")
    click(page, "Discard all")
    expect(page.locator("#asked")).to_contain_text("of 1 message?")
    click(page, "Discard")
    press(page, "End", "n")

    assert save(page) == EARLIER | MINE


@pytest.mark.parametrize(
    ("is_saved", "newer"), [(True, THEIRS), (False, THEIRS), (True, EARLIER)], ids=str
)
def test_an_old_row_never_wins_over_a_newer_file_unasked(show, save, corrected, is_saved, newer):
    page = show(corrected({}))
    press(page, "c", "End", "n")
    if is_saved:
        save(page)

    show(corrected(newer))
    assert save(page) == newer
    page.reload()
    click(page, "Use the browser's")
    assert save(page) == newer | MINE
    press(page, "c", "u")
    page.reload()
    expect(page.locator("#question")).to_be_hidden()
    assert save(page) == newer


def test_the_browser_keeps_a_files_rows_and_unsaved_work_shows(show, save, corrected):
    page = show(corrected(EARLIER))
    button = expect(page.locator("#correct"))
    press(page, "c", "End", "n", "c")
    button.to_have_text("Correct (1 unsaved)")

    show(corrected({"m7": {"gold_parent": "m2"}}))
    button.to_have_text("Correct (1 unsaved)")
    show(corrected({}))
    page.get_by_label("Search").focus()
    assert save(page) == EARLIER | MINE
    button.to_have_text("Correct (3)")
    show(corrected(EARLIER | MINE))
    button.to_have_text("Correct (3)")
    expect(page.locator("#question")).to_be_hidden()


def test_two_tabs_keep_each_others_work(show, save, result):
    page = show(result)
    with page.expect_popup() as popup:
        page.evaluate("void window.open(location.href)")
    popup.value.locator("#correct").click()

    press(page, "c", "End", "q")
    expect(popup.value.locator("#correct")).to_have_text("Correct (1 unsaved)")
    press(popup.value, "y")

    expect(page.locator("#correct")).to_have_text("Correct (2 unsaved)")
    assert save(page) == {"8": {"gold_request": True}, "0": {"gold_parent": None}}


def test_rows_that_an_earlier_release_left_in_the_browser_apply(show, result):
    page = show(result)
    stored = json.dumps([["8", {"time": "2031-03-01T10:00:00Z", "gold_parent": "7"}]])
    page.evaluate("(rows) => localStorage.setItem('unbraid:6ef22ff2b177b7889c1b', rows)", stored)

    badges(show(result)).to_have_text(list("12121233"))


def test_work_carries_over_to_a_longer_export_and_not_to_another_chat(show, result):
    press(show(result), "c", "End", "r", "ArrowUp", "Enter")

    badges(show(result_of(*CHAT, row("kofi", "night", 8)))).to_have_text(list("121212333"))
    badges(show(result_of(row("zoe", "another chat"), *CHAT[1:]))).to_have_text(list("12121234"))


ROW = '{"id": "8", "gold_parent": "7"}'
FILES = [
    b'{"channel": "help", "id": 8, "gold_parent": 7.0}',
    f'\ufeff{ROW}\r\n\r\n\ufeff{{"ID": " 7", "Gold_Request": "No"}}\r'.encode(),
    ROW.encode("utf-16"),
    b'{"id": 1234567890123456789, "gold_parent": [1], "gold_topic": null, "gold_answers": ""}',
    b'{"id": 8, "gold_parent": 8, "gold_request": null}\n{"id": 8, "gold_request": 1}',
    b'{"channel": "old name", "id": 8, "time": "2031-03-01T12:00:00+02:00", "gold_parent": 7}',
    f'{ROW}\n{{"id": 99, "gold_parent": 7}}\n{{"id": 2, "gold_parent": 1, "context": 1}}'.encode(),
    b'{"channel": "help", "id": 8, "gold_parent": 7}\n{"channel": "x", "id": 2, "gold_parent": 1}',
    b'{"channel": "renamed", "id": "1234567890123456789", "gold_parent": 1}',
    b'{"channel": "other", "id": 8, "gold_parent": 7}',
    b'{"id": 8, "time": "2031-03-01T11:11:00Z", "gold_parent": 7}',
    b'{"id": 99, "gold_parent": 7}',
    b'{"id": 8, "gold_parnet": 7}',
    b'{"id": 8, "parent": 7}',
    b'{"id": 8, "gold_request": "maybe"}',
    b"id,gold_parent\n",
    b"",
]


def test_loading_takes_what_the_command_takes_and_says_if_nothing_applies(show, save, tmp_path):
    chat, path = tmp_path / "saved.jsonl", tmp_path / "theirs.jsonl"
    chat.write_bytes(jsonl(records([*CHAT, row("ana", "big", id="1234567890123456789")])))
    page = show(unbraid.read_results(chat))
    press(page, "c")

    for content in FILES:
        path.write_bytes(content)
        try:
            with warnings.catch_warnings(action="ignore"):
                result = unbraid.read_results(chat, corrections=path)
            applied = {each.id: each.correction for each in result if each.correction}
        except unbraid.UnbraidError:
            applied = {}
        page.locator("#said").evaluate("node => node.replaceChildren()")
        page.locator("#file").set_input_files(path)
        expect(page.locator("#said")).to_contain_text("Loaded" if applied else "was not loaded")
        if applied:
            assert save(page) == applied, content
            press(page, "u")
