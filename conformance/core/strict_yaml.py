"""Parses YAML into JSON values, with limits that keep aliases from inflating a small file."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

from conformance.core.jsonvalue import Json

MAX_REPEATED_VALUES = 1_000_000
MAX_REPEATED_CHARACTERS = 128 << 20
_REPEATED_KEY = "the key {!r} appears twice in one object"


def dict_without_duplicates(pairs: Iterable[tuple[Any, Json]]) -> dict[Any, Json]:
    """Builds a mapping, and refuses a repeated key, whose first value would be lost silently."""
    mapping: dict[Any, Json] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(_REPEATED_KEY.format(key))
        mapping[key] = value
    return mapping


class JsonLikeYaml(yaml.CSafeLoader):
    """Reads booleans and nulls as YAML 1.2 does, and numbers only in their plain decimal form.

    Everything else is text, so that a branch `no`, a colour `5319e7` and a date `2026-03-10` need no quotes.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Json]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str):
                if key.value in seen:
                    raise _error_at(key, _REPEATED_KEY.format(key.value))
                seen.add(key.value)
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": "null|Null|NULL|~|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    JsonLikeYaml.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def parse_yaml(data: bytes) -> Json:
    if b"*" in data:
        _check_aliases(data)
    return yaml.load(data, JsonLikeYaml)


def _check_aliases(data: bytes) -> None:
    """Adds up what the aliases would repeat, from the parser's events and without building any of it."""
    values = characters = repeated_values = repeated_characters = 0
    sizes: dict[str | None, tuple[int, int]] = {}
    unclosed: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(data, JsonLikeYaml):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = unclosed.pop()
            sizes[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in sizes:
                raise _error_at(event, f"the alias *{event.anchor} names no value that ends before it")
            count, length = sizes[event.anchor]
            values, repeated_values = values + count, repeated_values + count
            characters, repeated_characters = characters + length, repeated_characters + length
            if repeated_values > MAX_REPEATED_VALUES or repeated_characters > MAX_REPEATED_CHARACTERS:
                limit = f"{MAX_REPEATED_VALUES:,} values or {MAX_REPEATED_CHARACTERS >> 20} MiB of text"
                raise _error_at(event, f"its aliases repeat more than the limit of {limit}")


def _error_at(event: Any, problem: str) -> ValueError:
    return ValueError(f"line {event.start_mark.line + 1}: {problem}")
