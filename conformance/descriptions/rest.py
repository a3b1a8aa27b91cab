"""GitHub's REST operations: which one a path belongs to, and the shapes of what it takes and gives."""

import gzip
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import msgspec
from referencing.exceptions import Unresolvable

from conformance.core.documents import read_document
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import Json
from conformance.core.schema_shapes import shape_of
from conformance.core.shape import Shape
from conformance.descriptions import DATA
from conformance.descriptions.index import (
    FIRST_API_VERSION,
    Index,
    OperationEntry,
    api_versions_of,
    at_api_version,
    index_of,
)

VERSION_HEADER = "x-github-api-version"
MAX_FILE_BYTES = 256 << 20
PATH_VALUE = re.compile(r"\{([^}]+)\}")


@dataclass(frozen=True, eq=False)
class Operation:
    """One REST operation, with the shapes of its path values, query, body and replies."""

    entry: OperationEntry
    document: Json = field(repr=False)
    """The document in which the references in the entry's schemas are resolved."""

    def __str__(self) -> str:
        return f"{self.entry.method} {self.entry.path}"

    @cached_property
    def path_values(self) -> Shape:
        return shape_of(self.entry.path_values, self.document)

    @cached_property
    def query(self) -> Shape:
        return shape_of(self.entry.query, self.document)

    @cached_property
    def body(self) -> Shape | None:
        """The shape of the request's body, or None unless the operation takes JSON."""
        return shape_of(self.entry.body, self.document) if isinstance(self.entry.body, dict) else None

    @cached_property
    def replies(self) -> dict[int, Shape]:
        """The successful replies that are JSON, by status."""
        described = self.entry.replies.items()
        return {status: shape_of(each, self.document) for status, each in described if isinstance(each, dict)}

    @property
    def replies_with_text(self) -> bool:
        """Whether the operation replies with something other than JSON, or redirects to a download."""
        has_text = any(isinstance(each, str) for each in self.entry.replies.values())
        return not self.replies and (has_text or (self.entry.redirects and not self.entry.replies))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pieces = PATH_VALUE.split(self.entry.path)
        pieces[::2] = map(re.escape, pieces[::2])
        pieces[1::2] = ("(.+)" if name in self.entry.multi_segment else "([^/]+)" for name in pieces[1::2])
        return re.compile("".join(pieces))

    def values_in(self, path: str) -> dict[str, str] | None:
        """Returns the text of each path value, or None if this is not a path of the operation."""
        match = self._pattern.fullmatch(path)
        return match and dict(zip(PATH_VALUE.findall(self.entry.path), match.groups(), strict=True))


class RestApi:
    """The operations at one API version."""

    def __init__(self, index: Index) -> None:
        self._document = {"components": {"schemas": index.schemas}}
        self.webhook_actions = index.webhook_actions
        self.operations = {entry.id: Operation(entry, self._document) for entry in index.operations}
        self._by_start: dict[tuple[str, str], list[tuple[str, Operation]]] = {}
        # More fixed segments come first, so that `/commits/{ref}/status` wins over `/commits/{ref}`.
        for operation in sorted(self.operations.values(), key=lambda each: -_literals(each.entry.path)):
            method, path = operation.entry.method, operation.entry.path
            last_words = [*filter(None, PATH_VALUE.split(path)[::2])][-1]
            self._by_start.setdefault((method, path.split("/")[1]), []).append((last_words, operation))

    def find(self, method: str, path: str) -> Operation | None:
        """Returns the operation at a method and path, or None. The path may hold placeholders like `{id}`."""
        # Looking for an operation's last words first spares compiling most patterns.
        for last_words, operation in self._by_start.get((method, path.split("/")[1]), ()):
            if last_words in path and operation.values_in(path) is not None:
                return operation
        return None

    def shape_named(self, name: str) -> Shape:
        return shape_of({"$ref": f"#/components/schemas/{name}"}, self._document)


def _literals(path: str) -> int:
    return path.count("/") - path.count("{")


@dataclass(eq=False)
class RestDescription:
    """An OpenAPI description, which gives a `RestApi` for each of its API versions."""

    name: str
    api_versions: list[str]
    document: Json = None
    """The parsed OpenAPI document, or None for the index that ships with the harness."""
    _apis: dict[str, RestApi] = field(default_factory=dict)

    def for_headers(self, headers: Mapping[str, str]) -> RestApi:
        """Returns the API at the version that the headers ask for, or else at the latest one before it."""
        wanted = headers.get(VERSION_HEADER, FIRST_API_VERSION)
        version = max((each for each in self.api_versions if each <= wanted), default=FIRST_API_VERSION)
        if version not in self._apis:
            self._apis[version] = RestApi(self._index(version))
        return self._apis[version]

    def _index(self, version: str) -> Index:
        if self.document is None:
            return msgspec.json.decode(gzip.decompress(index_file(version).read_bytes()), type=Index)
        try:
            return index_of(at_api_version(self.document, version))
        except (LookupError, TypeError, AttributeError, RecursionError, Unresolvable) as error:
            raise CannotRun(f"{self.name}: this OpenAPI description is malformed: {error!r:.200}") from None


def index_file(api_version: str) -> Path:
    return DATA / f"rest.{api_version}.json.gz"


@cache
def pinned() -> RestDescription:
    """Returns the description of GitHub's REST API that ships with the harness."""
    versions = sorted(path.name.split(".")[1] for path in DATA.glob(index_file("*").name))
    return RestDescription("GitHub's description", versions)


def read_description(path: Path) -> RestDescription:
    document = read_document(path, dict[str, Json], max_bytes=MAX_FILE_BYTES)
    if not (str(document.get("openapi")).startswith("3.") and isinstance(document.get("paths"), dict)):
        raise CannotRun(f"{path}: this is no OpenAPI 3 description; it needs the keys `openapi` and `paths`")
    # GitHub also publishes a file for each version, such as api.github.com.2026-03-10.json. Only its
    # name gives the version.
    in_the_name = re.findall(r"\.(\d{4}-\d\d-\d\d)\.", path.name)
    return RestDescription(str(path), sorted({*api_versions_of(document), *in_the_name}), document)
