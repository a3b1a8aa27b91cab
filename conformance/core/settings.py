"""The settings of a run: `[tool.ghconform]` in pyproject.toml, overridden by flags."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from conformance.core.documents import Text, read_document
from conformance.core.errors import CannotRun, suggestion

_SERVERS = ("mcp", "mcp_config")
TARGETS = ("python", "exec", "wasm", "package", *_SERVERS)
TARGET_OPTIONS = {
    "in_process": ("python",),
    "sandbox": ("wasm", "package"),
    "digests": ("package",),
    "digest_of": ("python", "exec", *_SERVERS),
    "server": ("mcp_config",),
    "mcp_url": _SERVERS,
    "env": _SERVERS,
    "token_env": _SERVERS,
    "mount": _SERVERS,
    "unconfined": _SERVERS,
}
"""Maps each option to the kinds of target that it applies to."""
_DEPENDENT_OPTIONS = {"sources": ("recorded",), "audit": (*_SERVERS, "package")}
"""Maps each further option to the settings of which it needs one."""
REPORTS = ("json", "junit", "markdown", "html", "sarif", "coverage", "write_allow_list")
MAX_JOBS = 256
MAX_TIMEOUT = 86_400

_PATHS = ("wasm", "package", "mcp_config", "digests", "arguments", "known_failures", "save_cases", *REPORTS)
_LISTS_OF_PATHS = ("cases", "contract", "digest_of", "mount")
PATH_SETTINGS = (*_PATHS, *_LISTS_OF_PATHS)


class Settings(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """Each field is a flag of `ghconform certify`, and a key of `[tool.ghconform]`."""

    version: Literal[1] = 1

    python: Text | None = None
    exec: Text | None = None
    wasm: Text | None = None
    package: Text | None = None
    mcp: Text | None = None
    mcp_config: Text | None = None
    server: Text | None = None
    mcp_url: Text | None = None
    in_process: bool = False
    sandbox: bool = False
    digests: Text | None = None
    digest_of: tuple[Text, ...] = ()
    env: tuple[Text, ...] = ()
    token_env: tuple[Text, ...] = ()
    mount: tuple[Text, ...] = ()
    unconfined: bool = False
    timeout: Annotated[float, Meta(gt=0, le=MAX_TIMEOUT)] | None = None

    audit: bool = False
    audience: tuple[Text, ...] = ()
    skip_tools: tuple[Text, ...] = ()
    arguments: Text | None = None
    expect_read_only: bool = False
    expect_scope: tuple[Text, ...] = ()

    contract: tuple[Text, ...] = ()
    recorded: bool = False
    sources: tuple[Text, ...] = ()
    cases: tuple[Text, ...] = ()
    seed: Annotated[int, Meta(ge=0, lt=2**53)] | None = None
    examples: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None

    only: tuple[Text, ...] = ()
    tools: tuple[Text, ...] = ()
    accept_gap: tuple[Text, ...] = ()
    strict: bool = False
    known_failures: Text | None = None
    fail_fast: bool = False
    jobs: Annotated[int, Meta(ge=1, le=MAX_JOBS)] | None = None

    json: Text | None = None
    junit: Text | None = None
    markdown: Text | None = None
    html: Text | None = None
    sarif: Text | None = None
    coverage: Text | None = None
    write_allow_list: Text | None = None
    save_cases: Text | None = None

    @property
    def call_timeout(self) -> float:
        """The seconds that one call may take. By default a component gets 60, as it does in IronClaw."""
        return self.timeout or (60.0 if self.wasm or self.package else 30.0 if self.names_a_server else 10.0)

    @property
    def names_a_server(self) -> bool:
        """Whether the target is an MCP server."""
        return bool(self.mcp or self.mcp_config)

    @property
    def names_a_target(self) -> bool:
        return any(getattr(self, name) for name in TARGETS)


def key_of(field: str) -> str:
    return field.replace("_", "-")


def find_settings(start: Path) -> Settings | None:
    path = find_settings_file(start)
    return read_settings(path) if path else None


def find_settings_file(start: Path) -> Path | None:
    """Returns the nearest pyproject.toml at or above `start` that has a `[tool.ghconform]` table."""
    candidates = (folder / "pyproject.toml" for folder in (start, *start.parents))
    return next((path for path in candidates if path.is_file() and read_settings(path)), None)


class _Tools(Struct):
    ghconform: dict[str, Any] | None = None


class _Project(Struct):
    tool: _Tools = msgspec.field(default_factory=_Tools)


def read_settings(path: Path) -> Settings | None:
    """Reads a file's `[tool.ghconform]`, if it has one. Paths in it are relative to the file's folder."""
    table = read_document(path, _Project, syntax=".toml").tool.ghconform
    if table is None:
        return None
    keys = Settings.__struct_encode_fields__
    try:
        if unknown := next((key for key in table if key not in keys), None):
            raise CannotRun(f"unknown key `{unknown}`.{suggestion(unknown, keys)}")
        settings = _validated(table, "")
    except CannotRun as error:
        raise CannotRun(f"{path}: [tool.ghconform]: {error}") from None

    def locate(name: str) -> str:
        return name if Path(name).is_absolute() else os.path.relpath(path.parent / name)

    located = {name: locate(value) for name in _PATHS if (value := getattr(settings, name))}
    lists = {name: tuple(map(locate, getattr(settings, name))) for name in _LISTS_OF_PATHS}
    return replace(settings, **lists, **located)


def with_flags(settings: Settings, flags: Mapping[str, Any], dashes: str = "--") -> Settings:
    """Overrides settings with flags. A flag that names a target drops the file's target and its options."""
    values = asdict(settings)
    given = {name: value for name, value in flags.items() if name in values and value is not None}
    if any(name in given for name in TARGETS):
        values = {name: value for name, value in values.items() if name not in (*TARGETS, *TARGET_OPTIONS)}
    if given.get("recorded") is False:
        del values["sources"]
    return _validated({key_of(name): value for name, value in (values | given).items()}, dashes)


def _validated(table: Mapping[str, Any], dashes: str) -> Settings:
    try:
        settings = msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        raise CannotRun(f"{dashes}{place.rstrip('`')}: {problem}") from None
    targets = [dashes + key_of(name) for name in TARGETS if getattr(settings, name)]
    if len(targets) > 1:
        raise CannotRun(f"{' and '.join(targets)} each name a target; a run has one")
    for option, owners in (TARGET_OPTIONS | _DEPENDENT_OPTIONS).items():
        if getattr(settings, option) and not any(getattr(settings, owner) for owner in owners):
            needed = " or ".join(dashes + key_of(name) for name in owners)
            raise CannotRun(f"{dashes}{key_of(option)} needs {needed}")
    return settings
