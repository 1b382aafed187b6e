"""The inputs of a run, and the parts of the output that each comes to."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Part:
    """One file of the output: some whole channels, or a piece of a long one.

    Attributes:
        key: A digest of all that decides its content. It is in the file's name.
        piece: The name of its messages in the scratch folder.
        cut: Whether it is a piece of a long channel.
        follows: The key of the part that holds the channel's previous piece, if there is one.
        file: Its name in the output folder, once that is settled.
    """

    key: str
    records: int
    piece: str
    cut: bool = False
    follows: str | None = None
    file: str = ""


@dataclass
class Input:
    """The files of one export, and what reading them gave.

    Attributes:
        digest: Of the files' paths and content, and of the settings.
        channels: Their names when the export is read alone.
        export_keys: What the export knows those channels by.
        read_with: A digest of the exports that it was read with, since their channels have the
            same names or keys; empty if it was read alone.
        errors: What went wrong with any of its files.
    """

    paths: list[str]
    digest: str = ""
    channels: list[str] = field(default_factory=list)
    export_keys: list[str] = field(default_factory=list)
    read_with: str = ""
    system_lines: int = 0
    not_understood: int = 0
    parts: list[Part] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Input":
        """Undo `dataclasses.asdict`."""
        fields = fields | {"parts": [Part(**part) for part in fields["parts"]]}
        return cls(**fields)
