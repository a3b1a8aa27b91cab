"""Reads and writes users' files. Each error names the file and the place in it."""

import fcntl
import json
import os
import re
import stat
import sys
import tomllib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, BinaryIO, TypeVar

import msgspec
import yaml

from conformance.core.errors import CannotRun
from conformance.core.inputs import is_input, note_input, same_file
from conformance.core.jsonvalue import Json
from conformance.core.strict_yaml import JsonLikeYaml, dict_without_duplicates, parse_yaml

T = TypeVar("T")
Text = Annotated[str, msgspec.Meta(min_length=1)]
"""A string in a user's file that may not be empty."""

MAX_DOCUMENT_BYTES = 128 * 1024 * 1024

PARSERS: dict[str, Callable[[bytes], Json]] = {
    ".json": lambda data: json.loads(data, object_pairs_hook=dict_without_duplicates),
    # JSON has no dates or times, so TOML's become their RFC 3339 text.
    ".toml": lambda data: msgspec.to_builtins(tomllib.loads(data.decode("utf-8-sig"))),
    ".yaml": parse_yaml,
    ".yml": parse_yaml,
}


def read_document(
    path: Path,
    kind: type[T],
    *,
    syntax: str | None = None,
    version: int | None = None,
    max_bytes: int = MAX_DOCUMENT_BYTES,
    parse: Callable[[bytes], Json] | None = None,
) -> T:
    """Reads a file as the type `kind`. `syntax` is a key of PARSERS, by default the file's suffix.

    With `version`, the file's `version` key must be that number. `parse` reads a dialect of the syntax.
    """
    suffix = syntax or path.suffix.lower()
    if suffix not in PARSERS:
        raise CannotRun(f"{path}: the name must end in one of {', '.join(PARSERS)}")
    note_input(path)
    data = b""
    try:
        with path.open("rb") as file:  # A pipe has no size to ask for.
            data = file.read(min(path.stat().st_size, max_bytes) + 1 if path.is_file() else max_bytes + 1)
        if len(data) > max_bytes:
            raise CannotRun(f"{path}: the file is over the limit of {max_bytes >> 20} MiB")
        content = (parse or PARSERS[suffix])(data)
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
        problem = str(error).replace('in "<byte string>", ', "at ")
        raise CannotRun(f"{path}: {problem}{_invisible_character_hint(problem, data, suffix)}") from None


def _invisible_character_hint(problem: str, data: bytes, suffix: str) -> str:
    """Returns a hint about a tab or an invisible character on the faulty line, or else an empty string.

    For YAML it also looks at the line before, because the parser may report a mistake one line late.
    """
    is_yaml = PARSERS[suffix] is parse_yaml
    for number in map(int, re.findall(r"\bline (\d+),? column", problem)[-1:]):
        lines = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n")
        if is_yaml and "\t" in "".join(lines[number - 1 : number]):
            return "\nThat line has a tab; YAML is indented with spaces."
        for near in (number, number - 1) if is_yaml else (number,):
            for each in "".join(lines[near - 1 : near]):
                if not each.isprintable() and each != "\t":
                    return f"\nLine {near} has the invisible character U+{ord(each):04X}."
    return ""


def line_of(path: Path, keys: Sequence[str]) -> int | None:
    """Returns the line number of the deepest of these nested keys that a valid YAML file has."""
    return max((key.start_mark.line + 1 for key, _ in _entries_along(path, keys)), default=None)


def is_left_blank(path: Path, keys: Sequence[str]) -> bool:
    """Whether nothing follows this nested key of a YAML file. YAML reads such a key as null."""
    entries = list(_entries_along(path, keys))
    return len(entries) == len(keys) and entries[-1][1].value == ""


