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
"""A save rewrites the whole file, so the next one waits this many times as long as the last one took."""

_RECORDED_KEYS = ("id", "tool", "params", "exchanges")
"""Without `expect`, the outcome follows from the contract, and still does after a reply is edited."""

_TRANSIENT_STATUSES = (401, 403, 429, *range(500, 600))
"""These statuses mean an expired token or an outage, and never replace a good recording."""

_HEAD, _BETWEEN, _TAIL = f'{{\n  "version": {FORMAT_VERSION},\n  "cases": [\n', ",\n", "\n  ]\n}\n"


class _SerializedCase(NamedTuple):
    entry: dict[str, Json]
    text: str
    size: int
    """An upper bound on its bytes in the file, with the separator and with CRLF line ends."""

    @classmethod
    def of(cls, entry: dict[str, Json]) -> "_SerializedCase":
        text = f"\n{json.dumps(entry, indent=2, ensure_ascii=False)}".replace("\n", "\n    ")[1:]
        return cls(entry, text, len(text.encode(errors="backslashreplace")) + text.count("\n") + 3)


class RecordingFile:
    def __init__(self, contract: Contract, path: Path, ids: Iterable[str], replace: bool) -> None:
        """Checks the file before the first call, because a call that writes cannot simply be repeated."""
        if path.suffix.lower() != ".json":
            raise CannotRun(f"--output: {path} must end in .json")
        check_writable({"output": path}, updated=["output"])
        self._path, self._replace = path, replace
        self._unsaved: list[Case] = []
        self._next_save_at = 0.0
        self._cases: dict[Json, _SerializedCase] = {}
        self._loaded_version: tuple[int, ...] = ()
        if self._file_version():
            read_cases(contract, path)
        self._load()
        if not replace and (taken := [id for id in ids if id in self._cases]):
            raise CannotRun(f"{path} already has a case {taken[0]!r}; give another id, or --replace")

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_save_at

    def add(self, case: Case) -> None:
        self._put(case)
        self._unsaved.append(case)

    def save(self, on_saved: Callable[[Case], None]) -> None:
        """Writes the new cases to the file, and keeps the cases that are already in it."""
        if not self._unsaved:
            return
        problems: list[str] = []
        with updating(self._path) as write:
            began = time.monotonic()
            if self._file_version() != self._loaded_version:
                problems = self._reload_and_reapply()
            text = _HEAD + _BETWEEN.join(serialized.text for serialized in self._cases.values()) + _TAIL
            self._loaded_version = _version_of(write(text))
        saved, self._unsaved = self._unsaved, []
        self._next_save_at = time.monotonic() + WORK_PER_SAVE * (time.monotonic() - began)
        for case in saved:
            on_saved(case)
        if problems:
            raise CannotRun("\n".join(problems))

    def _reload_and_reapply(self) -> list[str]:
        """Reads the file again after another process changed it. Returns why any new case no longer fits."""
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
        """Adds a case in memory. It replaces a case with the same id, but keeps that case's note."""
        new, old = case_file([case])["cases"][0], self._cases.get(case.id, _SerializedCase({}, "", 0))
        if old.entry and not self._replace:
            raise CannotRun(f"{case.id!r} was called but not saved: {self._path} has got that id meanwhile")
        status = _last_status(new)
        if old.entry and status in _TRANSIENT_STATUSES and status != _last_status(old.entry):
            keeps = f"{self._path} keeps the case that it had"
            raise CannotRun(f"GitHub answered {case.id!r} with {status}, so {keeps}")
        note = {"note": old.entry["note"]} if "note" in old.entry else {}
        serialized = _SerializedCase.of({key: new[key] for key in _RECORDED_KEYS} | note)
        if self._size + serialized.size - old.size > MAX_DOCUMENT_BYTES:
            limit = f"a case file's limit of {MAX_DOCUMENT_BYTES >> 20} MiB"
            raise CannotRun(f"{case.id!r} was called but not saved: it would take {self._path} over {limit}")
        self._size += serialized.size - old.size
        self._cases[case.id] = serialized

    def _load(self) -> None:
        self._loaded_version = self._file_version()
        entries = (
            read_document(self._path, _CaseFile, version=FORMAT_VERSION).cases if self._loaded_version else []
        )
        self._cases = {entry.get("id"): _SerializedCase.of(entry) for entry in entries}
        self._size = 2 * len(_HEAD + _TAIL) + sum(serialized.size for serialized in self._cases.values())

    def _file_version(self) -> tuple[int, ...]:
        if not self._path.is_file() or is_stream(self._path):
            return ()
        return _version_of(self._path.stat())


class _CaseFile(Struct):
    cases: list[dict[str, Json]]


def _version_of(file: os.stat_result | None) -> tuple[int, ...]:
    """Returns a value that changes whenever the file does. It is empty for a missing or empty file."""
    return (file.st_ino, file.st_size, file.st_mtime_ns) if file and file.st_size else ()


def _last_status(entry: dict[str, Json]) -> Json:
    return lookup((entry.get("exchanges") or [{}])[-1], "reply.status")
