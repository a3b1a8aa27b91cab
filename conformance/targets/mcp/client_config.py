"""Reads a server from the settings file of an MCP client, and replaces the secrets that it holds."""

import io
import os
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import msgspec
import pyjson5
from dotenv import dotenv_values

from conformance.core.documents import read_document
from conformance.core.errors import CannotRun, suggestion
from conformance.core.jsonvalue import Json, lookup
from conformance.core.secrets import (
    TOKEN,
    TOKEN_VARIABLES,
    is_github_token,
    made_up_like,
    names_a_secret,
    replace_secrets,
)
from conformance.targets.mcp.elsewhere import already_running
from conformance.targets.program import SHELLS, text_of

_MAX_BYTES = 32 << 20
_PROJECT_FILES = (".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json", ".roo/mcp.json")
"""The files in which clients keep a project's servers. Several of them often hold the same token."""
_REFERENCE = re.compile(r"\$\{([^{}]*)\}")
_VARIABLE = re.compile(r"(?P<prefix>env:)?(?P<name>[A-Za-z_]\w*)(?::-(?P<default>.*))?", re.DOTALL)
_UNREAD = re.compile(r"unread\d+secret0123456789abcdef")
"""Matches the placeholder for a secret that the file only refers to, and that is never read."""
_DISTINCT_LENGTH = 16
"""A secret this long is replaced wherever it occurs. A shorter one may also be an ordinary word."""


class _Entry(msgspec.Struct, rename="camel"):
    command: str = ""
    args: list[str | int | float] = []
    env: dict[str, str | int | float | bool | None] | None = None
    env_file: str | None = None
    cwd: str | None = None
    url: str | None = None
    server_url: str | None = None
    http_url: str | None = None


@dataclass(frozen=True)
class ConfiguredServer:
    """A server as a client's settings file describes it, with its secrets replaced by made-up values."""

    words: list[str]
    variables: dict[str, str]
    token_variables: tuple[str, ...]
    folder: Path
    files_with_secrets: tuple[Path, ...]
    real_secrets: tuple[str, ...]
    """The server never gets these. They are redacted from the output in case it finds one elsewhere."""
    replaced: dict[str, bool]
    """Each variable or flag that held a secret, and whether it now holds the token."""

    def facts(self) -> dict[str, str]:
        places = (f"{name} (the token)" if is_token else name for name, is_token in self.replaced.items())
        return {"Made up": ", ".join(places)} if self.replaced else {}


def read_server(
    path: Path, name: str | None, given: Mapping[str, str], token_variables: tuple[str, ...]
) -> ConfiguredServer:
    """Reads one server. `given` and `token_variables`, from `--env` and `--token-env`, override the file."""
    document = read_document(path, dict[str, Any], syntax=".json", max_bytes=_MAX_BYTES, parse=_parse)
    servers = _servers_in(document)
    name = _chosen(path, list(servers), name)
    try:
        # Cline may keep the command one level down.
        nested = lookup(servers[name], "transport")
        entry = msgspec.convert(nested if isinstance(nested, dict) else servers[name], _Entry)
        expander = _VariableExpander(path, document, given, {*(token_variables or TOKEN_VARIABLES)})
        return _configured(entry, expander, token_variables, _files_with_secrets(path, servers, expander))
    except (CannotRun, msgspec.ValidationError) as error:
        raise CannotRun(f"{path}: server `{name}`: {error}") from None


def _parse(data: bytes) -> Json:
    text = data.decode("utf-8-sig")
    try:
        return pyjson5.decode(text)
    except pyjson5.Json5DecoderException as error:  # The error's own text quotes the file, with its secrets.
        problem, _, rest = str(error.message).partition(" near ")
        lines = text[: int(rest.partition(",")[0] or 0)].split("\n")
        problem = re.sub(
            r"U\+(\w{4})", lambda code: repr(chr(int(code[1], 16))), problem.replace(" b'", " '")
        )
        raise ValueError(f"{problem} at line {len(lines)}, column {len(lines[-1])}") from None


def _servers_in(document: dict[str, Json]) -> dict[str, Json]:
    """Returns the servers by name, from every place where Claude, VS Code and other clients keep them."""
    projects = document["projects"] if isinstance(document.get("projects"), dict) else {}
    here = Path.cwd()
    tables = [
        *(document.get(key) for key in ("mcpServers", "servers", "mcp.servers")),
        *(lookup(document, path) for path in ("mcp.servers", "settings.mcp.servers")),
        *(lookup(projects.get(str(folder)), "mcpServers") for folder in (*reversed(here.parents), here)),
    ]
    return {name: entry for table in tables if isinstance(table, dict) for name, entry in table.items()}


def _chosen(path: Path, names: list[str], name: str | None) -> str:
    if not names:
        raise CannotRun(f"{path}: there is no server under `mcpServers`, `servers` or `mcp.servers`")
    if name is None and len(names) > 1:
        raise CannotRun(f"{path} has several servers. Choose one with --server: {', '.join(names)}")
    if name is not None and name not in names:
        raise CannotRun(f"{path} has no server `{name}`.{suggestion(name, names)} It has: {', '.join(names)}")
    return names[0] if name is None else name


