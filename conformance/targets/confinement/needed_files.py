"""Finds the files that a command needs in order to run: its program, its runtime and their libraries.

A confined server sees these and the system's folders, and nothing else of the machine. A folder that may
hold the user's other files, such as the home folder or `~/.local`, is never among them as a whole.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

SEARCH_PATH_VARIABLES = (
    "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "NODE_PATH", "JAVA_HOME", "CLASSPATH", "LD_LIBRARY_PATH",
    "DOTNET_ROOT", "GEM_HOME", "GEM_PATH", "GOROOT", "PERL5LIB",
)  # fmt: skip
"""The environment variables through which a runtime finds its code."""

_PARTS_OF_AN_INSTALLATION = (
    "bin", "sbin", "lib", "lib64", "libexec", "pyvenv.cfg", "conf", "release", "pkg", "src", "go.env", "ssl",
)  # fmt: skip
_PROJECT_FILES = ("package.json", "pyproject.toml", "setup.py", "deno.json", "go.mod", "Gemfile", "pom.xml")
_SCRIPT_SUFFIXES = {".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".php", ".pl", ".sh", ".jar", ".dll"}
_QUOTED_PATH = re.compile(r"""['"](/[^'"\n]+)['"]""")


def files_of_program(argv: Sequence[str], environment: Mapping[str, str]) -> list[Path]:
    """Returns the existing absolute paths that a command needs, with each folder before its contents."""
    search_path = environment.get("PATH", os.defpath)
    found: set[Path] = set()
    for folder in filter(os.path.isabs, search_path.split(os.pathsep)):
        found.update(_installation(Path(folder)))
    for name in SEARCH_PATH_VARIABLES:
        found.update(_absolute(each) for each in environment.get(name, "").split(os.pathsep) if each)
    # Any word may be the real program, as after `env`, or may name its script or class path.
    for word in {part for each in argv for part in (each, *re.split("[=:]", each)) if 0 < len(part) < 1024}:
        if program := shutil.which(word, path=search_path):
            found.update(_executable(_absolute(program), search_path))
        if os.path.isfile(word):  # noqa: PTH113 - Path.is_file raises for inline code that is a long word.
            found.update(_named_file(_absolute(word)))
        elif os.path.isdir(word) and _is_project(Path(word)):  # noqa: PTH112
            found.add(_absolute(word))
    return sorted(path for path in found if os.path.exists(path) and not is_shared_folder(path))  # noqa: PTH110


def is_shared_folder(folder: Path) -> bool:
    """Whether a folder holds much besides one program, as the home folder and those above it do."""
    home, real = Path.home().resolve(), folder.resolve()
    common = ("/home", "/tmp", "/var/tmp", "/run", "/etc", "/var", "/mnt", "/media", tempfile.gettempdir())
    of_the_user = (".config", ".local", ".local/share", ".cache", "Desktop", "Documents", "Downloads")
    return home.is_relative_to(real) or real in (*map(Path, common), *(home / name for name in of_the_user))


def _absolute(path: str | Path) -> Path:
    """Unlike `Path.resolve`, this keeps links, since a program may be known by the name of its link."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _executable(program: Path, search_path: str, depth: int = 0) -> Iterator[Path]:
    """Yields a program's installation, and that of each link and interpreter behind it."""
    if depth > 10:
        return
    yield program
    yield from _installation(program.parent)
    if program.is_symlink():
        yield from _executable(_absolute(program.parent / program.readlink()), search_path, depth + 1)
        return
    with suppress(OSError), program.open("rb") as file:
        opening = os.fsdecode(file.read(512))
        if opening.startswith("#!"):
            yield from _named_file(program)
            # If the interpreter's path is long or holds a space, pip writes it on a second line.
            for word in [*opening[2:].partition("\n")[0].split(), *_QUOTED_PATH.findall(opening)[:1]]:
                if "\0" not in word and (interpreter := shutil.which(word, path=search_path)):
                    yield from _executable(_absolute(interpreter), search_path, depth + 1)


def _installation(folder: Path) -> Iterator[Path]:
    """Yields a folder of programs with what they load: `lib` beside `bin`, for example."""
    yield folder
    prefix = folder.parent
    if folder.name == "shims":  # The shims of pyenv and the like start the programs that they manage.
        yield prefix
    elif folder.name == ".bin":
        yield from _named_file(folder)
    elif folder.name in ("bin", "sbin") and prefix != Path.home() and not folder.is_relative_to("/usr/bin"):
        yield from (prefix / part for part in _PARTS_OF_AN_INSTALLATION)
        if not is_shared_folder(prefix):
            yield prefix / "share"
        with suppress(OSError):
            yield from _python_environment(prefix)


def _python_environment(prefix: Path) -> Iterator[Path]:
    """Yields the source folders of a virtual environment's editable installs, and its base Python."""
    for packages in prefix.glob("lib/python*/site-packages"):
        for file in packages.glob("*.pth"):
            lines = os.fsdecode(file.read_bytes()).splitlines()
            yield from (Path(line) for line in lines if line.startswith("/"))
        for finder in packages.glob("__editable__*.py"):
            for module in _QUOTED_PATH.findall(os.fsdecode(finder.read_bytes())):
                yield from (Path(module), Path(f"{module}.py"))
    for base in re.findall(r"(?m)^home\s*=\s*(/.*)", os.fsdecode((prefix / "pyvenv.cfg").read_bytes())):
        if Path(base).parent != prefix:
            yield from _installation(Path(base))


def _named_file(file: Path) -> Iterator[Path]:
    """Yields a file that the command names, and for a script also the project that it imports from."""
    for place in dict.fromkeys((file, file.resolve())):
        yield place
        if place.suffix not in _SCRIPT_SUFFIXES and "node_modules" not in place.parts:
            continue
        project = next(filter(_is_project, place.parents), place.parent)
        yield place.parent if is_shared_folder(project) else project
        yield from (folder / "node_modules" for folder in place.parents)


def _is_project(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in _PROJECT_FILES)  # noqa: PTH110
