"""Reading the page and pressing its keys."""

from made_up import CHAT
from playwright.sync_api import expect


def texts(*positions):
    return [CHAT[at]["text"] for at in positions]


def shown(page):
    return expect(page.locator("#log .text"))


def cursor(page):
    return expect(page.locator("#log .cursor .text"))


def message(page, text):
    return page.locator("#log .message").filter(has=page.locator(".text", has_text=text))


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