def _entries_along(path: Path, keys: Sequence[str]) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    node = yaml.compose(path.read_bytes(), JsonLikeYaml) if path.suffix.lower() in (".yaml", ".yml") else None
    for wanted in keys:
        entries = {pair[0].value: pair for pair in node.value} if isinstance(node, yaml.MappingNode) else {}
        if isinstance(node, yaml.SequenceNode):  # The keys of a list are its items' numbers, from 1.
            entries = {str(number): (item, item) for number, item in enumerate(node.value, 1)}
        if (entry := entries.get(wanted)) is None:
            return
        yield entry
        node = entry[1]


def _check_version(path: Path, content: Json, version: int) -> None:
    found = content.get("version") if isinstance(content, dict) else None
    if found is None:
        raise CannotRun(
            f"{path}: the key `version` is missing at the top; this release reads version {version}"
        )
    if found != version:
        raise CannotRun(f"{path}: the format version is {found!r}; this release reads version {version}")


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces a file in one step, so that an interrupted write loses nothing. It refuses an input file."""
    with _explaining_failure(path):
        if is_input(path):
            raise OSError("this command also reads it")
        _write(path, content)


@contextmanager
def updating(path: Path) -> Iterator[Callable[[str], os.stat_result | None]]:
    """Locks a user's file against other runs while it is read and changed, and yields a function to save it.

    Saving ends the lock, and keeps the line ends and the byte order mark. A missing file is empty meanwhile.
    """

    def save(text: str) -> os.stat_result | None:
        if first_line.endswith(b"\r\n"):
            text = text.replace("\n", "\r\n")
        encoding = "utf-8-sig" if first_line.startswith(BOM_UTF8) else "utf-8"
        return _write(path, text.encode(encoding, "backslashreplace"))

    first_line = b""
    with _explaining_failure(path):
        if is_stream(path):
            yield save
            return
        with _locked(path.resolve()) as file:
            first_line = file.readline()
            yield save


@contextmanager
def _locked(path: Path) -> Iterator[BinaryIO]:
    """Opens and locks a file. It uses no separate lock file, which would be left in the user's folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        is_new = not path.exists()
        with path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not _is_same_file(path, file.fileno()):
                continue  # The run that held the lock has replaced the file.
            file.seek(0)
            try:
                yield file
            finally:
                if is_new and _is_same_file(path, file.fileno()) and not path.stat().st_size:
                    path.unlink()
            return


def is_stream(path: Path) -> bool:
    """Whether the path is a stream, such as /dev/stdout or a pipe, which must never be replaced."""
    return _descriptor_of(path) is not None or (path.exists() and not path.is_file())


def _descriptor_of(path: Path) -> int | None:
    """Returns our open descriptor for this path, if any. Reopening would truncate the target of a `>>`."""
    by_number = [int(path.name)] if path.name.isdecimal() and same_file(path.parent, Path("/dev/fd")) else []
    return next((number for number in (*by_number, 1, 2) if _is_same_file(path, number)), None)


def _is_same_file(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def _write(path: Path, content: bytes) -> os.stat_result | None:
    """Writes to a stream, or replaces a file in one step.

    It returns the new file's status, taken before another process could have replaced the file.
    """
    if is_stream(path):
        descriptor = _descriptor_of(path)
        sys.stdout.flush()
        with suppress(BrokenPipeError), open(descriptor or path, "wb", closefd=not descriptor) as stream:
            stream.write(content)
        return None
    target = path.resolve()  # Writing to a link's target keeps the link.
    target.parent.mkdir(parents=True, exist_ok=True)
    earlier = target.stat() if target.exists() else None
    draft = target.with_name(f".ghconform-{os.urandom(8).hex()}.tmp")
    try:
        draft.touch(0o600 if earlier else 0o666, exist_ok=False)
        draft.write_bytes(content)
        if earlier:
            with suppress(OSError):  # Only root may change a file's owner.
                os.chown(draft, earlier.st_uid, earlier.st_gid)
            draft.chmod(stat.S_IMODE(earlier.st_mode))
        written = draft.stat()
        draft.replace(target)
        return written
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror or error}") from None
