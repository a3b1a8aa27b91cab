"""Writes the report files that settings ask for."""

import os
import tempfile
from collections.abc import Mapping
from importlib import import_module
from itertools import product
from pathlib import Path

from conformance.core.documents import write_atomically
from conformance.core.errors import CannotRun
from conformance.core.settings import REPORTS
from conformance.engine.results import Report

_MODULES = {"json": "json_report", "junit": "junit", "markdown": "markdown", "html": "html"}


def report_paths(source: object) -> dict[str, Path]:
    """From settings or parsed flags, by format."""
    return {name: Path(value) for name in REPORTS if (value := getattr(source, name))}


def check_writable(paths: Mapping[str, Path]) -> None:
    """Before the run, so that a typing mistake does not cost its results. The keys are flags."""
    owners: dict[Path, str] = {}
    for name, path in paths.items():
        try:
            _check_one(path)
        except OSError as error:
            raise CannotRun(f"--{name}: cannot write {path}: {error.strerror or error}") from None
        if (owner := owners.setdefault(path.resolve(), name)) != name:
            raise CannotRun(f"--{owner} and --{name} name the same file, {path}")


def check_apart(paths: Mapping[str, Path], inputs: Mapping[str, str | None]) -> None:
    """A report must not replace a file that the run reads."""
    for (name, path), (other, source) in product(paths.items(), inputs.items()):
        if source and Path(source).resolve() == path.resolve():
            raise CannotRun(f"--{other} and --{name} name the same file, {path}")


def _check_one(path: Path) -> None:
    if path.is_dir():
        raise OSError("it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError("it is read-only")
    if path.is_file() or not path.exists():
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()


def write_reports(report: Report, paths: Mapping[str, Path]) -> None:
    for name, path in paths.items():
        module = import_module(f"conformance.reports.{_MODULES[name]}")
        write_atomically(path, module.render(report).encode())
