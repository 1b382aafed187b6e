"""The types and ranges of the papers' settings, which msgspec checks.

The description of each type completes the sentence "NAME must be ..." in an error message.
"""

import sys
from typing import Annotated, Any, get_args, get_origin

import msgspec
from msgspec import Meta

# An upper bound is how msgspec refuses infinity.
_LARGEST = sys.float_info.max

Count = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]
Size = Annotated[int, Meta(ge=1, description="a whole number, 1 or more")]
Number = Annotated[float, Meta(ge=0, le=_LARGEST, description="a number, 0 or more")]
Positive = Annotated[float, Meta(gt=0, le=_LARGEST, description="a number over 0")]
Share = Annotated[float, Meta(ge=0, lt=1, description="a share: 0 or more, and under 1")]


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Return the value as the setting's type, or raise a ValueError that says what is allowed."""
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        allowed = _allowed(annotation)
        raise ValueError(f"{name} cannot be {value!r}: {name} must be {allowed}") from error


def plain_type(annotation: Any) -> Any:
    """Return a setting's type without its range."""
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _allowed(annotation: Any) -> str:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1].description
    if choices := get_args(annotation):
        return f"one of {', '.join(choices)}"
    return "true or false" if annotation is bool else "text"
