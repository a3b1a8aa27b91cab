"""Reads an implementation's string literals from its files, without running them."""

from collections.abc import Iterator
from contextlib import chdir, suppress
from pathlib import Path

from conformance.app.build import REFERENCE
from conformance.core.errors import NotApplicable
from conformance.core.settings import Settings
from conformance.suites.literals import source, wasm
from conformance.targets.command import split_command
from conformance.targets.mcp.launch import Launch
from conformance.targets.package.contents import Flaw, Package


def _files_named_by(settings: Settings) -> list[Path]:
    if settings.wasm:
        return [Path(settings.wasm)]
    if settings.exec:
        return source.files_of_command(split_command(settings.exec))
    if settings.names_a_server:
        launch = Launch.of(settings)
        with chdir(launch.folder):
            return [file.absolute() for file in source.files_of_command(launch.argv)]
    if settings.package:
        with suppress(Flaw, NotApplicable):  # the run says what is wrong with it
            return [Package(Path(settings.package)).component()]
        return []
    return source.files_of_module((settings.python or REFERENCE).partition(":")[0])


def literals_of(settings: Settings) -> Iterator[tuple[Path, list[str]]]:
    """Gives the literals of each file in their order, which tells what goes together. Named files lead."""
    also = (file for name in settings.digest_of for file in source.files_in(Path(name)))
    queue = list(dict.fromkeys(path.resolve() for path in (*also, *_files_named_by(settings))))
    for path in queue:
        try:
            with path.open("rb") as file:
                content = file.read(source.MAX_FILE_BYTES)
        except OSError:
            continue
        literals, nearby = (
            (wasm.literals(content), []) if wasm.is_wasm(content) else source.read(path, content)
        )
        yield path, literals
        found = dict.fromkeys(each.resolve() for each in nearby)
        queue += [each for each in found if each not in queue][: max(source.MAX_FILES - len(queue), 0)]
