"""The types in which a tool's parameters are declared, and their strict parsing (contract section 1).

`parse` checks only types, and `check` then applies the rules, so a wrong type is always reported first.
`keywords` are JSON Schema keywords, which the host enforces and the guest does not.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from reference_impl.guest.failures import INVALID_PARAMETERS, CallFailed

Args = dict[str, Any]
Rule = Callable[[str, Any], None]
"""Takes a field's name and its value; raises `CallFailed` to reject it."""


def expect(condition: bool, code: str = INVALID_PARAMETERS) -> None:
    if not condition:
        raise CallFailed(code)


class Shape(Struct, frozen=True):
    """The type of a parameter, with its validation rules. This base class accepts any JSON value."""

    keywords: dict[str, Any]
    rules: tuple[Rule, ...] = ()

    def parse(self, value: Any) -> Any:
        return value

    def check(self, name: str, value: Any) -> None:
        for rule in self.rules:
            rule(name, value)


class String(Shape, frozen=True):
    def parse(self, value: Any) -> Any:
        if not isinstance(value, str):
            raise CallFailed(INVALID_PARAMETERS)
        return value


class Boolean(Shape, frozen=True):
    def parse(self, value: Any) -> Any:
        expect(isinstance(value, bool))
        return value


class Unsigned(Shape, frozen=True, kw_only=True):
    bits: int = 32

    def parse(self, value: Any) -> Any:
        expect(type(value) is int and 0 <= value < 2**self.bits)
        return value


class Choice(String, frozen=True, kw_only=True):
    """A string that must be in `keywords["enum"]`. Any other string fails with `code`."""

    code: str = INVALID_PARAMETERS

    def check(self, name: str, value: Any) -> None:
        expect(value in self.keywords["enum"], self.code)


class StringMap(Shape, frozen=True):
    def parse(self, value: Any) -> Any:
        expect(isinstance(value, dict) and all(isinstance(item, str) for item in value.values()))
        return value


class ListOf(Shape, frozen=True, kw_only=True):
    item: Shape

    def parse(self, value: Any) -> Any:
        expect(isinstance(value, list))
        return [self.item.parse(item) for item in value]

    def check(self, name: str, value: Any) -> None:
        Shape.check(self, name, value)
        for item in value:
            self.item.check(name, item)


class Field(Struct, frozen=True):
    name: str
    shape: Shape
    description: str
    required: bool = False
    default: Any = None
    nullable: bool = False
    """Whether `null` is sent to GitHub, to clear something. In other fields it means absent."""
    label: str | None = None
    """What failure codes call the field, where that is not its name."""


class Record(Shape, frozen=True, kw_only=True):
    """A JSON object with declared fields. Parsing drops unknown fields and fills in defaults."""

    fields: tuple[Field, ...]
    joint_rules: tuple[Callable[[Args], None], ...] = ()
    """Rules about several fields at once."""

    def parse(self, value: Any) -> Any:
        expect(isinstance(value, dict))
        parsed = {}
        for field in self.fields:
            given = value.get(field.name)
            if given is not None:
                parsed[field.name] = field.shape.parse(given)
            elif field.default is not None or (field.nullable and field.name in value):
                parsed[field.name] = field.default
            elif field.required:
                raise CallFailed(INVALID_PARAMETERS)
        return parsed

    def check(self, name: str, value: Any) -> None:
        self.check_fields(value)

    def check_fields(self, args: Args) -> None:
        for field in self.fields:
            if (value := args.get(field.name)) is not None:
                field.shape.check(field.label or field.name, value)
        for rule in self.joint_rules:
            rule(args)
