"""A report as a page, as Markdown or as JSON. Each is a module here with a function `render`."""

from importlib import import_module
from typing import BinaryIO

from unbraid.insights.report import Report

FORMATS: dict[str, tuple[str, ...]] = {
    "html": (".html", ".htm"),
    "markdown": (".md", ".markdown"),
    "json": (".json",),
}


def write(report: Report, file: BinaryIO, *, to: str) -> None:
    """Write a report in one of `FORMATS`."""
    file.writelines(import_module(f"{__name__}.{to}").render(report))
