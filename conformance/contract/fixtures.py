"""Reads the replies that were written for this suite. fixtures/README.md describes their format."""

from functools import cache
from pathlib import Path
from string import Template
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from conformance.core.documents import read_document
from conformance.core.jsonvalue import Json
from conformance.core.messages import Reply

FORMAT_VERSION = 1

_FOLDER_IN_WHEEL = Path(__file__).parents[1] / "_fixtures"
FOLDER = _FOLDER_IN_WHEEL if _FOLDER_IN_WHEEL.is_dir() else Path(__file__).parents[2] / "fixtures"


class Fixture(Struct, forbid_unknown_fields=True, omit_defaults=True):
    status: Annotated[int, Meta(ge=200, le=599)] = 200
    headers: dict[str, str] = {}
    json: Json = None
    text: str | None = None

    def as_reply(self, source: str = "") -> Reply:
        if self.text is None:
            media_type, body = "application/json", msgspec.json.encode(self.json)
        else:
            media_type, body = "text/plain", self.text.encode()
        headers = {"content-type": f"{media_type}; charset=utf-8"} | self.headers
        return Reply(self.status, body, headers, source=source)


class _ReplyFile(Fixture, kw_only=True):
    version: int
    provenance: Literal["authored"]


class _PartsFile(Struct, forbid_unknown_fields=True):
    version: int
    provenance: Literal["authored"]
    variables: dict[str, Json]
    parts: dict[str, dict[str, Json]]


def json_reply(value: Json, status: int = 200, *, malformed: bool = False) -> Reply:
    headers = {"content-type": "application/json; charset=utf-8"}
    return Reply(status, msgspec.json.encode(value), headers, malformed=malformed)


@cache
def fixture_names() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "replies").glob("*.yaml"))


@cache
def fixture(name: str) -> Reply:
    """The reply named after a tool, or `get_ref`, or `error_<status>`."""
    return read_fixture(FOLDER / "replies" / f"{name}.yaml").as_reply(f"fixture:{name}")


def as_reply(given: Fixture | str) -> Reply:
    """The reply that a contract's `fixture` key gives. A string names one of the suite's own."""
    return fixture(given) if isinstance(given, str) else given.as_reply()


def read_fixture(path: Path) -> Fixture:
    file = read_document(path, _ReplyFile, version=FORMAT_VERSION)
    return Fixture(file.status, file.headers, _expand(file.json, _shared().variables), file.text)


def part(name: str, **variables: Json) -> dict[str, Json]:
    """A new copy of a shared object, such as `part("user", login="quill-bot", user_id=7)`."""
    return _expand_object({"$part": name}, _shared().variables | variables)


@cache
def _shared() -> _PartsFile:
    return read_document(FOLDER / "parts.yaml", _PartsFile, version=FORMAT_VERSION)


def _expand(value: Json, variables: dict[str, Json]) -> Json:
    if isinstance(value, dict):
        return _expand_object(value, variables)
    if isinstance(value, list):
        return [_expand(item, variables) for item in value]
    if isinstance(value, str) and "$" in value:
        # A variable that stands alone keeps its type.
        return variables[value[1:]] if value[1:] in variables else Template(value).substitute(variables)
    return value


def _expand_object(template: dict[str, Json], inherited: dict[str, Json]) -> dict[str, Json]:
    """Expands a template. `$part` names a shared object to start from, and any `$key` sets a variable."""
    variables = inherited | {
        key[1:]: _expand(value, inherited) for key, value in template.items() if key.startswith("$")
    }
    base = _expand_object(_shared().parts[template["$part"]], variables) if "$part" in template else {}
    return base | {
        key: _expand(value, variables) for key, value in template.items() if not key.startswith("$")
    }
