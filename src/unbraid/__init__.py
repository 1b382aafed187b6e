"""Separate the interleaved conversations of a chat into threads.

>>> import unbraid
>>> result = unbraid.disentangle([
...     {"speaker": "ana", "text": "my wifi drops after suspend, any ideas?"},
...     {"speaker": "lee", "text": "ana: which card?"},
... ])
>>> [record.parent for record in result]
[None, '0']
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Log",
    "Message",
    "Model",
    "Question",
    "QuestionEvent",
    "Record",
    "Result",
    "Stream",
    "Thread",
    "UnbraidError",
    "UnbraidWarning",
    "disentangle",
    "evaluate",
    "load",
    "read",
    "read_results",
]

_MODULES = {
    "core.errors": ("UnbraidError", "UnbraidWarning"),
    "core.log": ("Log",),
    "core.messages": ("Message",),
    "core.records": ("Record", "Thread"),
    "evaluation.evaluate": ("evaluate",),
    "requests.question": ("Question",),
    "live.question_events": ("QuestionEvent",),
    "live.stream": ("Stream",),
    "model": ("Model", "disentangle", "load"),
    "readers": ("read",),
    "result": ("Result", "read_results"),
}

if TYPE_CHECKING:
    from unbraid.core.errors import UnbraidError, UnbraidWarning
    from unbraid.core.log import Log
    from unbraid.core.messages import Message
    from unbraid.core.records import Record, Thread
    from unbraid.evaluation.evaluate import evaluate
    from unbraid.live.question_events import QuestionEvent
    from unbraid.live.stream import Stream
    from unbraid.model import Model, disentangle, load
    from unbraid.readers import read
    from unbraid.requests.question import Question
    from unbraid.result import Result, read_results
else:

    def __getattr__(name: str) -> object:
        """Import a public name when it is first used, so that a program waits for no other."""
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
