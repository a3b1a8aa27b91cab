"""What GitHub's descriptions allow in a successful reply. fixtures/README.md describes the table."""

from dataclasses import replace
from functools import cache
from typing import Final

import msgspec
from msgspec import Struct

from conformance.contract.fixtures import FOLDER
from conformance.contract.model import Tool
from conformance.core.shape import Shape

FORMAT_VERSION: Final = 1
TABLE_FILE: Final = FOLDER / "shapes.json"


class _Table(Struct, forbid_unknown_fields=True):
    version: int
    endpoints: dict[str, dict[int, str]]
    objects: dict[str, dict[str, str]]
    enums: dict[str, tuple[str, ...]]
    unions: dict[str, tuple[str, ...]]
    events: dict[str, list[str]]


@cache
def _table() -> _Table:
    return msgspec.json.decode(TABLE_FILE.read_bytes(), type=_Table)


def endpoints_of(tool: Tool) -> list[str]:
    """The endpoints that the tool can call, under the names that the table gives them."""
    return [request.endpoint for request in tool.requests]


def shapes_of(endpoint: str) -> dict[int, Shape]:
    """The shape of the reply for each status. It is empty for an endpoint that the table lacks."""
    return {status: shape_named(text) for status, text in _table().endpoints.get(endpoint, {}).items()}


def webhook_actions() -> dict[str, list[str]]:
    return _table().events


@cache
def shape_named(text: str) -> Shape:
    """Reads a shape as the table writes it, such as `uri`, `simple-user null optional` or `[label]`."""
    table = _table()
    rest, _, mark = text.rpartition(" ")
    if mark == "null":
        return replace(shape_named(rest), nullable=True)
    if mark == "optional":
        return replace(shape_named(rest), optional=True)
    if text.startswith("["):
        return Shape.of_items(shape_named(text[1:-1]))
    if text in table.objects:
        return Shape.of_fields({key: shape_named(field) for key, field in table.objects[text].items()}, text)
    if text in table.unions:
        return Shape.of_branches(map(shape_named, table.unions[text]), text)
    if text in table.enums:
        return Shape("enum", text, values=table.enums[text])
    return Shape(text)
