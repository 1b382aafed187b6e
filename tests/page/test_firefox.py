"""What differs most between browsers, in Firefox: history, focus, storage, downloads and text.

Playwright drives only its own build of Firefox, so these tests use Mozilla's driver.
"""

import json
import shutil
from contextlib import suppress

import pytest
from invented_chat import until
from made_up import CHAT, hostile_result, result_of, row
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from on_screen import LONG_CHAT, TOP_ROW, texts


class Firefox:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def show(self, result, name):
        result.write(self.folder / f"{name}.html")
        self.driver.navigate((self.folder / f"{name}.html").as_uri())
        until(lambda: self.texts("#log .text"))

    def run(self, script):
        return self.driver.execute_script(script)

    def texts(self, selector):
        return self.run(
            f"return [...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    def wait_for(self, selector, expected):
        """A page may be drawn a moment after the driver has called it loaded."""
        with suppress(AssertionError):
            until(lambda: self.texts(selector) == expected, seconds=30)
        assert self.texts(selector) == expected

    def top_row(self):
        """None until the rows in view have been drawn, which on a busy machine takes a while."""
        return self.run(f"try {{ return ({TOP_ROW})() }} catch {{ return null }}")

    def wait_for_top_row(self, expected):
        until(lambda: self.top_row() == expected)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def press(self, *keys):
        """Press keys in turn. A tuple is held down together."""
        actions = self.driver.actions.sequence("key", "keyboard")
        for each in keys:
            held = each if isinstance(each, tuple) else (each,)
            for key in held:
                actions.key_down(key)
            for key in reversed(held):
                actions.key_up(key)
        actions.perform()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    found = next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)
    if found is None:
        pytest.skip("needs Firefox: there is no `firefox-esr` or `firefox` on PATH")
    folder = tmp_path_factory.mktemp("firefox")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        # With no names to resolve, Firefox cannot call its maker's services.
        "network.dns.disabled": True,
    }
    driver = Marionette(
        bin=found,
        port=0,
        headless=True,
        prefs=preferences,
        gecko_log=str(folder),
        workspace=str(folder),
    )
    driver.start_session()
    driver.set_window_rect(width=1200, height=900)
    yield Firefox(driver, folder)
    driver.cleanup()


def test_the_place_and_the_menus_follow_back_forward_and_a_reload(firefox):
    firefox.show(result_of(*LONG_CHAT), "places")
    firefox.run("document.getElementById('log').scrollTop = 8000")
    until(lambda: "at=2" in firefox.driver.get_url())
    place = until(firefox.top_row)

    firefox.click("#speaker option[value=n3]")
    firefox.wait_for("#status", ["86 matches"])
    firefox.click("#log .badge")
    until(lambda: "topic=" in firefox.driver.get_url())
    firefox.driver.go_back()
    firefox.wait_for("#status", ["86 matches"])
    firefox.driver.go_back()
    firefox.wait_for_top_row(place)
    assert firefox.run("return document.getElementById('speaker').value") == ""
    firefox.driver.refresh()
    firefox.wait_for_top_row(place)
    firefox.driver.go_forward()
    until(lambda: firefox.run("return document.getElementById('speaker').value") == "n3")


def test_keys_alone_read_correct_and_save_and_the_work_survives_a_reload(firefox):
    firefox.show(result_of(*CHAT), "keys")
    back_tab = (Keys.SHIFT, Keys.TAB)

    firefox.press(Keys.DOWN, back_tab, back_tab, Keys.DOWN, Keys.ENTER)
    firefox.wait_for("#log .text", texts(1, 4, 6))
    firefox.press("/", *"night", Keys.ENTER, "c", "r", Keys.UP, Keys.ENTER, "q", "u")
    firefox.press(Keys.ESCAPE)
    firefox.driver.refresh()
    firefox.wait_for("#log .badge", list("12121233"))
    firefox.press("c", (Keys.CONTROL, "s"))

    saved = firefox.folder / "corrections.jsonl"
    correction = json.loads(until(lambda: saved.exists() and saved.read_text()))
    assert (correction["id"], correction["gold_parent"]) == ("8", "7")


def test_text_is_laid_out_and_stays_text(firefox):
    firefox.show(result_of(row("ana", "raj: איך מתקינים?\n`ls` (https://a.example/x)。")), "text")
    assert firefox.texts("#log .text > [dir=rtl]") == ["raj: איך מתקינים?"]
    assert firefox.texts("#log code, #log .text a") == ["ls", "https://a.example/x"]

    firefox.show(hostile_result(), "hostile")
    assert len(firefox.texts("#log .text")) == 7
    assert not firefox.run("return window.hacked || document.images.length")
