"""Reading a recipe: a TOML file of settings, any of which can be overridden."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, fields
from msgspec.structs import replace as replace_settings

from unbraid.core.errors import ModelError
from unbraid.papers.design import Design
from unbraid.papers.setting_types import checked, plain_type
from unbraid.papers.training.settings import Objective, Schedule

_FOLDER = Path(__file__).with_name("recipes")
_CORPUS_VECTORS = "glove-ubuntu.txt"
_PARTS = (Design, Objective, Schedule)
_TYPES: dict[str, Any] = {each.name: each.type for part in _PARTS for each in fields(part)}
DEFAULTS: dict[str, Any] = {each.name: each.default for part in _PARTS for each in fields(part)}


@dataclass(frozen=True)
class Recipe:
    """A model's design, what it is fitted to, and how."""

    name: str
    design: Design
    objective: Objective
    schedule: Schedule

    def settings(self) -> dict[str, Any]:
        """Return every setting by name."""
        return asdict(self.design) | asdict(self.objective) | asdict(self.schedule)

    def with_corpus_vectors(self, data: Sequence[str]) -> "Recipe":
        """Use the Ubuntu corpus's word vectors if they lie beside the data and none are named."""
        beside = (Path(each).resolve().parent / _CORPUS_VECTORS for each in data)
        found = next(filter(Path.is_file, beside), None)
        if not found or not self.design.word_vectors or self.objective.vectors:
            return self
        return replace(self, objective=replace_settings(self.objective, vectors=str(found)))

    def conflict(self) -> str | None:
        """Say why the settings do not fit together, if they do not."""
        design, objective = self.design, self.objective
        if objective.task == "post-training" and not objective.encoder:
            return "post-training needs an encoder"
        if objective.task != "links":
            return None
        if design.transformer != bool(objective.encoder):
            return "an encoder goes with reader=single, cross or poly: give both or neither"
        if objective.vectors and not design.word_vectors:
            return "vectors needs reader=words, decomposable or esim"
        if objective.post_train and not design.transformer:
            return "post_train needs an encoder"
        if objective.frozen_layers and not design.transformer:
            return "frozen_layers needs an encoder"
        if objective.thread_alpha and design.reader != "cross":
            return "thread_alpha needs reader=cross"
        if objective.negatives == "batch" and (
            (design.head, design.context, design.reduce_to) != ("sum", "none", 0)
            or objective.conversation_alpha
        ):
            return "negatives=batch needs a plain Poly-encoder, as in the recipe poly-batch"
        if objective.sample_far < 1 and (design.context != "none" or objective.conversation_alpha):
            return "sample_far needs no context layer and no conversation loss"
        return design.conflict()


def recipe_summaries() -> dict[str, str]:
    """Return the built-in recipes' names, each with the comment that opens its file."""
    return {
        path.stem: path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
        for path in sorted(_FOLDER.glob("*.toml"), key=lambda path: path.stem)
    }


def read_recipe(name: str, overrides: Mapping[str, str] | None = None) -> Recipe:
    """Read a built-in recipe or a TOML file, with settings given as text taking precedence."""
    values = _read(name, ())
    values |= {key: _parsed(key, text) for key, text in (overrides or {}).items()}
    values = {key: _checked(name, key, value) for key, value in values.items()}
    design, objective, schedule = (
        {each.name: values[each.name] for each in fields(part) if each.name in values}
        for part in _PARTS
    )
    recipe = Recipe(name, Design(**design), Objective(**objective), Schedule(**schedule))
    if conflict := recipe.conflict():
        raise ModelError(f"{name}: {conflict}. Change it with --set.")
    return recipe


def _read(name: str, extending: tuple[Path, ...]) -> dict[str, Any]:
    known = recipe_summaries()
    beside = extending[-1].parent if extending else Path()
    path = (_FOLDER / f"{name}.toml" if name in known else beside / name).resolve()
    if not path.is_file():
        raise ModelError(
            f"{name}: no such recipe.{_hint(name, ['default', *known])} "
            "Give a TOML file, or a name from `unbraid train --list`."
        )
    if path in extending:
        raise ModelError(f"{name}: the recipe extends itself. Change its `extends`.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise ModelError(f"{name}: cannot be read as TOML: {error}. Mend the file.") from error
    base = values.pop("extends", None)
    return (_read(str(base), (*extending, path)) if base else {}) | values


def _parsed(key: str, text: str) -> Any:
    """Read the text given to --set. Text that does not parse is left for `_checked` to refuse."""
    kind = plain_type(_TYPES.get(key))
    if kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False}.get(text.lower(), text) if kind is bool else text


def _checked(name: str, key: str, value: Any) -> Any:
    if key not in _TYPES:
        raise ModelError(
            f"{name}: there is no setting {key!r}.{_hint(key, list(_TYPES))} "
            "`unbraid train RECIPE --show` lists them."
        )
    try:
        return checked(key, value, _TYPES[key])
    except ValueError as error:
        raise ModelError(f"{name}: {error}. Change it with --set.") from error


def _hint(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f" Did you mean {close[0]}?" if close else ""
