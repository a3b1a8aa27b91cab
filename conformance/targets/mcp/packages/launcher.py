"""What the commands of `npx` and `uvx` have in common."""

import hashlib
import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import ClassVar

import msgspec

from conformance.core.errors import CannotRun
from conformance.core.secrets import Secrets, public_command

STEP_SECONDS = 600
_FORMAT = 1
INSTALL_ADVICE = "If you trust it, install it yourself, and give --mcp the installed program."
_GIT = re.compile(r"(^|[@ ])(git\+|git:|git@|github:|gitlab:|bitbucket:|gist:)|\.git([#@]|$)")
ARCHIVES = (".tgz", ".tar", ".tar.gz", ".whl", ".zip")


class Receipt(msgspec.Struct):
    """Records a finished installation. It lies outside the folder that install scripts can change."""

    release: str
    digest: str
    runtime: str
    program: str
    fetched_on: date = msgspec.field(default_factory=date.today)


class Launcher(ABC):
    """A parsed command line of `npx` or `uvx`, which can install its packages into a folder."""

    name: ClassVar[str]
    programs: ClassVar[str]
    """The folder within an installation that holds its programs."""
    ignored_switches: ClassVar[tuple[str, ...]]
    """Switches that change nothing about what is installed."""
    switches: ClassVar[tuple[str, ...]] = ()
    value_options: ClassVar[dict[str, str]]
    """Maps each spelling of an option that takes a value to its long name."""

    def __init__(self, words: Sequence[str]) -> None:
        self.options: list[tuple[str, str]] = []
        rest = list(words)
        while rest and rest[0].startswith("-") and (word := rest.pop(0)) != "--":
            option, has_value, value = word.partition("=")
            if option in self.value_options and (has_value or rest):
                self.options.append((self.value_options[option], value if has_value else rest.pop(0)))
            elif option in self.switches:
                self.options.append((option, ""))
            elif option not in self.ignored_switches:
                raise CannotRun(
                    f"the harness cannot fetch with the option {option} of {self.name}. {INSTALL_ADVICE}"
                )
        if not rest:
            raise CannotRun(f"the command names no package for {self.name} to run")
        self.target, *self.arguments = rest
        self.packages = [_absolute_if_local(each) for each in self._packages()]

    @abstractmethod
    def _packages(self) -> list[str]:
        """Returns the packages to install, with the server's own first."""

    @abstractmethod
    def install(self, folder: Path) -> Receipt: ...

    def is_installed_here(self) -> bool:
        return False

    def needs_a_build(self, package: str) -> bool:
        return bool(_GIT.search(package)) or (os.path.isdir(package) and package[0] == "/")  # noqa: PTH112

    def is_pinned(self, release: str) -> bool:
        return self.packages[0].endswith((release.rpartition(" ")[2], *ARCHIVES))

    def values_of(self, option: str) -> list[str]:
        return [value for name, value in self.options if name == option]

    def passed_on(self, *except_for: str) -> list[str]:
        kept = (pair for pair in self.options if pair[0] not in except_for)
        return [f"{name}={_absolute_if_local(value)}" if value else name for name, value in kept]

    def cache_key(self) -> str:
        archives = [Path(each) for each in self.packages if each[0] == "/" and os.path.isfile(each)]  # noqa: PTH113
        contents = [hashlib.sha256(each.read_bytes()).hexdigest() for each in archives]
        key = ascii((_FORMAT, self.packages, self.target, self.passed_on(), contents))
        return f"{self.name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"

    def tool(self, name: str) -> str:
        """Finds a program on the harness's own PATH. One that a settings file names runs only confined."""
        if not (found := shutil.which(name)):
            raise CannotRun(f"fetching for {self.name} needs {name}, which is not on PATH")
        return os.path.abspath(found)  # noqa: PTH100

    def run(self, argv: Sequence[str], folder: Path, advice: Callable[[str], str] = lambda log: "") -> None:
        """Runs a step of the installation in `folder`, where no settings file of the user's can affect it."""
        variables = {name: value for name, value in os.environ.items() if name != "UV_COMPILE_BYTECODE"}
        try:
            ended = subprocess.run(
                argv, cwd=folder, env=variables, input=b"", capture_output=True, timeout=STEP_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise CannotRun(f"fetching for {self.name} took over {STEP_SECONDS} s") from None
        if ended.returncode:
            log = public_command(log_tail(ended))
            raise CannotRun(f"cannot fetch {public_command(self.packages[0])}.{advice(log)}\n{log}")


def _absolute_if_local(word: str) -> str:
    """Makes a local path absolute, since the fetch runs in another folder."""
    path = re.sub(r"^file:(//)?", "", word)
    is_local = path.startswith((".", "/")) or (path.endswith(ARCHIVES) and os.path.isfile(path))  # noqa: PTH113
    return os.path.abspath(path) if is_local else word  # noqa: PTH100


def no_program(release: str, wanted: str, programs: list[str], form: str) -> CannotRun:
    others = f" It has {', '.join(programs)}; choose with `{form}`." if programs else ""
    return CannotRun(f"{release} has no program `{wanted}`.{others}")


def log_tail(ended: subprocess.CompletedProcess[bytes]) -> str:
    return Secrets().hide(ended.stdout + ended.stderr)[-2000:].decode(errors="replace").strip()
