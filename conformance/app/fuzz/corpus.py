"""The calls that `fuzz` keeps between runs, because each reached something new in the target."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Final

import msgspec
from msgspec import Struct

from conformance.core.cache import cache_folder
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import Json, dump
from conformance.core.messages import Kind
from conformance.suites.literals.drafts import Draft
from conformance.suites.literals.search import MAX_CORPUS

VERSION: Final = 1


class _Reply(Struct, forbid_unknown_fields=True, omit_defaults=True):
    status: int | None = None
    headers: dict[str, str] | None = None
    body: Json = msgspec.UNSET
    failure: Kind | None = None

    def __post_init__(self) -> None:
        if not self.failure and (self.status is None or self.headers is None or self.body is msgspec.UNSET):
            raise ValueError("a reply needs `status`, `headers` and `body`, or else `failure`")


class _Entry(Struct, forbid_unknown_fields=True):
    params: dict[str, Json]
    replies: list[_Reply]
    pinned: list[tuple[str | int, ...]]
    constants: list[str]


class _File(Struct, forbid_unknown_fields=True):
    version: int
    calls: list[_Entry]


def default_folder(label: str) -> Path:
    """It goes by the target's name and not by its digest, so that a corpus outlives an edit."""
    key = hashlib.sha256(ascii((str(Path.cwd()), label)).encode()).hexdigest()[:16]
    return cache_folder() / "corpus" / key


class Corpus:
    """A folder with one file for each tool."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, tool: str) -> list[Draft]:
        if not (path := self.folder / f"{tool}.json").is_file():
            return []
        try:
            entries = read_document(path, _File, syntax=".json", version=VERSION).calls
        except CannotRun as error:
            raise CannotRun(
                f"{error}\nThis is a file of the corpus. Delete it, or use --no-corpus."
            ) from None
        return [
            Draft(
                {"params": each.params, "replies": msgspec.to_builtins(each.replies)},
                frozenset(each.pinned),
                frozenset(each.constants),
            )
            for each in entries
        ]

    def write(self, tool: str, drafts: Iterable[Draft]) -> None:
        """Puts the drafts before those that are there. Two runs at once each leave a whole file."""
        by_call = {dump(each.document): each for each in (*drafts, *self.read(tool))}
        calls = [
            each.document | {"pinned": sorted(each.pinned, key=repr), "constants": sorted(each.constants)}
            for each in list(by_call.values())[:MAX_CORPUS]
        ]
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".tmp", delete=False) as file:
            file.write(msgspec.json.encode({"version": VERSION, "calls": calls}))
        os.replace(file.name, self.folder / f"{tool}.json")  # noqa: PTH105
