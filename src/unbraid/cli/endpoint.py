"""The options that name a language model's endpoint, shared by the commands that ask one."""

from collections.abc import Callable
from typing import Any

import click

from unbraid.cli.console import note
from unbraid.cli.help import Section


def _base_url(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    # Imported here so that a command without the option does not wait for httpx.
    from unbraid.core.web import is_web_address
    from unbraid.labelling.endpoint import KEY

    if not is_web_address(url):
        raise click.BadParameter(
            f"give the API's base URL, as in http://localhost:11434/v1, and any key in {KEY}."
        )
    return url


def endpoint_options(sheet_size: int) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator that adds `--llm`, `--llm-model`, `--sheet-size` and `--timeout`."""
    url = Section.LANGUAGE_MODEL.option(
        "--llm",
        metavar="URL",
        callback=_base_url,
        help="Send the chat to the language model at this OpenAI-compatible base URL, with any "
        "key in UNBRAID_LLM_KEY. Without it, nothing is sent.",
    )
    model = Section.LANGUAGE_MODEL.option(
        "--llm-model", metavar="NAME", help="The model's name at that endpoint."
    )
    size = Section.LANGUAGE_MODEL.option(
        "--sheet-size",
        type=click.IntRange(1, 2000),
        default=sheet_size,
        show_default=True,
        metavar="N",
        help="How many messages each request to the language model asks about.",
    )
    timeout = Section.LANGUAGE_MODEL.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        default=600,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for its reply before trying again.",
    )
    return lambda command: url(model(size(timeout(command))))


def note_usage(sent: int, received: int) -> None:
    """Say how many tokens the server counted, if it did."""
    if sent:
        note(f"The server counted {sent:,} tokens sent and {received:,} received.")
