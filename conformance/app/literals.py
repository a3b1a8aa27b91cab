"""Reads the files in which an implementation's constants are, without running them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from conformance.app.build import REFERENCE
from conformance.app.identity import files_of_the_command
from conformance.contract.model import Contract, Tool
from conformance.core.errors import NotApplicable
from conformance.core.settings import Settings
from conformance.suites.literals.dictionary import Dictionary
from conformance.suites.literals.search import Search
from conformance.targets.digest import files_in
from conformance.targets.program_source import may_be_source, python_module_files

MAX_FILES = 500
MAX_FILE_BYTES = 64 << 20


def dictionary_of(contract: Contract, *targets: Settings) -> Dictionary:
    files = dict.fromkeys(path.resolve() for settings in targets for path in files_of(settings))
    contents = {}
    for path in list(files)[:MAX_FILES]:
        with suppress(OSError), path.open("rb") as file:
            contents[path] = file.read(MAX_FILE_BYTES)
    return Dictionary(contract, contents)


def fresh_searches(contract: Contract, settings: Settings) -> Callable[[Tool], Search]:
    """Each search starts afresh, so that its calls do not depend on the checks that ran before it."""
    dictionary = cache(lambda: dictionary_of(contract, settings))
    return lambda tool: Search(tool, dictionary())


def files_of(settings: Settings) -> Iterator[Path]:
    """The files that the user names come first, in case there are too many."""
    yield from filter(may_be_source, files_in(map(Path, settings.digest_of)).values())
    if settings.wasm:
        yield Path(settings.wasm)
    elif settings.package:
        from conformance.targets.package.contents import Flaw, Package

        with suppress(Flaw, NotApplicable):  # The run says what is wrong with it.
            yield Package(Path(settings.package)).component()
    elif settings.exec or settings.names_a_server:
        yield from files_of_the_command(settings).values()
    else:
        yield from python_module_files((settings.python or REFERENCE).partition(":")[0])
