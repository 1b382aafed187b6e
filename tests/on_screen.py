"""Reading the page and pressing its keys."""

from made_up import CHAT, row
from playwright.sync_api import expect

LONG_CHAT = [row(f"n{at % 7}", f"line {at}.", at - 3 if at % 30 > 2 else None) for at in range(600)]

SCREENS = {
    "phone": {"width": 360, "height": 640},
    "phone on its side": {"width": 667, "height": 375},
    "tablet": {"width": 768, "height": 1024},
    "desktop": {"width": 1280, "height": 720},
}

# Returns the text of the first row in view, and its height on the screen.
TOP_ROW = """() => {
    const { top } = document.getElementById("log").getBoundingClientRect();
    const row = [...document.querySelectorAll("#log .message")]
        .find((node) => node.getBoundingClientRect().bottom > top + 2);
    return [row.querySelector(".text").textContent, Math.round(row.getBoundingClientRect().y)];
}"""


def texts(*positions):
    return [CHAT[at]["text"] for at in positions]


def shown(page):
    return expect(page.locator("#log .text"))


def cursor(page):
    return expect(page.locator("#log .cursor .text"))


def message(page, text):
    return page.locator("#log .message").filter(has=page.locator(".text", has_text=text))


def click(page, name):
    page.locator("main").get_by_role("button", name=name, exact=True).click()


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
