"""The tools as an assistant sees them. Their docstrings and fields are its documentation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from unbraid.assistant.answers import NOTICE, Answers, Wanted
from unbraid.core.errors import UnbraidError

Offset = Annotated[int, Field(ge=0, le=1_000_000, description="The last page's next_offset.")]
Limit = Annotated[int, Field(ge=1, le=100, description="The most items on the page.")]
When = Annotated[
    str | None,
    Field(description="12h, 7d or 2w back from the chat's last message, or a date: 2031-03-24."),
]

_INSTRUCTIONS = (
    "These tools read a community's chat, which a model has split into topics. Find topics with "
    f"search or list_requests, read them with read_topic, and cite a message by its url. {NOTICE}"
)


def server_for(current: Callable[[], Answers]) -> MCPServer:
    """Return the server. `current` gives the answers about the chat as it is at each call."""
    server = MCPServer(
        "unbraid", instructions=_INSTRUCTIONS, version=version("unbraid"), log_level="WARNING"
    )
    read_only = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    # Structured output would send each reply twice.
    tool = server.tool(annotations=read_only, structured_output=False)

    @contextmanager
    def answering() -> Iterator[Answers]:
        try:
            yield current()
        except (UnbraidError, OSError) as error:
            raise ToolError(str(error)) from error

    # The SDK would run plain functions in several threads at once. These run one after another.
    @tool
    async def list_channels(containing: str = "", offset: Offset = 0, limit: Limit = 40) -> str:
        """List the channels, the largest first, with their sizes and dates. Filter by name."""
        with answering() as answers:
            return answers.channels(containing, offset, limit)

    @tool
    async def search(
        words: Annotated[str, Field(max_length=1000, description="A question, or some key words.")],
        answered: Annotated[bool, Field(description="Keep only answered questions.")] = False,
        since: When = None,
        offset: Offset = 0,
        limit: Limit = 8,
    ) -> str:
        """Find topics by their words and meaning, the best first, with question and answer."""
        with answering() as answers:
            return answers.search(words, answered=answered, since=since, offset=offset, limit=limit)

    @tool
    async def read_topic(
        channel: str,
        topic: Annotated[str, Field(description="The topic, or the id of any message in it.")],
        offset: Offset = 0,
        limit: Limit = 50,
    ) -> str:
        """Read one topic's messages in order. A message's parent is the one that it replies to."""
        with answering() as answers:
            return answers.topic(channel, topic, offset, limit)

    @tool
    async def list_requests(
        status: Wanted = "open",
        channel: str | None = None,
        since: When = None,
        until: When = None,
        offset: Offset = 0,
        limit: Limit = 20,
    ) -> str:
        """List requests for help. Open ones still wait for an answer, and the surest come first."""
        with answering() as answers:
            return answers.requests(status, channel, since, until, offset, limit)

    @tool
    async def get_report(since: When = "7d", until: When = None) -> str:
        """Tell what a period was about, who waits, what was asked again, and who helped."""
        with answering() as answers:
            return answers.report(since, until)

    return server
