"""Finds the literals in source text, and the nearby files that the source loads."""

import ast
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

MAX_FILES = 500
MAX_FILE_BYTES = 64 << 20

_CODE = (".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".php", ".lua", ".pl", ".sh", ".wasm")
_COMPILED = (".go", ".rs", ".java", ".kt", ".cs", ".c", ".cc", ".cpp", ".swift", ".zig")
_INSTALLED = {"node_modules", "site-packages", "dist-packages"}
# A member's name counts too, since JavaScript reads a reply's field as `reply.name`.
_LITERAL = re.compile(
    r""""((?:[^"\\\n]|\\.)*+)"|(?<!\w)'((?:[^'\\\n]|\\.)*+)'|`((?:[^`\\\n]|\\.)*+)`"""
    r"|(?<=[(=,] )/((?:[^/\\\n]|\\.)++)/|(?<=\()/((?:[^/\\\n]|\\.)++)/|(?<=[\w)\]?])\.([A-Za-z_]\w*+)(?!\()"
)
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([nrt"'`\\]))""")
_PRINTABLE_RUN = re.compile(rb"[ -~]{3,}")


def files_of_command(words: Sequence[str]) -> list[Path]:
    """The files and modules that a command names. Its first word counts unless it is an interpreter."""
    named: list[Path] = []
    for before, word in pairwise(words):
        module, colon, _ = word.partition(":")
        if _is_file(Path(word)) and not Path(word).name.startswith("."):  # such as .env
            named.append(Path(word))
        elif (before == "-m" or colon) and all(part.isidentifier() for part in module.split(".")):
            named += files_of_module(module)
    program = Path(words[0])
    if any(path.suffix in _CODE for path in named) and program.suffix not in _CODE:
        return named
    if _is_file(program):
        return [program, *named]
    installed = shutil.which(words[0])
    return [Path(installed), *named] if installed and _is_script(Path(installed)) else named


def _is_script(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(2) == b"#!"
    return False


def files_in(place: Path) -> list[Path]:
    """The path itself if it is a file, or else the source files under it."""
    if not place.is_dir():
        return [place] if place.is_file() else []
    files = (file for file in sorted(place.rglob("*")) if file.suffix in (*_CODE, *_COMPILED))
    return [file for file in files if file.is_file() and _INSTALLED.isdisjoint(file.parts)][:MAX_FILES]


def files_of_module(name: str) -> list[Path]:
    """The file of a module, or all the source files of a package. Nothing is imported."""
    top, *rest = name.split(".")
    spec = PathFinder.find_spec(top, [str(Path.cwd()), *sys.path])
    with suppress(ImportError, ValueError):
        spec = spec or find_spec(top)  # an editable install may have a finder of its own
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin)] if spec.origin and spec.has_location else []
    places = [Path(folder, *rest) for folder in spec.submodule_search_locations]
    files = [file for place in places for file in (*_module_at(place), *sorted(place.rglob("*.py")))]
    return files[:MAX_FILES]


def read(path: Path, content: bytes) -> tuple[list[str], list[Path]]:
    if b"\0" in content:
        return [run.decode() for run in _PRINTABLE_RUN.findall(content)], []
    if path.suffix == ".py" or re.match(rb"#!.*python", content):
        with suppress(SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
            return _python_literals(tree), list(_python_imports(tree, path))
    text = content.decode(errors="replace")
    literals = quoted_in(text)
    paths = text.split() if path.suffix == ".sh" or text.startswith("#!") else []
    return literals, [file for word in (*literals, *paths) for file in _code_named(word, path.parent)]


def quoted_in(text: str) -> list[str]:
    found = (match[match.lastindex or 0] for match in _LITERAL.finditer(text))
    return [part for each in found for part in re.split(r"\$\{[^}]*\}", _ESCAPE.sub(_unescaped, each))]


def _unescaped(match: re.Match[str]) -> str:
    if digits := match[1] or match[2]:
        return chr(int(digits, 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(match[3], match[3])


def _code_named(word: str, folder: Path) -> list[Path]:
    """Only source files are followed, because a file of settings may hold a secret."""
    if not word.startswith(("./", "../")) and Path(word).suffix not in _CODE:
        return []
    names = (word, *(word + end for end in _CODE), f"{word}/index.js")
    files = (folder / name for name in names if not name.startswith("/"))
    return [file for file in files if file.suffix in _CODE and _is_file(file)][:1]


def _python_literals(tree: ast.AST) -> list[str]:
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    found = [
        (node.lineno, node.col_offset, value if isinstance(value, str) else value.decode(errors="replace"))
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node not in docstrings
        if isinstance(value := node.value, str | bytes)
    ]
    return [value for _, _, value in sorted(found)]


def _python_imports(tree: ast.AST, path: Path) -> Iterator[Path]:
    """The imported files in the same package, and those beside it unless it is an installed package."""
    top = path
    while _is_file(top.parent / "__init__.py") and top.parent != top:
        top = top.parent
    is_installed = not _INSTALLED.isdisjoint(path.parts)
    roots = [top.parent] if is_installed else [top.parent, Path.cwd()]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            level, modules = 0, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            stem = node.module or ""
            level, modules = node.level, [stem, *(f"{stem}.{alias.name}" for alias in node.names)]
        else:
            continue
        for parts in (module.split(".") for module in modules):
            if path.suffix != ".py" and not level and parts[0] not in sys.stdlib_module_names:
                yield from files_of_module(".".join(parts))  # a console script only calls its package
            elif level or not is_installed or parts[0] == top.name:
                for root in path.parents[level - 1 : level] if level else roots:
                    yield from _module_at(root.joinpath(*parts))


def _module_at(place: Path) -> list[Path]:
    return [file for file in (Path(f"{place}.py"), place / "__init__.py") if _is_file(file)]


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
