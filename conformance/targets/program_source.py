"""Finds the files that make up the program behind a command, without running any of it.

A program is its own source, or its binary. Its runtime and its installed dependencies are no part of it.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.machinery import all_suffixes
from itertools import pairwise
from pathlib import Path
from typing import Final

from conformance.core.secrets import names_a_secret
from conformance.targets.digest import is_arguments_file
from conformance.targets.program import (
    LAUNCHERS,
    RUNTIME,
    SHELLS,
    Program,
    interpreter_of,
    is_file,
    is_system_file,
    text_of,
)

_JAVASCRIPT: Final = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_PYTHON: Final = {*all_suffixes(), ".json", ".toml", ".yaml", ".yml"} - {".pyc"}
_BUILT_FROM: Final = {"go": (".go", "go.mod", "go.sum"), "cargo": (".rs", "Cargo.toml", "Cargo.lock")}
_INSTALLED: Final = {"node_modules", "site-packages", "dist-packages"}

_PYTHON_IMPORT: Final = re.compile(r"^[ \t]*(?:from +(\w+)[\w.]* +import|import +([\w., ]+))", re.MULTILINE)
_RELATIVE_IMPORT: Final = re.compile(
    r"""\b(?:from|import|require|require_once|include|load)\s*\(?\s*["'`](\.\.?/[^"'`\n]*)"""
    r"""|\brequire_relative\s*\(?\s*["']([^"'\n]+)"""
)
# Every JSON and TOML document that the harness writes starts with the number of its format.
_OUR_DOCUMENT: Final = re.compile(r'\{\s*"version": ?\d+,|(?:#.*\n|\n)*version = \d+\n')


def source_files(program: Program) -> dict[str, Path]:
    """Returns the program's files, each under a key that is the same wherever it is installed."""
    groups = [[script] for script in program.scripts]
    groups += [group for words in program.commands for group in _sources(program, words) if group]
    keyed: dict[Path, str] = {}
    for number, group in enumerate(groups):
        paths = [Path(os.path.abspath(path)) for path in group]  # noqa: PTH100 (links keep their names)
        root = os.path.commonpath([path.parent for path in paths])
        for path in paths:
            keyed.setdefault(path, f"{number}/{path.relative_to(root).as_posix()}")
    return {key: path for path, key in keyed.items()}


def _sources(program: Program, words: list[str]) -> Iterator[list[Path]]:
    name = Path(words[0]).name
    if name in _BUILT_FROM:
        yield _files_under(Path(), lambda path: path.name.endswith(_BUILT_FROM[name]), skip="target")
    elif name in ("npm", "pnpm", "yarn") and is_file("package.json"):
        yield _javascript_package(Path())
    is_runner = name in LAUNCHERS or name in SHELLS or RUNTIME.fullmatch(name)
    executable = program.locate(words[0])
    # A system program that a script calls, such as `cat`, is left out unless it is the only program.
    if executable and not is_runner and not (len(program.commands) > 1 and is_system_file(executable)):
        yield _with_imports(program, executable)
    for before, word in pairwise(words):
        module, colon, _ = word.partition(":")
        path = word.partition("=")[2] if word.startswith("--") else word
        if (before == "-m" or colon) and all(part.isidentifier() for part in module.split(".")):
            yield _python_modules([module.partition(".")[0]], [Path(), *_import_path(program, executable)])
        elif is_file(path):
            option = (word if word.startswith("--") else before).partition("=")[0]
            holds_a_secret = option.startswith("-") and names_a_secret(re.sub(r".(file|path)$", "", option))
            if may_be_source(Path(path)) and not holds_a_secret:
                yield _with_imports(program, Path(path))
        elif is_runner and path and is_file(f"{path}/package.json"):
            yield _javascript_package(Path(path))
        elif name in LAUNCHERS and (installed := _installed_here(word)):
            yield _with_imports(program, installed)


def _with_imports(program: Program, file: Path) -> list[Path]:
    file = file.resolve()
    interpreter = interpreter_of(file)
    if file.suffix == ".py":
        return [file, *_python_modules(_python_imports(file), [file.parent])]
    if interpreter.startswith("python"):
        imported, text = _python_imports(file), text_of(file)
        if file.parent.name == "bin" and "sys.exit(" in text and len(text) < 1000:
            # An installer wrote this script, with a path of this machine in it. It only calls a package.
            return _python_modules(imported, _import_path(program, file)) or [file]
        return [file, *_python_modules(imported, [file.parent])]
    if file.suffix in _JAVASCRIPT or interpreter in ("node", "bun", "deno"):
        root = next((folder for folder in file.parents[:3] if is_file(folder / "package.json")), None)
        if root:  # The folder of an entry point may hold modules that it loads by a computed name.
            nearby = _javascript_package(root, root if "node_modules" in root.parts else file.parent)
            return _follow_relative_imports([file, *nearby])
    return (
        _follow_relative_imports([file])
        if interpreter or file.suffix in (*_JAVASCRIPT, ".rb", ".php")
        else [file]
    )


def _import_path(program: Program, executable: Path | None) -> list[Path]:
    """Lists where the Python beside `executable` finds modules, and then where the harness does."""
    variable = program.variables.get("PYTHONPATH", os.environ.get("PYTHONPATH", ""))
    folders = [Path(entry) for entry in variable.split(os.pathsep) if entry]
    prefixes = [executable.absolute().parent.parent] if executable else []
    for prefix in (*prefixes, Path(".venv"), Path(sys.prefix)):
        for site in sorted(prefix.glob("lib/python*/*-packages")):
            folders += [site, *_editable_folders(site)]
    return [*folders, *map(Path, filter(None, sys.path))]


def python_module_files(module: str) -> list[Path]:
    """Lists a module's top-level package and what that imports nearby. The module's own files come first."""
    top, own = module.partition(".")[0], os.sep + module.replace(".", os.sep)
    files = _python_modules([top], [Path(), *_import_path(Program(["python"]), None)])
    return sorted(files, key=lambda file: own not in os.sep + str(file))


def python_package_files(folder: Path) -> list[Path]:
    """Lists a package's code and data, without any report that an earlier run wrote among them."""
    return _files_under(folder, lambda path: path.suffix in _PYTHON and may_be_source(path))


def _python_modules(names: Iterable[str], folders: Sequence[Path]) -> list[Path]:
    """Lists these top-level modules, and their imports from the same folder unless it is site-packages."""
    files: list[Path] = []
    queue = [(name, folders) for name in names]
    seen = set(sys.stdlib_module_names)
    for name, places in queue:
        if name in seen:
            continue
        seen.add(name)
        for folder in places:
            module = folder / f"{name}.py"
            found = [module] if is_file(module) else python_package_files(folder / name)
            if code := [file for file in found if file.suffix == ".py"]:
                files += found
                if _INSTALLED.isdisjoint(folder.parts):
                    queue += [(imported, [folder]) for file in code for imported in _python_imports(file)]
                break
    return files


def _python_imports(file: Path) -> list[str]:
    lists = (one or several for one, several in _PYTHON_IMPORT.findall(text_of(file)))
    return [name for names in lists for name in re.findall(r"(?:^|,) *(\w+)", names)]


def _editable_folders(site: Path) -> Iterator[Path]:
    """Yields the source folders of editable installs, which a .pth file or a generated finder names."""
    for file in sorted(site.glob("*.pth")):
        yield from (site / line for line in text_of(file).splitlines() if line.startswith(("/", ".")))
    for file in sorted(site.glob("__editable__*finder.py")):
        for mapping in re.findall(r"^MAPPING.*", text_of(file), re.MULTILINE):
            yield from (Path(place).parent for place in re.findall(r"'(/[^']+)'", mapping))


def _installed_here(word: str) -> Path | None:
    """Finds what `npx NAME` or `uv run NAME` starts in this project."""
    name = re.sub(r"(?<=.)@.*", "", word)
    places = (f"node_modules/.bin/{name}", f".venv/bin/{name}")
    if not RUNTIME.fullmatch(name) and (found := next(filter(is_file, places), None)):
        return Path(found)
    package = Path("node_modules", name)
    links = sorted(Path("node_modules/.bin").glob("*")) if name and is_file(package / "package.json") else []
    return next((link for link in links if link.resolve().is_relative_to(package.resolve())), None)


def _javascript_package(root: Path, folder: Path | None = None) -> list[Path]:
    code = _files_under(folder or root, lambda path: path.suffix in (*_JAVASCRIPT, ".wasm", ".node"))
    return [root / "package.json", *code]


def _follow_relative_imports(start: list[Path]) -> list[Path]:
    files = list(dict.fromkeys(start))
    seen = set(files)
    for file in files:
        endings = ("", file.suffix, *_JAVASCRIPT, ".json", "/index.js", "/index.ts")
        for match in _RELATIVE_IMPORT.finditer(text_of(file)):
            stem = os.path.normpath(file.parent / (match[1] or match[2]))
            # TypeScript imports a.ts under the name a.js.
            names = (*(stem + ending for ending in endings), stem.removesuffix(".js") + ".ts")
            found = next((Path(name) for name in names if is_file(name)), None)
            if found and found not in seen and may_be_source(found):
                seen.add(found)
                files.append(found)
    return files


def _files_under(folder: Path, wanted: Callable[[Path], bool], skip: str = "") -> list[Path]:
    """Lists the wanted files under a folder, without entering hidden folders or installed dependencies."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in (*_INSTALLED, skip))
        paths = (Path(parent, name) for name in sorted(names))
        files += [path for path in paths if wanted(path) and is_file(path)]
    return files


def may_be_source(file: Path) -> bool:
    """Whether a file may be part of a program. Secrets, logs and the harness's own documents are not."""
    if (
        file.name.startswith(".")
        or file.suffix in (".env", ".log", ".pem", ".key")
        or is_arguments_file(file)
    ):
        return False
    return file.suffix not in (".json", ".toml") or not _OUR_DOCUMENT.match(text_of(file, 4096))
