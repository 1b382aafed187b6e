"""Separate the interleaved conversations of a chat into threads.

>>> import unbraid
>>> result = unbraid.disentangle([
...     {"speaker": "ana", "text": "my wifi drops after suspend, any ideas?"},
...     {"speaker": "lee", "text": "ana: which card?"},
... ])
>>> [record.parent for record in result]
[None, '0']
"""

from unbraid.core.errors import UnbraidError, UnbraidWarning
from unbraid.core.log import Log
from unbraid.core.messages import Message
from unbraid.core.records import Record, Thread
from unbraid.evaluation.evaluate import evaluate
from unbraid.insights.question import Question
from unbraid.live.question_events import QuestionEvent
from unbraid.live.stream import Stream
from unbraid.model import Model, disentangle, load
from unbraid.readers import read
from unbraid.result import Result, read_results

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
