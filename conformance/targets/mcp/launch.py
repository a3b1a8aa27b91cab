"""How an MCP server is started: its command, environment and confinement, as the user's settings ask."""

import os
import shlex
import shutil
import socket
from collections.abc import Callable, Iterable
from contextlib import ExitStack, chdir
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import SplitResult, urlsplit

from conformance.core.errors import CannotRun
from conformance.core.secrets import (
    TOKEN,
    TOKEN_VARIABLES,
    is_secret,
    public_command,
    secrets_in_command,
    with_stand_ins,
)
from conformance.core.settings import Settings
from conformance.providers.listener import EVERY_HOST
from conformance.providers.proxy import Proxy
from conformance.targets.command import command_digest, missing_script, split_command
from conformance.targets.confinement import bubblewrap
from conformance.targets.confinement.needed_files import files_of_program
from conformance.targets.confinement.planted import PlantedFiles
from conformance.targets.confinement.program_watch import ProgramWatch
from conformance.targets.confinement.scratch import Scratch
from conformance.targets.digest import digest_of
from conformance.targets.mcp import elsewhere, environment
from conformance.targets.mcp.packages import FetchedPackage, fetch_for
from conformance.targets.network import Start, start_isolated, why_shared
from conformance.targets.process import LineProcess, cannot_start
from conformance.targets.program import Program
from conformance.targets.program_source import source_files

if TYPE_CHECKING:
    from conformance.targets.mcp.client_config import ConfiguredServer

_USUAL_PORTS = (80, 443, 8443, 8444)
"""The proxy also listens on these, for a server that ignores the proxy environment variables.

The checks of redirects use 8443 and 8444.
"""


@dataclass
class ServerProcess:
    """A started server, with everything that must be cleaned up when it ends."""

    process: LineProcess
    inner_pid: int
    """The id of a process inside the server's private network."""
    scratch: Scratch
    cleanup: ExitStack
    url: SplitResult
    token: str | None
    programs: ProgramWatch | None = None
    planted: PlantedFiles | None = None


