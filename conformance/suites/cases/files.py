"""Loads and saves case files."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from stat import S_ISDIR

from conformance.contract import Contract
from conformance.contract.case_documents import FORMAT_VERSION, case_file
from conformance.core.cases import Case
from conformance.core.documents import PARSERS, read_document, write_atomically
from conformance.core.errors import CannotRun
from conformance.suites.cases.entries import case_of
from conformance.suites.cases.file_format import CaseFile
from conformance.suites.cases.mistyped_params import refuse_unintended_rejection

USER_AREA = "custom"


def load_cases(contract: Contract, path: Path) -> list[Case]:
    """The cases of one file, or of every case file under a folder. Ids become `custom/<file>/<id>`."""
    if not path.exists():
        raise CannotRun(f"{path}: no such file or folder of cases")
    if not path.is_dir():
        files = {path.stem: path}
    else:
        files = {}
        for name in (file.relative_to(path) for file in _case_files(path)):
            stem = name.with_suffix("").as_posix()
            if files.setdefault(stem, path / name) != path / name:
                raise CannotRun(
                    f"{path / name}: {files[stem].name} has the same name, so their ids would clash"
                )
    cases = [
        case for stem, file in files.items() for case in read_cases(contract, file, f"{USER_AREA}/{stem}/")
    ]
    if not cases:
        raise CannotRun(f"{path}: no cases here; a case file's name ends in one of {', '.join(PARSERS)}")
    return cases


def _case_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yields the case files under a folder, following links.

    An unreadable folder is an error, because its cases would otherwise be left out silently.
    """
    try:
        if folder.resolve() in above:
            return  # This link leads back up, to files that have been read.
        for path in sorted(folder.iterdir()):
            if path.name.startswith("."):
                continue  # Editors and macOS leave such files.
            if S_ISDIR(path.stat().st_mode):
                yield from _case_files(path, (*above, folder.resolve()))
            elif path.suffix.lower() in PARSERS:
                yield path
    except OSError as error:
        raise CannotRun(f"{error.filename}: {error.strerror}") from None


def read_cases(contract: Contract, file: Path, id_prefix: str = "") -> list[Case]:
    cases: dict[str, Case] = {}
    for index, entry in enumerate(read_document(file, CaseFile, version=FORMAT_VERSION).cases):
        try:
            if entry.id in cases:
                raise ValueError("an earlier case has the same id")
            cases[entry.id] = case_of(contract, id_prefix + entry.id, entry)
            if not entry.steps:
                refuse_unintended_rejection(contract, entry, cases[entry.id], is_step=False)
        except (ValueError, TypeError, RecursionError) as error:
            raise CannotRun(f"{file}: case {entry.id!r}: {error} - at `$.cases[{index}]`") from None
    return list(cases.values())


def save_cases(path: Path, cases: Iterable[Case]) -> None:
    write_atomically(path, json.dumps(case_file(cases), indent=2, ensure_ascii=False).encode() + b"\n")
