"""Labels: the corpus's annotation, graph and clusters files, gold columns, and marked replies."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from unbraid.core.corrections import ChannelCorrections
from unbraid.core.errors import InputError
from unbraid.core.files import StrPath
from unbraid.core.labels import Labels
from unbraid.core.log import Channel, Log, RoleLabels
from unbraid.core.messages import SPOKEN
from unbraid.readers.channels.unfilled_labels import without_unfilled
from unbraid.readers.logs import read

_ANNOTATION = ".annotation.txt"
_LINK = re.compile(r"(\d{1,18})\s+(\d{1,18})(?:\s+-)?")
# A line of the graph format, which ends in a dash, or of the clusters format.
_LISTING = re.compile(r"(.*):(\d{1,18}(?: \d{1,18})*)( -)?")


def read_labels(paths: Iterable[StrPath], *, marks: bool = False, **reading: Any) -> list[Labels]:
    """Read labelled logs from files and folders.

    Args:
        marks: Let an export's marked replies serve as labels where it has no others.
        reading: Options for `read`.
    """
    found: list[Labels] = []
    corrected = []
    for path in map(Path, paths):
        if listed := _listed_at(path, reading.get("encoding")):
            found += listed
        elif reading.get("corrections"):
            corrected.append(os.fspath(path))
        else:
            found += labels_of(read(os.fspath(path), **reading), marks=marks, where=str(path))
    if corrected:
        # One corrections file may cover several logs, so they are read together.
        log = read(corrected, **reading)
        if not any(log.corrections.of(channel.name) for channel in log.channels):
            raise InputError(
                f"{log.corrections.path}: no row has a gold_ field for this log, so there are no "
                "labels. Correct some messages in the page, and save the file again."
            )
        found += labels_of(log)
    elif reading.get("corrections"):
        raise InputError("--corrections labels a chat log, and none was named. Add the log.")
    names: set[str] = set()
    for labels in found:
        if labels.name in names:
            raise InputError(f"{labels.name}: two labelled logs have this name. Give each once.")
        names.add(labels.name)
    return found


def _listed_at(path: Path, encoding: str | None) -> list[Labels]:
    """Return the labels that a path holds in the corpus's own formats, if it holds any."""
    if path.is_dir():
        if annotations := sorted(path.glob(f"*{_ANNOTATION}")):
            return [_annotated(each, encoding) for each in annotations]
        if nested := next(path.glob(f"*/*{_ANNOTATION}"), None):
            raise InputError(
                f"{path}: the labelled logs are in its subfolders. Name one, as in {nested.parent}."
            )
    elif path.name.endswith(_ANNOTATION):
        return [_annotated(path, encoding)]
    elif (beside := _annotation_beside(path)).is_file():
        return [_annotated(beside, encoding, path)]
    elif is_listing(path):
        return read_listing(path)
    return []


def _annotation_beside(path: Path) -> Path:
    stem = re.sub(r"(\.ascii|\.raw)?\.txt$", "", path.name)
    return path.parent / f"{stem}{_ANNOTATION}"


def _annotated(path: Path, encoding: str | None, log_path: Path | None = None) -> Labels:
    name = path.name.removesuffix(_ANNOTATION)
    lines = list(_lines(path))
    texts = [path.with_name(f"{name}{ending}") for ending in (".ascii.txt", ".raw.txt", ".txt")]
    log_path = log_path or next(filter(Path.exists, texts), texts[0])
    messages = list(read(log_path, encoding=encoding))
    ids = {message.id for message in messages}
    parents: dict[str, tuple[str, ...]] = {}
    for number, line in lines:
        if not (link := _LINK.fullmatch(line)):
            raise InputError(f'{path}:{number}: not a link. Write one a line, as in "993 1000 -".')
        parent, child = map(str, sorted(map(int, link.groups())))
        if absent := {parent, child} - ids:
            raise InputError(
                f"{path}:{number}: {log_path.name} has no message on line {min(absent)}, "
                "counting from 0. Check that the labels belong to this log."
            )
        _add_link(parents, child, parent)
    if not parents:
        raise InputError(f'{path}: holds no links. Write one a line, as in "993 1000 -".')
    return Labels.from_links(name, _by_number(parents), messages)


