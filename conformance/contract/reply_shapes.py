"""What GitHub's descriptions allow in a successful reply. fixtures/README.md describes the table."""

from functools import cache
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.compaction import Place
from conformance.contract.fixtures import FOLDER
from conformance.contract.model import Tool
from conformance.core.jsonvalue import Json

FORMAT_VERSION: Final = 1
TABLE_FILE: Final = FOLDER / "shapes.json"

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,), "array": (list,), "boolean": (bool,), "number": (float, int),
    "integer": (int,), "int64": (int,), "bounded-integer": (int,),
}  # fmt: skip


class ReplyShape(Struct, frozen=True, eq=False):
    kind: str
    """`object`, `array`, `union`, `enum`, or a scalar's type or format."""
    name: str = ""
    nullable: bool = False
    optional: bool = False
    fields: dict[str, "ReplyShape"] = {}
    members: tuple["ReplyShape", ...] = ()
    """A union's branches, or the one shape of an array's items."""
    values: tuple[str, ...] = ()

    @classmethod
    def like(cls, value: Json) -> "ReplyShape":
        """As much as one example tells."""
        if isinstance(value, dict):
            return cls("object", fields={key: cls.like(held) for key, held in value.items()})
        if isinstance(value, list):
            return cls("array", members=(cls.like(value[0] if value else ""),))
        kinds = (kind for kind, types in _PYTHON_TYPES.items() if type(value) is types[0])
        return cls(next(kinds, "string"), nullable=value is None)

    @property
    def branches(self) -> tuple["ReplyShape", ...]:
        return self.members if self.kind == "union" else (self,)

    def has_type_of(self, value: Json) -> bool:
        return type(value) in _PYTHON_TYPES.get(self.kind, (str,))

    def allows(self, value: Json) -> bool:
        """A scalar's format is not looked at."""
        if value is None:
            return self.nullable
        if self.kind == "union":
            return any(branch.allows(value) for branch in self.members)
        if not self.has_type_of(value):
            return False
        if self.kind == "array":
            return all(map(self.members[0].allows, value))
        if self.kind == "enum":
            return value in self.values
        return all(
            field.allows(value[key]) if key in value else field.optional for key, field in self.fields.items()
        )

    def allows_at(self, place: Place, value: Json) -> bool:
        if not place:
            return self.allows(value)
        step, rest = place[0], place[1:]
        if isinstance(step, int):
            inner = [branch.members[0] for branch in self.branches if branch.kind == "array"]
        else:
            inner = [branch.fields[step] for branch in self.branches if step in branch.fields]
        return any(shape.allows_at(rest, value) for shape in inner)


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
    """As the table names them. The last is where the smallest call ends."""
    return [request.endpoint for request in tool.requests]


def shapes_of(endpoint: str) -> dict[int, ReplyShape]:
    """By status. An endpoint that the table lacks has none."""
    return {status: shape_named(text) for status, text in _table().endpoints.get(endpoint, {}).items()}


def webhook_actions() -> dict[str, list[str]]:
    return _table().events


@cache
def shape_named(text: str) -> ReplyShape:
    """`uri`, `simple-user null optional` or `[label]`."""
    table = _table()
    rest, _, mark = text.rpartition(" ")
    if mark in ("null", "optional"):
        return replace(shape_named(rest), **{"nullable" if mark == "null" else mark: True})
    if text.startswith("["):
        return ReplyShape("array", members=(shape_named(text[1:-1]),))
    if text in table.objects:
        fields = {key: shape_named(field) for key, field in table.objects[text].items()}
        return ReplyShape("object", text, fields=fields)
    if text in table.unions:
        return ReplyShape("union", text, members=tuple(map(shape_named, table.unions[text])))
    if text in table.enums:
        return ReplyShape("enum", text, values=table.enums[text])
    return ReplyShape(text)
