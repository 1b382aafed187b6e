"""The routes that search. Their docstrings appear in the OpenAPI docs."""

from contextlib import ExitStack, suppress
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Depends, Query, Request, Response

from unbraid.archive.search import ArchiveSearch
from unbraid.archive.store import NotFoundError
from unbraid.core.errors import OutputError
from unbraid.insights.search.query import LONGEST
from unbraid.readers.choice import ChannelChoice
from unbraid.service import replies
from unbraid.service.replies import SafeJson, giving
from unbraid.service.routes import Name

MOST_HITS = 100

_MOST_STALE = 200
"""A search stores the passages of changed topics only once there are this many. A topic that is
still going on would otherwise leave an erased row behind for each of its messages."""

router = APIRouter(prefix="/v1", responses=giving(replies.Problem, "4XX"), tags=["Search"])


def catch_up(request: Request, tasks: BackgroundTasks) -> None:
    """Store the changed topics' passages and vectors, once this request has been answered."""
    state = request.app.state

    def update() -> None:
        if state.indexing.acquire(blocking=False):
            # Nothing depends on what is stored here, so a full disk is no error.
            with ExitStack() as stack, suppress(OutputError):
                stack.callback(state.indexing.release)
                state.archive.update_search(beyond=_MOST_STALE)

    tasks.add_task(update)


def _search(request: Request, tasks: BackgroundTasks) -> ArchiveSearch:
    catch_up(request, tasks)
    return request.app.state.search


Search = Annotated[ArchiveSearch, Depends(_search)]
Limit = Annotated[int, Query(ge=1, le=MOST_HITS)]


@router.get("/search", responses=giving(replies.Hits))
def search(
    index: Search,
    q: Annotated[str, Query(max_length=LONGEST, description="Any words.")] = "",
    channel: Annotated[str, Query(description="A channel, a category or a pattern.")] = "",
    limit: Limit = 10,
    answered: Annotated[bool, Query(description="Keep only answered requests.")] = False,
    since: Annotated[str, Query(description="A date, or a length such as 7d.")] = "",
) -> Response:
    """Find topics by their words and by what those mean, the best first."""
    choice = ChannelChoice.of(channel or None)
    hits = index.search(q, limit=limit, answered=answered, since=since or None, choice=choice)
    return SafeJson({"hits": hits})


@router.get(
    "/channels/{channel:escaped}/questions/{id:escaped}/similar", responses=giving(replies.Hits)
)
def similar(index: Search, channel: Name, id: Name, limit: Limit = 3) -> Response:
    """List the earlier answered requests, of any channel, that are much like this one."""
    if (hits := index.similar(channel, id, limit)) is None:
        raise NotFoundError(f"{channel}: no request has the id {id}.")
    return SafeJson({"hits": hits})
