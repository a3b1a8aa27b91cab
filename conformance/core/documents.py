"""Reads and writes users' files. Every mistake names the file and the place."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import Json

T = TypeVar("T")

MAX_DOCUMENT_BYTES = 128 * 1024 * 1024


def _without_repeats(pairs: Iterable[tuple[Any, Json]]) -> dict[Any, Json]:
    mapping: dict[Any, Json] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} appears twice in one object")
        mapping[key] = value
    return mapping


class _JsonLikeYaml(yaml.CSafeLoader):
    """YAML with JSON's scalars, so that `no`, `010` and `2026-03-10` stay strings."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Json]:
        try:
            _without_repeats((key.value, None) for key, _ in node.value if isinstance(key.value, str))
        except ValueError as error:
            raise ValueError(f"line {node.start_mark.line + 1}: {error}") from None
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": "null|",
    "bool": "true|false",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    _JsonLikeYaml.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def _parse_yaml(data: bytes) -> Json:
    try:
        return yaml.load(data, _JsonLikeYaml)
    except yaml.scanner.ScannerError as error:
        # The parser gives the place, but a tab cannot be seen there.
        if error.problem_mark and b"\t" in b"".join(data.splitlines()[error.problem_mark.line :][:1]):
            error.note = "That line has a tab; YAML is indented with spaces."
        raise


PARSERS: dict[str, Callable[[bytes], Json]] = {
    ".json": lambda data: json.loads(data, object_pairs_hook=_without_repeats),
    ".toml": lambda data: tomllib.loads(data.decode("utf-8-sig")),
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
}


def read_document(
    path: Path,
    kind: type[T],
    *,
    syntax: str | None = None,
    version: int | None = None,
    max_bytes: int = MAX_DOCUMENT_BYTES,
) -> T:
    """A file as `kind`. `syntax` is a key of PARSERS, by default the file's suffix.

    With `version`, the file's `version` key must be that number.
    """
    suffix = syntax or path.suffix.lower()
    if suffix not in PARSERS:
        raise CannotRun(f"{path}: the name must end in one of {', '.join(PARSERS)}")
    try:
        if path.stat().st_size > max_bytes:
            raise CannotRun(f"{path}: the file is over the limit of {max_bytes >> 20} MiB")
        content = PARSERS[suffix](path.read_bytes())
        if version is not None:
            _check_version(path, content, version)
        return msgspec.convert(content, kind)
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise CannotRun(f"{path}: not UTF-8 at byte {error.start}; save the file as UTF-8") from None
    except RecursionError:
        raise CannotRun(f"{path}: nested too deeply") from None
    except (ValueError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise CannotRun(f"{path}: {error}".replace('in "<byte string>", ', "at ")) from None


def line_of(path: Path, keys: Iterable[str]) -> int | None:
    """The line of a YAML file, already read, on which the deepest of these nested keys stands."""
    node, line = (
        yaml.compose(path.read_bytes(), _JsonLikeYaml) if path.suffix in (".yaml", ".yml") else None,
        None,
    )
    for wanted in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else ()
        key, node = next((pair for pair in pairs if pair[0].value == wanted), (None, None))
        line = key.start_mark.line + 1 if key else line
    return line


def _check_version(path: Path, content: Json, version: int) -> None:
    found = content.get("version") if isinstance(content, dict) else None
    if found is None:
        raise CannotRun(
            f"{path}: the key `version` is missing at the top; this release reads version {version}"
        )
    if found != version:
        raise CannotRun(f"{path}: the format version is {found!r}; this release reads version {version}")


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces a file in one step, so that an interrupted write loses nothing."""
    try:
        if path.exists() and not path.is_file():  # /dev/stdout or a pipe, which must not be replaced
            path.write_bytes(content)
            return
        target = path.resolve()  # a link stays a link
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from None
