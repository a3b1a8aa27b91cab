"""Reads each file in data/ when a check first needs it."""

from functools import cache
from pathlib import Path

from msgspec import UNSET, Struct

from conformance.contract.model import Params
from conformance.core.documents import read_document
from conformance.core.jsonvalue import Json

_FOLDER = Path(__file__).parent / "data"


class TextKind(Struct, forbid_unknown_fields=True):
    fields: list[str]
    values: list[str]


class Texts(Struct, forbid_unknown_fields=True):
    kinds: dict[str, TextKind]
    logs: list[str]
    files: dict[str, str]
    messages: list[str]


class ErrorEntry(Struct, forbid_unknown_fields=True):
    status: int
    headers: dict[str, str] = {}
    message: str | None = None
    """GitHub's usual fields, such as `documentation_url`, are added around it."""
    json: dict[str, Json] = {}
    text: str | None = None
    malformed: bool = False


class Headers(Struct, forbid_unknown_fields=True):
    on_every_reply: dict[str, str]
    successes: list[dict[str, str]]
    errors: list[ErrorEntry]
    storage_errors: list[ErrorEntry]
    graphql_errors: list[ErrorEntry]


class Situation(Struct, forbid_unknown_fields=True):
    reply: Json = UNSET
    params: Params = {}
    headers: dict[str, str] | None = None


class Subjects(Struct, forbid_unknown_fields=True):
    fields: dict[str, list[str]]
    more: dict[str, list[str]]
    series: list[list[str]]


@cache
def subjects() -> Subjects:
    return read_document(_FOLDER / "subjects.yaml", Subjects)


@cache
def texts() -> Texts:
    return read_document(_FOLDER / "texts.yaml", Texts)


@cache
def headers() -> Headers:
    return read_document(_FOLDER / "headers.yaml", Headers)


@cache
def situations() -> dict[str, dict[str, Situation]]:
    return read_document(_FOLDER / "situations.yaml", dict[str, dict[str, Situation]])


@cache
def _words() -> dict[str, list[str]]:
    return read_document(_FOLDER / "words.yaml", dict[str, list[str]])


def words(owner: str, key: str) -> list[str]:
    """Returns the values that GitHub really sends in a field that its description only calls a string."""
    return _words().get(f"{owner}.{key}") or _words().get(key, [])
