"""A report as a page, Markdown or JSON, each a module here with `render`; or as a digest."""

from importlib import import_module
from typing import BinaryIO

from unbraid.insights.report import Report
from unbraid.writers.report.digest import digest_of
from unbraid.writers.report.markup import MARKUPS

FORMATS: dict[str, tuple[str, ...]] = {
    "html": (".html", ".htm"),
    "markdown": (".md", ".markdown"),
    "json": (".json",),
    "discord": (),
    "slack": (),
    "digest": (".txt",),
}


def write(report: Report, file: BinaryIO, *, to: str) -> None:
    """Write a report in one of `FORMATS`."""
    if to in MARKUPS:
        file.write(digest_of(report, to).encode())
    else:
        file.writelines(import_module(f"{__name__}.{to}").render(report))
