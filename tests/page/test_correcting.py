"""Correcting in the page, and what the command makes of the file that it saves."""

import pytest
from click.testing import CliRunner
from made_up import CHAT, jsonl, records, result_of, row
from on_screen import click, cursor, message, press, shown, texts
from playwright.sync_api import expect

import unbraid
from unbraid.cli import main


def badges(page):
    return expect(page.locator("#log .badge"))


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


def test_a_review_takes_the_most_doubtful_link_first_and_ends_with_them(show, save):
    doubts = {2: 0.45, 6: 0.2}
    page = show(
        result_of(
            *(r | {"confidence": doubts[at]} if at in doubts else r for at, r in enumerate(CHAT))
        )
    )

    press(page, "v")
    cursor(page).to_have_text(texts(6))
    expect(page.locator("#prompt")).to_contain_text("Link 1 of 3 · raj: that worked")
    expect(page.locator(".choice").first).to_have_text("1mia: raj: try ss -tlnpnow, 20%")
    press(page, "y")
    cursor(page).to_have_text(texts(5))
    press(page, "r", "Home", "Enter")
    cursor(page).to_have_text(texts(2))
    press(page, "n", "u")
    cursor(page).to_have_text(texts(2))
    press(page, "ArrowLeft")
    cursor(page).to_have_text(texts(5))
    press(page, "ArrowRight", "ArrowRight")

    expect(page.get_by_role("status")).to_have_text("That was the last doubtful link.")
    assert save(page) == {"6": {"gold_parent": "4"}, "5": {"gold_parent": "0", "gold_topic": "0"}}


def test_a_review_shows_the_runners_up_and_changes_only_its_own_link(show, save, split, screen):
    doubtful = sorted((r for r in split if r.confidence < 0.5), key=lambda r: r.confidence)
    first, second, third, fourth = doubtful[:4]
    runner_up = next(each.parent for each in third.candidates if each.parent != third.parent)
    page = show(split, screen)

    press(page, "v", "p", "ArrowUp", "y")
    page.get_by_role("button", name="Link is right").dblclick()
    expect(page.locator("#prompt")).to_contain_text(f"Link 3 of {len(doubtful)}")
    expect(page.locator("#log .outlined .text")).to_be_in_viewport()
    for choice in page.locator(".choice").all():
        expect(choice).to_be_in_viewport(ratio=1)
    press(page, "2")
    page.keyboard.down("y")
    page.keyboard.down("y")

    assert {id_: each["gold_parent"] for id_, each in save(page).items()} == {
        first.id: first.parent,
        second.id: second.parent,
        third.id: runner_up,
        fourth.id: fourth.parent,
    }


def test_the_commands_page_has_the_models_runners_up(show, split, tmp_path):
    export, page = tmp_path / "help.jsonl", tmp_path / "help.html"
    export.write_bytes(jsonl({n: r[n] for n in ("id", "time", "speaker", "text")} for r in split))
    assert CliRunner().invoke(main, ["split", str(export), "-o", str(page)]).exit_code == 0

    press(shown_page := show(page.read_text("utf-8")), "v")

    expect(shown_page.locator(".choice small")).to_contain_text(["%"] * 4)


def test_the_panel_keeps_its_height_as_the_cursor_walks_down(show, split, screen):
    page = show(split, screen)
    press(page, "c")

    walk = page.evaluate("""async () => {
        const [log, seen] = [document.getElementById("log"), []];
        for (let step = 0; step < 30; step++) {
            log.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown" }));
            await new Promise(requestAnimationFrame);
            seen.push([Number(log.querySelector(".cursor").dataset.position), log.clientHeight]);
        }
        return seen;
    }""")

    assert walk == [[row, walk[0][1]] for row in range(1, 31)]


@pytest.mark.parametrize("other", ["open ports", "good morning"])
def test_a_merge_keeps_a_marked_parent(show, save, tmp_path, other):
    chat = [
        row("ben", "good morning"),
        row("ana", "my wifi drops"),
        row("raj", "how do I list open ports?"),
        row("lee", "and mine are all closed", 1, topic="3", source="export", confidence=1.0),
    ]
    page = show(result_of(*chat))

    press(page, "c", "End", "m")
    message(page, other).click()
    save(page)

    (tmp_path / "saved.jsonl").write_bytes(jsonl(records(chat)))
    after = unbraid.read_results(
        tmp_path / "saved.jsonl", corrections=tmp_path / "corrections.jsonl"
    )
    topics = ["0", "1", "2", "2" if other == "open ports" else "0"]
    assert [each.topic for each in after] == topics
    assert (after.records[3].parent, after.records[3].source) == ("1", "export")


def test_an_askers_message_can_be_the_solution_and_a_request_keeps_its_answer(show, save):
    page = show(result_of(*CHAT, row("yuki", "it is the left one now", 7)))
    roles = expect(page.locator("#log .role"))
    before = page.locator("#log .role").all_text_contents()

    press(page, "c", "q", "q")
    roles.to_have_text(before)
    press(page, "End")
    expect(message(page, "tablet").locator(".role")).to_have_text("open request")
    click(page, "Solution")

    expect(message(page, "tablet").locator(".role")).to_have_text("settled request")
    assert save(page)["9"] == {"gold_solves": "7"}


def test_a_notebook_can_be_corrected_and_says_that_it_keeps_nothing(show, result):
    frame = show(result._repr_html_()).frame_locator("iframe")

    message(frame, "an Intel one").click()
    frame.get_by_role("button", name="Correct").click()
    click(frame, "No parent")

    shown(frame).to_have_text(texts(5))
    expect(frame.get_by_text("Save them before you leave")).to_be_visible()
