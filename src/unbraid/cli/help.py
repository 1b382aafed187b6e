"""The layout of a command's `--help`: its own options first, then shared ones by their use."""

from collections.abc import Callable
from enum import Enum
from typing import Any

import click


class Section(Enum):
    """The headings of options, with those that most people need first."""

    OWN = "Options"
    CHAT = "Channels, corrections and privacy"
    GROUPING = "Grouping repeated questions"
    LANGUAGE_MODEL = "Asking a language model"
    READING = "If a file is misread"
    COLUMNS = "Naming the columns of a table"
    MODEL = "Models and their settings"

    def option(self, *names: str, **settings: Any) -> Callable[[Callable[..., Any]], Any]:
        """Return a `click.option` that is listed under this heading."""
        return click.option(*names, cls=_Option, section=self, **settings)


class _Option(click.Option):
    def __init__(self, *names: Any, section: Section, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class Command(click.Command):
    """A command whose help has a heading for each section."""

    def sections(self, ctx: click.Context) -> dict[Section, list[tuple[str, str]]]:
        """Return how each option is written and what it does, by section and in order."""
        rows: dict[Section, list[tuple[str, str]]] = {section: [] for section in Section}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                rows[option.section if isinstance(option, _Option) else Section.OWN].append(row)
        return {section: listed for section, listed in rows.items() if listed}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, rows in self.sections(ctx).items():
            with formatter.section(section.value):
                formatter.write_dl(rows)
