"""Writes the report files that settings ask for."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from itertools import combinations, product
from pathlib import Path

from conformance.core.documents import is_stream, write_atomically
from conformance.core.errors import CannotRun
from conformance.core.inputs import is_input, same_file
from conformance.core.settings import REPORTS, key_of
from conformance.engine.results import Report
from conformance.reports import allow_list

_MODULES = {"json": "json_report", "write-allow-list": "allow_list"}
"""Any other format's module has the name of its flag."""


def report_paths(source: object) -> dict[str, Path]:
    """Takes the paths from settings or parsed flags, and keys each by its flag."""
    return {key_of(name): Path(value) for name in REPORTS if (value := getattr(source, name))}


def withdraw_allow_list(paths: Mapping[str, Path]) -> None:
    if path := paths.get("write-allow-list"):
        allow_list.withdraw(path)


def check_writable(paths: Mapping[str, Path], updated: Collection[str] = ()) -> None:
    """Tries each path before the run, so that a typing mistake does not cost its results. The keys are flags.

    No path may be a file that the command has read by now, but those of the flags in `updated`.
    """
    for name, path in paths.items():
        try:
            _check_one(path)
            if name not in updated and is_input(path):
                raise OSError("this command also reads it")
        except (OSError, RuntimeError) as error:  # The latter is a loop of links.
            reason = getattr(error, "strerror", None) or error
            raise CannotRun(f"--{name}: cannot write {path}: {reason}") from None
    for (name, path), (other, other_path) in combinations(paths.items(), 2):
        if same_file(path, other_path):
            raise CannotRun(f"--{name} and --{other} name the same file, {path}")


def check_apart(paths: Mapping[str, Path], inputs: Mapping[str, str | None]) -> None:
    """A report must not replace a file that the run reads."""
    for (name, path), (other, source) in product(paths.items(), inputs.items()):
        if source and same_file(Path(source), path):
            raise CannotRun(f"--{other} and --{name} name the same file, {path}")


def check_outside(paths: Mapping[str, Path], flag: str, folders: Iterable[str]) -> None:
    """An output in a folder that the next run reads would change its digest, or be taken for cases."""
    for (name, path), folder in product(paths.items(), map(os.path.realpath, folders)):
        file = Path(os.path.realpath(path))
        if file.is_relative_to(folder) and not is_stream(path) and "/." not in str(file).removeprefix(folder):
            raise CannotRun(f"--{name}: {path} lies in what --{flag} covers; write it elsewhere")


def _check_one(path: Path) -> None:
    if path.is_dir():
        raise OSError("it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError("it is read-only")
    if not is_stream(path):
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()


def write_reports(report: Report, paths: Mapping[str, Path]) -> None:
    """A report that cannot be written does not cost the others."""
    problems = []
    for name, path in paths.items():
        module = import_module(f"conformance.reports.{_MODULES.get(name, name)}")
        try:
            content = module.render(report, path.suffix) if name == "coverage" else module.render(report)
            write_atomically(path, content.encode())
        except CannotRun as error:
            problems.append(str(error))
    if problems:
        raise CannotRun("\n".join(problems))
