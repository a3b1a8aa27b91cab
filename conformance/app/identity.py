"""Identifies a target in reports: its digest, which files the digest covers, and its main source file."""

import sys
from contextlib import chdir
from pathlib import Path

from conformance.core.settings import Settings
from conformance.engine.results import TargetInfo
from conformance.engine.target import Target
from conformance.reports.text import plural
from conformance.targets.digest import digest_of, files_in

_MAX_FILES_NAMED = 4
_NOT_COMMITTED = {"node_modules", "site-packages", ".venv"}
_PROJECT_FILES = ("pyproject.toml", "package.json", "go.mod", "Cargo.toml", "README.md")


def target_info(target: Target, settings: Settings) -> TargetInfo:
    digest, program = target.digest(), files_of_the_command(settings)
    covers = _digest_coverage(settings, program, target.facts().get("Fetched"))
    if settings.digest_of:
        named = files_in(map(Path, settings.digest_of))
        digest = digest_of(digest, named)
        covers += f", and {plural(len(named), 'file')} at {', '.join(settings.digest_of)}"
    if settings.exec or settings.names_a_server:
        covers += "; not its variables, secrets, runtime or installed dependencies"
        covers += "" if settings.digest_of else "; --digest-of adds files"
    source_file = _file_in_the_repository([*program.values(), *_main_files(settings)])
    return TargetInfo(target.label, digest, target.profile, dict(target.facts()), covers, source_file)


def files_of_the_command(settings: Settings) -> dict[str, Path]:
    from conformance.targets.command import split_command
    from conformance.targets.program import Program
    from conformance.targets.program_source import source_files

    if settings.names_a_server:
        from conformance.targets.mcp.launch import ServerLauncher

        with chdir((launch := ServerLauncher.of(settings)).folder):
            return source_files(Program(split_command(launch.label)))
    return source_files(Program(split_command(settings.exec))) if settings.exec else {}


def _main_files(settings: Settings) -> list[Path]:
    """Lists where the main file may be, for a target that is not a command."""
    if settings.python:
        module = settings.python.partition(":")[0].replace(".", "/")
        return [Path(folder, module + end) for folder in (".", *sys.path) for end in (".py", "/__init__.py")]
    if settings.package:
        return [Path(settings.package, "manifest.toml")]
    return [Path(settings.wasm)] if settings.wasm else []


def _file_in_the_repository(candidates: list[Path]) -> str:
    """Returns the first candidate that lies in the user's repository, or else a file such as its README."""
    here = Path.cwd().resolve()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    for candidate in (*candidates, *(folder / name for folder in (here, root) for name in _PROJECT_FILES)):
        file = candidate.resolve()  # Code scanning does not follow links.
        if file.is_relative_to(root) and file.is_file():
            relative = file.relative_to(root)
            if _NOT_COMMITTED.isdisjoint(relative.parts):
                return relative.as_posix()
    return ""


def _digest_coverage(settings: Settings, program: dict[str, Path], fetched: str | None) -> str:
    if fetched:
        return f"the command's words and the package {fetched}"
    if settings.exec or settings.names_a_server:
        names = [key.partition("/")[2] for key in program]
        if not names:
            return "the command's words alone, since no file of the program was found"
        some = "among them " * (len(names) > _MAX_FILES_NAMED) + ", ".join(names[:_MAX_FILES_NAMED])
        return f"the command's words and {plural(len(names), 'file')} ({some})"
    if settings.package:
        return "the manifest and the files that it names"
    return "the component" if settings.wasm else "the source of its top-level Python package or module"
