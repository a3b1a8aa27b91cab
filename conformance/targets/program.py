"""Tells which programs a command starts, without running any of them."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

LAUNCHERS: Final = (
    *("npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "deno", "uv", "uvx", "pipx", "poetry", "pdm", "hatch"),
    *("go", "cargo", "dotnet", "mvn", "mvnw", "gradle", "gradlew", "jbang", "swift", "nix", "make"),
)
"""Programs that may download or build a program before they start it."""
RUNTIME: Final = re.compile(r"(python|pypy|node|nodejs|bun|tsx|ruby|php|perl|lua|java|docker|podman)[\d.]*")
SHELLS: Final = ("sh", "bash", "dash", "zsh")

_WRAPPERS: Final = ("env", "exec", "nice", "nohup", "timeout", "stdbuf", "then", "else", "do")
_ASSIGNMENT: Final = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_MAX_SCRIPT_BYTES: Final = 32 << 20


class Program:
    """The program that a command starts, seen through `env`, `sh -c` and shell scripts."""

    def __init__(self, words: Sequence[str]) -> None:
        self.variables: dict[str, str] = {}
        self.scripts: list[Path] = []
        self.commands = list(self._unwrap(words))
        """The words of each simple command, without its variables and wrappers."""

    def first_run_of(self, names: Collection[str]) -> str | None:
        """Returns the first of these programs that the command runs."""
        return next((name for words in self.commands if (name := Path(words[0]).name) in names), None)

    def portable_words(self) -> list[str]:
        """Returns the command's words without the paths that are specific to a machine."""
        words = []
        for program, *arguments in self.commands:
            runtime = RUNTIME.fullmatch(Path(program).name)
            words.append(runtime[1] if runtime else Path(program).name)
            words += [re.sub(r"^([\w-]+=)?/.*", r"\1PATH", word) for word in arguments]
        return words

    def locate(self, word: str) -> Path | None:
        found = word if is_file(word) else shutil.which(word, path=self.variables.get("PATH"))
        return Path(found) if found else None

    def _unwrap(self, words: Sequence[str]) -> Iterator[list[str]]:
        rest = list(words)
        while rest and (_ASSIGNMENT.fullmatch(rest[0]) or Path(rest[0]).name in _WRAPPERS):
            if assignment := _ASSIGNMENT.fullmatch(rest.pop(0)):
                self.variables[assignment[1]] = assignment[2]
            while rest and re.match(r"-|[\d.]+[smh]?$", rest[0]):  # These are the wrapper's own options.
                del rest[: 2 if rest[0] in ("-u", "--unset") else 1]
        if not rest:
            return
        is_shell = Path(rest[0]).name in SHELLS
        if is_shell and len(rest) > 2 and re.fullmatch(r"-\w*c", rest[1]):
            yield from self._unwrap_script(rest[2], Path())
            return
        script = self.locate(rest[1] if is_shell and rest[1:] else rest[0])
        # A version manager's shim or a system's wrapper is not the program.
        is_new = script not in self.scripts
        if (
            script
            and is_new
            and not is_system_file(script)
            and (is_shell or interpreter_of(script) in SHELLS)
        ):
            self.scripts.append(script)
            yield from self._unwrap_script(text_of(script), script.parent)
            yield [script.name, *rest[2 if is_shell else 1 :]]
        else:
            yield rest

    def _unwrap_script(self, text: str, folder: Path) -> Iterator[list[str]]:
        own_folder = r"""\$\(dirname "?\$0"?\)|\$\{0%/\*\}|\$basedir"""
        text = re.sub(own_folder, lambda _: str(folder), text.replace("\\\n", " "))
        for line in re.split(r"\n|;|&&|\|\|?", text):
            with suppress(ValueError):  # A quotation goes on past this line.
                yield from self._unwrap(shlex.split(line, comments=True))


def interpreter_of(file: Path) -> str:
    """Returns the name of the program in a script's `#!` line, or "" for any other file."""
    start = text_of(file, 512)
    line = re.match(r"#! *(?:\S*/env +(?:-\S+ +)*)?(\S+)", start)
    if line and "'''exec'" in start:  # pip starts Python through sh when its path is long.
        return "python"
    return Path(line[1]).name if line else ""


def is_system_file(file: Path) -> bool:
    return str(file.parent) in ("/bin", "/sbin", "/usr/bin", "/usr/sbin") or file.parent.name == "shims"


def text_of(file: Path, limit: int = _MAX_SCRIPT_BYTES) -> str:
    with suppress(OSError), file.open("rb") as stream:
        return stream.read(limit).decode(errors="replace")
    return ""


def is_file(path: str | Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a word as long as inline code)
