"""Pages are opened in headless Chromium."""

import json
import os
import shutil

import pytest
from invented_chat import help_chat
from made_up import CHAT, result_of
from on_screen import SCREENS, press
from playwright.sync_api import expect, sync_playwright

import unbraid

CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PATIENCE_MS = int(os.environ.get("UNBRAID_PAGE_PATIENCE_MS", 30_000))


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if found is None:
        pytest.skip("needs Chromium: there is no `chromium` on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=CHROMIUM_FLAGS.split())


@pytest.fixture
def result():
    return result_of(*CHAT)


@pytest.fixture(scope="session")
def split():
    """An invented chat that the bundled model split. It names nobody, so links are in doubt."""
    chat = [each._replace(text=each.text.rpartition(": ")[2]) for each in help_chat(240)]
    return unbraid.load().disentangle(chat, candidates=4)


@pytest.fixture(params=["phone", "tablet", "desktop"])
def screen(request):
    return SCREENS[request.param]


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


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's page, and fail the test if it errs or asks for any other address."""
    faults, path = [], tmp_path / "threads.html"
    page = browser.new_page(viewport={"width": 1200, "height": 800}, offline=True)
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    own = (path.as_uri(), "blob:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))

    def opened(content, screen=None, at="", **options):
        if page.url != "about:blank":
            page.goto("about:blank")
        if screen:
            page.set_viewport_size(screen)
        if isinstance(content, str):
            path.write_text(content, "utf-8")
        else:
            content.write(path, **options)
        page.goto(path.as_uri() + at)
        return page

    yield opened
    page.context.close()
    assert faults == []