class _VariableExpander:
    """Expands `${...}` as the clients do, but reads no secret from the environment, a prompt or a file."""

    def __init__(
        self, path: Path, document: Json, given: Mapping[str, str], token_variables: set[str]
    ) -> None:
        self.given = given
        self.token_variables = token_variables
        self.workspace = _workspace_of(path)
        self.unread_files: list[Path] = []
        self.unread_secrets: dict[str, str] = {}
        """Maps each placeholder to the name of the secret that it stands for."""
        self.left_to_a_shell: set[str] = set()
        lists = (lookup(document, key) for key in ("inputs", "mcp.inputs", "settings.mcp.inputs"))
        inputs = (
            each for found in lists if isinstance(found, list) for each in found if isinstance(each, dict)
        )
        self._inputs = {str(each.get("id")): each for each in inputs}
        roots = ("workspaceFolder", "workspaceRoot", "cwd", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT")
        self._predefined = dict.fromkeys(roots, str(self.workspace)) | {
            "workspaceFolderBasename": self.workspace.name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }

    def expand(self, text: str, holder: str = "") -> str:
        """Expands the references in `text`, which is the value of the variable or flag `holder`."""
        return _REFERENCE.sub(lambda found: self._value_of(found[1], holder), text)

    def path(self, text: str) -> Path:
        return self.workspace / os.path.expanduser(self.expand(text))  # noqa: PTH111 - It never raises.

    def _value_of(self, reference: str, holder: str) -> str:
        kind, _, name = reference.partition(":")
        is_for_a_secret = names_a_secret(holder) or holder in self.token_variables
        if reference in self._predefined:
            return self._predefined[reference]
        if kind == "file" and name:
            self.unread_files.append(self.path(name))
            return self._unread(holder)
        if kind == "input" and name:
            prompt = self._inputs.get(name, {})
            if is_for_a_secret or prompt.get("password") or names_a_secret(name):
                return self._unread(name)
            if (value := self.given.get(name, prompt.get("default"))) is None:
                raise CannotRun(f"the client would ask for `{name}`. Give it with --env {name}=VALUE")
            return str(value)
        if not (variable := _VARIABLE.fullmatch(reference)):
            raise CannotRun(
                f"only the client knows `${{{reference}}}`. Write its value into a copy of the file"
            )
        name, default = variable["name"], variable["default"]
        if name in self.left_to_a_shell and not variable["prefix"]:
            return f"${{{reference}}}"
        if is_for_a_secret or names_a_secret(name) or name in self.token_variables:
            return self._unread(name)
        value = self.given.get(name, os.environ.get(name))
        if value is None and default is None and not variable["prefix"]:
            raise CannotRun(f"the variable {name} is not set. Export it, or give --env {name}=VALUE")
        return value or default or ""

    def _unread(self, name: str) -> str:
        known = (word for word, each in self.unread_secrets.items() if each == name)
        word = next(known, f"unread{len(self.unread_secrets)}secret0123456789abcdef")
        self.unread_secrets[word] = name
        return word


def _workspace_of(path: Path) -> Path:
    """Returns the workspace folder: the project for a project's file, and else the current folder."""
    folder = Path(os.path.abspath(path)).parent  # noqa: PTH100 - A linked file belongs where the link is.
    if folder.name in (".vscode", ".cursor", ".roo", ".windsurf"):
        folder = folder.parent
    elif path.name != ".mcp.json" and path.suffix != ".code-workspace":
        return Path.cwd()
    return Path.cwd() if folder == Path.home() else folder.resolve()


def _files_with_secrets(
    path: Path, servers: Mapping[str, Json], expander: _VariableExpander
) -> Iterator[Path]:
    yield from (path, *(expander.workspace / name for name in _PROJECT_FILES), *map(Path, _PROJECT_FILES))
    for entry in servers.values():
        if isinstance(env_file := lookup(entry, "envFile"), str):
            with suppress(CannotRun):  # What is wrong with another server is no reason to stop.
                yield expander.path(env_file)
    yield from expander.unread_files


def _configured(
    entry: _Entry, expander: _VariableExpander, token_variables: tuple[str, ...], files: Iterator[Path]
) -> ConfiguredServer:
    if not entry.command:
        url = entry.url or entry.server_url or entry.http_url
        raise already_running(url) if url else CannotRun("it has no `command`")
    variables = _variables_of(entry, expander)
    folder = expander.path(entry.cwd or ".")
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises for an overlong name.
        raise CannotRun(f"its `cwd`, {folder}, is not a folder")
    arguments = _arguments_of(entry, expander, variables)
    secrets = _SecretReplacer([*variables.items(), *arguments], expander, may_choose=not token_variables)
    words = [secrets.replaced_in(holder, word) for holder, word in arguments]
    variables = {name: secrets.replaced_in(name, value) for name, value in variables.items()}
    if "\0" in "".join([*words, *variables, *variables.values()]) or any("=" in name for name in variables):
        raise CannotRun("it has a NUL character, or a `=` in the name of a variable")
    if secrets.token_is_for_another_api:
        token_variables = tuple(name for name, value in variables.items() if value == TOKEN)
    else:
        token_variables = token_variables or TOKEN_VARIABLES
    files = chain(files, _dotenv_files_with(secrets.real, folder))
    return ConfiguredServer(
        words,
        {name: value for name, value in variables.items() if name not in expander.token_variables},
        token_variables,
        folder.resolve(),
        tuple({file.resolve(): None for file in files if os.path.isfile(file)}),  # noqa: PTH113
        secrets.real,
        secrets.replaced,
    )


def _dotenv_files_with(secrets: Collection[str], folder: Path) -> Iterator[Path]:
    """Yields the `.env` files that hold one of the secrets, since a server often loads them by itself."""
    for file in filter(Path.is_file, folder.glob(".env*")):
        text = text_of(file)
        if any(secret in text for secret in secrets if len(secret) >= _DISTINCT_LENGTH):
            yield file


def _variables_of(entry: _Entry, expander: _VariableExpander) -> dict[str, str]:
    written: dict[str, Json] = {}
    if entry.env_file:
        written |= read_document(expander.path(entry.env_file), dict[str, Any], syntax=".json", parse=_dotenv)
    written |= entry.env or {}
    return {
        name: expander.expand(value if isinstance(value, str) else str(value).lower(), name)
        for name, value in written.items()
        if value is not None and name not in expander.given
    }


def _dotenv(data: bytes) -> Json:
    return dict(dotenv_values(stream=io.StringIO(data.decode("utf-8-sig")), interpolate=False))


def _arguments_of(
    entry: _Entry, expander: _VariableExpander, variables: Mapping[str, str]
) -> list[tuple[str, str]]:
    """Returns a pair for each word of the command: the flag whose value it is, or "", and the word."""
    words = [entry.command, *map(str, entry.args)]
    if [word.lower() for word in words[:2]] == ["cmd", "/c"] and words[2:]:  # Windows needs this for npx.
        del words[:2]
    expander.left_to_a_shell = set(variables) if Path(words[0]).name in SHELLS else set()
    arguments = []
    for before, word in pairwise(["", *words]):
        holder = before if re.fullmatch(r"--?[\w-]+", before) and not word.startswith("-") else ""
        arguments.append((holder, expander.expand(word, holder)))
    program = os.path.expanduser(arguments[0][1])  # noqa: PTH111
    # Some clients take the whole command line in `command`.
    is_a_line = " " in program and not entry.args and not os.path.exists(expander.workspace / program)  # noqa: PTH110
    if is_a_line:
        with suppress(ValueError):
            first, *rest = shlex.split(entry.command) or [""]
            if rest:
                return _arguments_of(_Entry(first, list(rest)), expander, variables)
    return [("", program), *arguments[1:]]


class _SecretReplacer:
    """Finds the secrets among a server's variables and words, and decides which of them is the token."""

    def __init__(self, values: list[tuple[str, str]], expander: _VariableExpander, may_choose: bool) -> None:
        self._token_variables = expander.token_variables
        self._names: dict[str, set[str]] = {}
        for holder, value in values:
            self._replace(holder, value, self._note)
        for word, name in expander.unread_secrets.items():
            self._names.get(word, set()).add(name)
        self._tokens = {
            secret
            for secret, names in self._names.items()
            if names & self._token_variables or (may_choose and is_github_token(secret))
        }
        self.token_is_for_another_api = False
        if may_choose and not self._tokens:
            self._tokens = self._likeliest_token()
            names = (name.lower() for secret in self._tokens for name in self._names[secret])
            self.token_is_for_another_api = bool(self._tokens) and not any("github" in name for name in names)
        self.real = tuple(secret for secret in self._names if not _UNREAD.search(secret))
        self.replaced: dict[str, bool] = {}

    def replaced_in(self, holder: str, value: str) -> str:
        def stand_in(name: str, secret: str) -> str:
            self.replaced[holder or name or "an argument"] = secret in self._tokens
            return TOKEN if secret in self._tokens else made_up_like(secret)

        return self._replace(holder, value, stand_in)

    def _replace(self, holder: str, value: str, stand_in: Callable[[str, str], str]) -> str:
        if holder in self._token_variables:
            return stand_in(holder, value or holder)
        value = replace_secrets(holder, value, stand_in)
        for secret in list(self._names):
            if len(secret) >= _DISTINCT_LENGTH and secret in value:
                value = value.replace(secret, stand_in("", secret))
        return value

    def _note(self, name: str, secret: str) -> str:
        self._names.setdefault(secret, set()).add(name)
        return ""

    def _likeliest_token(self) -> set[str]:
        """Returns the only secret that is named as a token, or else the only one that is named as a key."""
        for ending in (("token", "pat", "authorization"), ("key",)):
            found = {
                secret
                for secret, names in self._names.items()
                if any(names_a_secret(name) and name.lower().endswith(ending) for name in names)
            }
            if found:
                return found if len(found) == 1 else set()
        return set()
