"""The settings of the recipe `default`."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

from unbraid.core.errors import ModelError
from unbraid.scorers.default.features.extractor import MOST_LOOKAHEAD
from unbraid.scorers.default.shapes import Sizes

_Count = Annotated[int, msgspec.Meta(ge=1, le=10_000)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Options(msgspec.Struct, frozen=True):
    """How the default model is trained.

    Attributes:
        matrix_learning_rate: Muon's, for the hidden layers. With 0, AdamW trains those too.
        teachers: How many networks are trained first, to label what has no labels. None is
            trained if everything has.
        taught_share: The share of the logs that only teachers labelled which each epoch sees.
        invented_share: How many invented messages each epoch adds, for each labelled one.
        variation: The share of logs that each epoch sees changed to resemble other chat.
        lookahead: How many later lines the model may see.
        words: The most that the lexicon holds.
        start_from: The name or folder of a default model from whose weights the new one and the
            first teacher start. Its words and widths are kept, and it is one more teacher.
        meanings_from: The name or folder of a multilingual sentence encoder from which to make
            the frozen vectors. By default they are the bundled model's.
        text_encoder: The name or folder of an encoder of BERT's kind, which is fine-tuned first.
            The teachers read its vectors, and the model learns to imitate them.
        encoder_precision: bfloat16 is faster where the device has it, and very slow elsewhere.
    """

    epochs: _Count = 14
    teachers: Annotated[int, msgspec.Meta(ge=0, le=20)] = 2
    teacher_epochs: _Count = 7
    taught_share: _Share = 0.5
    invented_share: _Share = 0.05
    learning_rate: _Share = 0.003
    matrix_learning_rate: _Share = 0.006
    batch_size: _Count = 384
    variation: _Share = 0.35
    lookahead: Annotated[int, msgspec.Meta(ge=0, le=MOST_LOOKAHEAD)] = 16
    words: Annotated[int, msgspec.Meta(ge=10, le=65_000)] = 12_000
    start_from: str = ""
    meanings_from: str = ""
    text_encoder: str = ""
    encoder_precision: Literal["float32", "bfloat16"] = "float32"
    word_width: _Count = 48
    message_width: _Count = 144
    first_width: _Count = 64
    second_width: _Count = 48
    subject_width: _Count = 32
    phrase_width: _Count = 64
    summary_width: _Count = 24
    head_width: _Count = 128

    def sizes(self, meaning_width: int) -> Sizes:
        """Return the widths, given that of the frozen vectors."""
        widths = {name: getattr(self, f"{name}_width", meaning_width) for name in Sizes._fields}
        return Sizes(**widths)


FINE_TUNING = Options(
    epochs=10, learning_rate=0.0002, matrix_learning_rate=0, batch_size=64, variation=0
)

TUNABLE = ("epochs", "learning_rate", "matrix_learning_rate", "batch_size", "variation")


def changed(options: Options, overrides: Mapping[str, str]) -> Options:
    """Return the options with some replaced by values given as text."""
    names = Options.__struct_fields__
    for name, text in overrides.items():
        if name not in names:
            raise ModelError(
                f"default: there is no setting {name!r}. Choose from: {', '.join(names)}."
            )
        try:
            values = msgspec.structs.asdict(options) | {name: text}
            options = msgspec.convert(values, Options, strict=False)
        except msgspec.ValidationError as error:
            reason = str(error).partition(" - at")[0]
            raise ModelError(f"default: {name} cannot be {text!r}. {reason}.") from error
    return options