@dataclass(frozen=True)
class ServerLauncher:
    """Everything that is needed to start an MCP server, any number of times."""

    command: str = field(repr=False)
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    """The environment variables that the user adds."""
    token_variables: tuple[str, ...] = TOKEN_VARIABLES
    mounts: tuple[Path, ...] = ()
    why_unconfined: str = ""
    url: SplitResult = field(default=urlsplit(""))
    """The address at which the server listens. If it is empty, the server reads its standard input."""
    folder: Path = field(default_factory=Path.cwd)
    configured: "ConfiguredServer | None" = field(default=None, repr=False)
    package: FetchedPackage | None = None

    @classmethod
    def of(cls, settings: Settings, announce: Callable[[str], None] = lambda line: None) -> Self:
        """Builds a launch from settings. An audit runs untrusted code, so it alone insists on a sandbox."""
        environment.check_token_variables(settings.token_env)
        token_variables = settings.token_env or TOKEN_VARIABLES
        variables = environment.users_variables(settings.env, token_variables)
        command, folder, configured = settings.mcp or "", Path.cwd(), None
        if settings.mcp_config:
            from conformance.targets.mcp.client_config import read_server

            configured = read_server(
                Path(settings.mcp_config), settings.server, variables, settings.token_env
            )
            command, folder = shlex.join(configured.words), configured.folder
            variables, token_variables = configured.variables | variables, configured.token_variables
        with chdir(folder):
            elsewhere.check_command(words := _words_of(command, token_variables))
        url = elsewhere.private_url(settings.mcp_url, _USUAL_PORTS) if settings.mcp_url else urlsplit("")
        why_unconfined = "--unconfined was given" if settings.unconfined else bubblewrap.why_unavailable()
        if why_unconfined and settings.audit and not settings.unconfined:
            raise CannotRun(
                f"an audit confines the server, but {why_unconfined}.\n{bubblewrap.HOW_TO_GET_IT}\n"
                "--unconfined runs it anyway. It then has your rights on files, and gets hostile paths."
            )
        if missing := next((path for path in settings.mount if not Path(path).exists()), None):
            raise CannotRun(f"--mount: there is no file or folder {missing}")
        mounts = (each for path in settings.mount for each in (os.path.abspath(path), os.path.realpath(path)))  # noqa: PTH100
        mounted = tuple(map(Path, mounts))
        with chdir(folder):
            package = fetch_for(words, announce)
        return cls(
            command, variables, token_variables, mounted, why_unconfined, url, folder, configured, package
        )

    @property
    def label(self) -> str:
        return public_command(self.command, self.token_variables)

    def digest(self) -> str:
        with chdir(self.folder):
            digest = command_digest(self.label)
        return digest_of(f"{digest} {self.package.digest}", {}) if self.package else digest

    @property
    def offers_only_githubs_variables(self) -> bool:
        """Whether the token goes only into GitHub's usual variables, as the user has named no other place."""
        return TOKEN not in self.label and set(self.token_variables) <= set(TOKEN_VARIABLES)

    @property
    def is_confined(self) -> bool:
        return not self.why_unconfined

    @property
    def has_private_network(self) -> bool:
        return self.is_confined or not why_shared()

    def facts(self) -> dict[str, str]:
        network = f"the machine's own, not loopback only: {why_shared()}"
        confinement = f"no, because {self.why_unconfined}; the server had your rights on files"
        facts = {
            "Confined": "by bubblewrap" if self.is_confined else confinement,
            "Network": "loopback only" if self.has_private_network else network,
        }
        facts |= {"Fetched": self.package.release} if self.package else {}
        facts |= {"Address": public_command(self.url.geturl())} if self.url.scheme else {}
        return facts | (self.configured.facts() if self.configured else {})

    def source_files(self) -> list[Path]:
        with chdir(self.folder):
            return [file.absolute() for file in source_files(Program(self.argv)).values()]

    def secrets(self) -> list[str]:
        """Returns the user's real secrets that the server may learn from this launch."""
        added = (value for name, value in self.variables.items() if is_secret(name, value))
        typed = secrets_in_command(f"{self.command} {self.url.geturl()}", self.token_variables)
        replaced = self.configured.real_secrets if self.configured else ()
        return [*added, *typed, *replaced, *environment.secrets_in_dotenv_files(self.folder)]

    def start(
        self, start: Start, proxy: Proxy, token: str | None, ports: Iterable[int] = (), marker: str = ""
    ) -> ServerProcess:
        """Starts the server behind the proxy. With no `token`, the token's variables are not set.

        With a `marker`, files that hold it are planted, and the programs that the server starts are watched.
        """
        argv = [word.replace(TOKEN, token or "") for word in self.argv]
        variables = {name: value.replace(TOKEN, token or "") for name, value in self._variables.items()}
        if self.package:
            variables["PATH"] = os.pathsep.join(
                [str(self.package.programs), variables.get("PATH", os.defpath)]
            )
        variables = environment.with_proxy(variables, proxy, self.is_confined)
        variables |= {} if token is None else dict.fromkeys(self.token_variables, token)
        addresses = [f"tcp:127.0.0.1:{proxy.port}"]
        with chdir(self.folder), ExitStack() as cleanup:
            cleanup.callback((scratch := Scratch()).close)
            planted = PlantedFiles(scratch, marker) if marker else None
            programs = ProgramWatch() if marker and self.is_confined else None
            if self.is_confined:
                addresses += ["udp:127.0.0.1:53", *(f"tcp:{EVERY_HOST}:{n}" for n in {*_USUAL_PORTS, *ports})]
                readable = [*self._program_files, *self.mounts, proxy.ca_file.parent]
                process, pid, sockets = bubblewrap.start_confined(
                    start,
                    argv,
                    variables,
                    addresses,
                    scratch,
                    readable,
                    proxy.ca_file,
                    programs,
                    self._hidden,
                )
            else:
                start = partial(
                    start, env=variables | {"HOME": str(scratch.home), "TMPDIR": str(scratch.tmp)}
                )
                process, sockets = self._start_unconfined(start, argv, addresses, scratch)
                pid = process.pid
            cleanup.callback(proxy.listen_also(sockets).close)
            cleanup.callback(process.kill)
            return ServerProcess(process, pid, scratch, cleanup.pop_all(), self.url, token, programs, planted)

    def explain_failed_start(self, log: str) -> str:
        """Returns advice for a server that did not start. Raises CannotRun if its script does not exist."""
        if script := missing_script(self.argv, self.folder, log):
            raise CannotRun(f"cannot start {self.argv[0]!r}: there is no file {script!r} in {self.folder}")
        advice = ["Its environment starts empty: --env NAME adds a variable, and --token-env NAME the token."]
        advice += ["It reads only its program and this folder: --mount PATH shows more."] * self.is_confined
        advice += ["It has no network, so install first what it would download."] * self.has_private_network
        advice += ["If it speaks HTTP, --mcp-url URL says where it listens."] * (not self.url.scheme)
        return " ".join(advice)

    def _start_unconfined(
        self, start: Start, argv: list[str], addresses: list[str], scratch: Scratch
    ) -> tuple[LineProcess, list[socket.socket]]:
        here = Path.cwd()
        left_out = scratch.copy_working_folder(here)
        # The copies are emptied before any link is made, since a link would lead to the user's own file.
        for file in self._hidden:
            if file.is_relative_to(here) and (copy := scratch.work / file.relative_to(here)).is_file():
                copy.unlink()
                copy.touch()
        for entry in left_out:
            if entry.name in ("node_modules", ".venv", "venv"):
                (scratch.work / entry.name).symlink_to(entry)
        # A file that the command names, and that has no copy, is used where it is.
        argv = [
            str(here / word) if os.path.isfile(word) and not (scratch.work / word).exists() else word  # noqa: PTH113
            for word in argv
        ]
        start = partial(start, cwd=scratch.work)
        return start_isolated(start, argv, addresses) if self.has_private_network else (start(argv), [])

    @property
    def _hidden(self) -> tuple[Path, ...]:
        return self.configured.files_with_secrets if self.configured else ()

    @cached_property
    def _variables(self) -> dict[str, str]:
        return environment.runtime_variables() | self.variables

    @cached_property
    def argv(self) -> list[str]:
        if self.package:
            return list(self.package.argv)
        argv = _words_of(self.command, self.token_variables)
        with chdir(self.folder):
            if not shutil.which(argv[0], path=self._variables.get("PATH", os.defpath)):
                reason = "Permission denied" if os.path.exists(argv[0]) else "No such file or directory"  # noqa: PTH110
                raise cannot_start(split_command(self.label)[0], reason)
        return argv

    @cached_property
    def _program_files(self) -> list[Path]:
        if not self.package:
            return files_of_program(self.argv, self._variables)
        # The links and `.pth` files of an untrusted package must not decide what it may read.
        words = [self.package.runtime, *_words_of(self.command, self.token_variables)[1:]]
        return [self.package.folder, *files_of_program(words, self._variables)]


def _words_of(command: str, token_variables: Iterable[str]) -> list[str]:
    """Splits the command into words, with the placeholder TOKEN in place of any real token."""
    typed = secrets_in_command(command, token_variables)
    return split_command(
        with_stand_ins(command, {value: word for value, word in typed.items() if word == TOKEN})
    )
