"""Redraw demo.png, the page of the demo log: `python docs/images/demo.py`.

It needs the `dev` extra, and Chromium on PATH.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def unbraid(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "unbraid", *arguments], check=True)


def photograph(page: Path, picture: Path, *, height: int, once: str) -> None:
    """Save the top of a page as a picture, once the selector `once` finds something in it."""
    chromium = shutil.which("chromium") or sys.exit("There is no `chromium` on PATH. Install it.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())
        tab = browser.new_page(viewport={"width": 1280, "height": height}, device_scale_factor=1.5)
        tab.goto(page.as_uri())
        tab.wait_for_selector(once)
        tab.screenshot(path=picture)


def main() -> None:
    with TemporaryDirectory() as folder:
        page = Path(folder, "demo.html")
        unbraid("demo", "-o", page)
        photograph(page, Path(__file__).with_suffix(".png"), height=800, once=".message")


if __name__ == "__main__":
    main()
