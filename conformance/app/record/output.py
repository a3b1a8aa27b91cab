"""The case file that recordings are added to. Other runs may add to it at the same time."""

import json
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from conformance.contract import Contract
from conformance.contract.case_documents import FORMAT_VERSION, case_file
from conformance.core.cases import Case
from conformance.core.documents import MAX_DOCUMENT_BYTES, is_stream, read_document, updating
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import Json, lookup
from conformance.reports.files import check_writable
from conformance.suites.cases.files import read_cases

WORK_PER_SAVE = 10
"""A save rewrites the whole file, so the next one waits for this many times what it took."""

_RECORDED_KEYS = ("id", "tool", "params", "exchanges")
"""Without `expect`, the outcome follows from the contract, and still does after a reply is edited."""

_PASSING_TROUBLE = (401, 403, 429, *range(500, 600))
"""An expired token or an outage must not cost a good recording."""

_HEAD, _BETWEEN, _TAIL = f'{{\n  "version": {FORMAT_VERSION},\n  "cases": [\n', ",\n", "\n  ]\n}\n"


class _Held(NamedTuple):
    entry: dict[str, Json]
    text: str
    size: int
    """The most bytes that it takes in the file, whatever the line ends."""

    @classmethod
    def of(cls, entry: dict[str, Json]) -> "_Held":
        text = f"\n{json.dumps(entry, indent=2, ensure_ascii=False)}".replace("\n", "\n    ")[1:]
        return cls(entry, text, len(text.encode(errors="backslashreplace")) + text.count("\n") + 3)


class Output:
    def __init__(self, contract: Contract, path: Path, ids: Iterable[str], replace: bool) -> None:
        """Checks what it can before the first call, which may not be possible to make again."""
        if path.suffix.lower() != ".json":
            raise CannotRun(f"--output: {path} must end in .json")
        check_writable({"output": path}, updated=["output"])
        self._path, self._replace = path, replace
        self._unsaved: list[Case] = []
        self._due = 0.0
        self._held: dict[Json, _Held] = {}
        self._loaded: tuple[int, ...] = ()
        if self._stamp():
            read_cases(contract, path)
        self._load()
        if not replace and (taken := [id for id in ids if id in self._held]):
            raise CannotRun(f"{path} already has a case {taken[0]!r}; give another id, or --replace")

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def add(self, case: Case) -> None:
        self._put(case)
        self._unsaved.append(case)

    def save(self, on_saved: Callable[[Case], None]) -> None:
        """The file's other cases stay as they are."""
        if not self._unsaved:
            return
        problems: list[str] = []
        with updating(self._path) as write:
            began = time.monotonic()
            if self._stamp() != self._loaded:
                problems = self._start_from_the_file()
            text = _HEAD + _BETWEEN.join(held.text for held in self._held.values()) + _TAIL
            self._loaded = _stamp_of(write(text))
        saved, self._unsaved = self._unsaved, []
        self._due = time.monotonic() + WORK_PER_SAVE * (time.monotonic() - began)
        for case in saved:
            on_saved(case)
        if problems:
            raise CannotRun("\n".join(problems))

    def _start_from_the_file(self) -> list[str]:
        """Someone else has changed it."""
        self._load()
        problems = []
        for case in list(self._unsaved):
            try:
                self._put(case)
            except CannotRun as error:
                self._unsaved.remove(case)
                problems.append(str(error))
        return problems

    def _put(self, case: Case) -> None:
        """One with the same id is replaced, but for its note."""
        new, old = case_file([case])["cases"][0], self._held.get(case.id, _Held({}, "", 0))
        if old.entry and not self._replace:
            raise CannotRun(f"{case.id!r} was called but not saved: {self._path} has got that id meanwhile")
        status = _last_status(new)
        if old.entry and status in _PASSING_TROUBLE and status != _last_status(old.entry):
            keeps = f"{self._path} keeps the case that it had"
            raise CannotRun(f"GitHub answered {case.id!r} with {status}, so {keeps}")
        note = {"note": old.entry["note"]} if "note" in old.entry else {}
        held = _Held.of({key: new[key] for key in _RECORDED_KEYS} | note)
        if self._size + held.size - old.size > MAX_DOCUMENT_BYTES:
            limit = f"a case file's limit of {MAX_DOCUMENT_BYTES >> 20} MiB"
            raise CannotRun(f"{case.id!r} was called but not saved: it would take {self._path} over {limit}")
        self._size += held.size - old.size
        self._held[case.id] = held

    def _load(self) -> None:
        self._loaded = self._stamp()
        entries = read_document(self._path, _File, version=FORMAT_VERSION).cases if self._loaded else []
        self._held = {entry.get("id"): _Held.of(entry) for entry in entries}
        self._size = 2 * len(_HEAD + _TAIL) + sum(held.size for held in self._held.values())

    def _stamp(self) -> tuple[int, ...]:
        if not self._path.is_file() or is_stream(self._path):
            return ()
        return _stamp_of(self._path.stat())


class _File(Struct):
    cases: list[dict[str, Json]]


def _stamp_of(file: os.stat_result | None) -> tuple[int, ...]:
    """It changes with the file's content, and is empty while there is none."""
    return (file.st_ino, file.st_size, file.st_mtime_ns) if file and file.st_size else ()


def _last_status(entry: dict[str, Json]) -> Json:
    return lookup((entry.get("exchanges") or [{}])[-1], "reply.status")