def is_listing(path: Path) -> bool:
    """Say whether a file starts like the corpus's graph or clusters format."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first = file.readline(1 << 20).decode("utf-8-sig", "replace").strip()
    found = _LISTING.fullmatch(first)
    # A chat line can end in a clock time.
    return found is not None and not re.search(r"[<{\t\"]|\d:\d\d", first[: found.end(1)])


def read_listing(path: Path) -> list[Labels]:
    """Read a file of `LOG:PARENT CHILD -` lines, or of `LOG:MEMBER MEMBER ...` lines."""
    parents: dict[str, dict[str, tuple[str, ...]]] = {}
    threads: dict[str, dict[str, str]] = {}
    for number, line in _lines(path):
        found = _LISTING.fullmatch(line)
        members = [str(n) for n in sorted(map(int, found[2].split()))] if found else []
        if not found or (threads or len(members) != 2 if found[3] else parents):
            raise InputError(
                f'{path}:{number}: expected only links, as in "log:993 1000 -", '
                'or only threads, as in "log:1000 1002 1013".'
            )
        # The corpus's own tools name a log by the path of its annotation file.
        name = (
            Path(found[1]).name.removesuffix(_ANNOTATION) if _ANNOTATION in found[1] else found[1]
        )
        if found[3]:
            _add_link(parents.setdefault(name, {}), members[1], members[0])
        elif repeated := [each for each in members if each in threads.setdefault(name, {})]:
            raise InputError(f"{path}:{number}: message {repeated[0]} is in two threads. Keep one.")
        else:
            threads[name].update(dict.fromkeys(members, members[0]))
    return [Labels.from_links(name, _by_number(links)) for name, links in parents.items()] + [
        Labels(name, _by_number(members)) for name, members in threads.items()
    ]


def labels_of(log: Log, *, marks: bool = False, where: str = "The log") -> list[Labels]:
    """Return the labels in a log's corrections and gold columns; else, if allowed, its marks."""
    found = [
        _from_corrections(c, own) if own else _from_columns(c)
        for c in without_unfilled(log.channels)
        if (own := log.corrections.of(c.name)) or _has_labels(c)
    ]
    if marks and not found:
        found = [labels for c in log.channels if (labels := _from_marks(c)).threads]
    if not found:
        wanted = "no labels and no marked replies" if marks else "no labels"
        raise InputError(
            f"{where} has {wanted}. Add a gold_parent or gold_thread column, "
            f"or put a NAME{_ANNOTATION} beside NAME.ascii.txt."
        )
    return found


def _has_labels(channel: Channel) -> bool:
    roles = channel.gold_roles
    return any((channel.gold_parents, channel.gold_threads, roles.topics, roles.requests))


def _from_columns(channel: Channel) -> Labels:
    messages = list(channel.messages)
    if not channel.gold_parents:
        threads = {
            m.id: channel.gold_threads[m.id] for m in messages if m.id in channel.gold_threads
        }
        return Labels(channel.name, threads, None, messages, roles=channel.gold_roles)
    seen: set[str] = set()
    parents = {}
    for message in messages:
        seen.add(message.id)
        if message.id not in channel.gold_parents:
            continue
        parents[message.id] = channel.gold_parents[message.id]
        if absent := set(parents[message.id]) - seen:
            raise InputError(
                f"{channel.name}: the gold_parent of message {message.id} is {min(absent)}, which "
                "is not an earlier message. Give an earlier id, or none to open a thread."
            )
    return replace(Labels.from_links(channel.name, parents, messages), roles=channel.gold_roles)


def _from_corrections(channel: Channel, corrections: ChannelCorrections) -> Labels:
    """Label the corrected messages, over any gold columns. Every other message is context."""
    messages, roles = list(channel.messages), RoleLabels()
    roles.update(channel.gold_roles)
    by_field: dict[str, dict[str, Any]] = {
        "gold_topic": roles.topics,
        "gold_request": roles.requests,
        "gold_answers": roles.answers,
        "gold_solves": roles.solves,
    }
    seen: set[str | None] = {None}
    parents: dict[str, tuple[str, ...]] = {}
    for message in messages:
        seen.add(id_ := message.id)
        if id_ in channel.gold_parents:
            parents[id_] = channel.gold_parents[id_]
        for name, value in corrections.of(message).items():
            # Reading has warned of each field that names no earlier message.
            if name != "gold_request" and value not in seen:
                continue
            if name == "gold_parent":
                parents[id_] = (value or id_,)
            else:
                by_field[name][id_] = value
    labels = Labels.from_links(channel.name, parents, messages)
    return replace(labels, roles=roles, from_corrections=True)


def _from_marks(channel: Channel) -> Labels:
    """Label the marked replies with their parents, and all that marks join with their threads."""
    messages = list(channel.messages)
    seen: set[str] = set()
    replies: dict[str, tuple[str, ...]] = {}
    joined: dict[str, tuple[str, ...]] = {}
    for message in (message for message in messages if message.kind in SPOKEN):
        if message.reply_to is not None and message.reply_to in seen:
            joined[message.id] = replies[message.id] = (message.reply_to,)
        if message.export_thread not in (None, message.id):
            joined[message.id] = (*joined.get(message.id, ()), str(message.export_thread))
        seen.add(message.id)
    for target in {target for targets in joined.values() for target in targets} & seen:
        joined.setdefault(target, (target,))
    threads = Labels.from_links(channel.name, joined).threads
    in_order = {m.id: threads[m.id] for m in messages if m.id in threads}
    return Labels(channel.name, in_order, replies or None, messages, from_marks=True)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        text = path.read_bytes().decode("utf-8-sig", "replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    return ((n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def _add_link(parents: dict[str, tuple[str, ...]], child: str, parent: str) -> None:
    if parent not in parents.get(child, ()):
        parents[child] = (*parents.get(child, ()), parent)


def _by_number(by_id: dict[str, Any]) -> dict[str, Any]:
    return dict(sorted(by_id.items(), key=lambda item: int(item[0])))
