"""Sphinx's settings for `make docs`.

The source folder is the repository's root, so that the same links work on the site and in a
checkout. The README is the front page, and its tables of pages are the site's navigation.
"""

import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx

project = html_title = "unbraid"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["*.md", "docs/**.md", "**/README.md"]
exclude_patterns = [".*", "build", "dist", "runs", "tests"]
myst_heading_anchors = 3
smartquotes = False  # It would turn the two hyphens of an option into a dash.

html_theme = "furo"
html_copy_source = html_show_copyright = False

_TABLE = re.compile(r"^\| ([^|]+) \| \|\n\|.*\n((?:\|.*\n)+)", re.M)
_PAGE = re.compile(r"^\| \[(.+?)\]\((.+?)\.md\)", re.M)


def _add_navigation(app: Sphinx, name: str, source: list[str]) -> None:
    if name == root_doc:
        for caption, rows in _TABLE.findall(source[0]):
            pages = "".join(f"{title} <{page}>\n" for title, page in _PAGE.findall(rows))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}```\n"
    elif name.endswith("/README"):
        # Such a page is reached by a link, and need not be in the navigation.
        source[0] = f"---\norphan: true\n---\n{source[0]}"


def _add_index(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_navigation)
    app.connect("build-finished", _add_index)
