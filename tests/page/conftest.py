"""Pages are opened in headless Chromium, and in Firefox too for tests marked `in_firefox_too`."""

import shutil

import pytest
from made_up import CHAT, result_of
from playwright.sync_api import expect, sync_playwright

CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}
# A released Firefox is driven over WebDriver BiDi, which cannot emulate these.
NO_EMULATION = dict.fromkeys(
    ["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null"
)
PATIENCE_MS = 20_000


def pytest_generate_tests(metafunc):
    if "browser" in metafunc.fixturenames:
        both = metafunc.definition.get_closest_marker("in_firefox_too")
        metafunc.parametrize("browser", list(PROGRAMS) if both else ["chromium"], indirect=True)


@pytest.fixture(scope="package")
def browsers():
    """Return a function that starts a browser, once."""
    expect.set_options(timeout=PATIENCE_MS)
    started = {}

    def by_name(name):
        found = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
        if found is None:
            pytest.skip(f"there is no `{PROGRAMS[name][0]}` on PATH")
        if name not in started:
            options = (
                {"channel": "moz-firefox"}
                if name == "firefox"
                else {"args": CHROMIUM_FLAGS.split()}
            )
            started[name] = getattr(playwright, name).launch(executable_path=found, **options)
        return started[name]

    with sync_playwright() as playwright:
        yield by_name
        for each in started.values():
            each.close()


@pytest.fixture
def browser(request, browsers):
    return browsers(request.param)


@pytest.fixture
def result():
    return result_of(*CHAT)


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's page, and fail the test if it errs or asks for any other address."""
    faults, path = [], tmp_path / "threads.html"
    page = browser.new_page(viewport={"width": 1200, "height": 800}, **NO_EMULATION)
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
