"""Pages are opened in headless Chromium."""

import shutil

import pytest
from made_up import CHAT, result_of
from playwright.sync_api import expect, sync_playwright

CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PATIENCE_MS = 30_000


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

    def opened(content, **options):
        if isinstance(content, str):
            path.write_text(content, "utf-8")
        else:
            content.write(path, **options)
        page.goto(path.as_uri())
        return page

    yield opened
    page.context.close()
    assert faults == []
