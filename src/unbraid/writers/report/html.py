"""A report as one page that makes no request and runs no script.

The template escapes every value, and the page's security policy forbids scripts besides.
"""

import re
from collections.abc import Iterator
from typing import Any

import jinja2

from unbraid.insights.report import Report
from unbraid.writers.display import clock, counted, duration, many_lines
from unbraid.writers.report import wording

_WEB_ADDRESS = re.compile(r"https?://\S+")


def render(report: Report) -> Iterator[bytes]:
    """Yield the page in pieces."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=_without_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clock=clock,
        counted=counted,
        duration=duration,
        shortened=wording.shortened,
        when=wording.when,
    )
    environment.tests["web_address"] = lambda url: bool(url and _WEB_ADDRESS.fullmatch(url))
    page = environment.get_template("page.html")
    return map(str.encode, page.generate(report=report, wording=wording))


def _without_controls(value: Any) -> Any:
    # What a macro returns is a subclass of str. It is already clean, and must keep its type.
    return many_lines(value) if type(value) is str else value
