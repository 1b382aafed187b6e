"""What unbraid raises and warns with."""

import importlib
import warnings
from types import ModuleType


class UnbraidError(Exception):
    """A problem that the user can mend. The text says where, what, and what to do."""


class InputError(UnbraidError):
    """A chat log, a label file or a prediction file cannot be used."""


class ModelError(UnbraidError):
    """A model cannot be loaded, trained or used in the way asked."""


class OutputError(UnbraidError):
    """A result cannot be written."""


class UnbraidWarning(UserWarning):
    """Something was skipped or guessed, and the work went on."""


def warn(text: str) -> None:
    """Issue an `UnbraidWarning`."""
    warnings.warn(text, UnbraidWarning, stacklevel=2)


def require(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or raise an error that gives its install command."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UnbraidError(
            f"{purpose} needs {module}, which cannot be imported ({error}). "
            f'In a clone of unbraid, run: pip install ".[{extra}]"'
        ) from error
