"""Request templates, and how the values of a call fill them in."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

from msgspec import UNSET

from conformance.core.cases import ExpectedRequest
from conformance.core.jsonvalue import ABSENT, Json, as_object, dump, lookup

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_NEEDS_NO_ESCAPE = re.compile(r"[A-Za-z0-9_.-]*")
_ESCAPE_OF_BYTE = [
    chr(byte) if _NEEDS_NO_ESCAPE.fullmatch(chr(byte)) else f"%{byte:02X}" for byte in range(256)
]
EncodingName = Literal["base64", "slashes", "short_ref", "full_ref"]


class Encoding(NamedTuple):
    """How a string param is written in a request."""

    encode: Callable[[str], str]
    decode: Callable[[str], str]
    """Recovers a param from its form in a recorded request."""
    keeps_slashes: bool = True


def _short_ref(ref: str) -> str:
    """`main` and `refs/heads/main` both become `heads/main`."""
    ref = ref.removeprefix("refs/")
    return ref if ref.startswith(("heads/", "tags/")) else f"heads/{ref}"


ENCODINGS: dict[EncodingName, Encoding] = {
    "base64": Encoding(
        lambda text: b64encode(text.encode()).decode(), lambda sent: b64decode(sent).decode(), False
    ),
    "slashes": Encoding(str, str),
    "short_ref": Encoding(_short_ref, "refs/{}".format),
    "full_ref": Encoding(lambda ref: f"refs/{_short_ref(ref)}", str),
}


@dataclass(frozen=True, eq=False)
class RequestTemplate:
    """One request that a tool can make. `{name}` stands for a param, or a value from an earlier reply."""

    method: str
    path: str
    query: dict[str, Json]
    body: dict[str, Json] | None
    """None means that the request has no body. For GraphQL, these are the variables."""
    graphql: str | None
    when: dict[str, str]
    """The enum param, with its value, that chooses this request. It is empty if none does."""
    with_slashes: frozenset[str]
    """The params whose slashes stay as they are in the path."""

    @cached_property
    def path_fields(self) -> tuple[str, ...]:
        return tuple(PLACEHOLDER.findall(self.path))

    @property
    def query_fields(self) -> dict[str, str]:
        """Maps each query key to the placeholder that is its whole value. Other keys are left out."""
        return dict(_whole_values(self.query))

    @property
    def body_fields(self) -> dict[str, str]:
        """Maps each dotted place in the body to the placeholder that is its whole value, if it has one."""
        return dict(_whole_values(self.body or {}))

    @cached_property
    def names(self) -> frozenset[str]:
        """The names of all the values that the request depends on."""
        return frozenset((*self.when, *names_in([self.path, self.query, self.body])))

    @cached_property
    def endpoint(self) -> str:
        """The name of the endpoint, which is the same whatever the params are called."""
        if self.graphql:
            return f"GRAPHQL {' '.join(self.graphql.split())}"
        return f"{self.method} {PLACEHOLDER.sub('{}', self.path)}"

    def is_chosen_by(self, values: dict[str, Json]) -> bool:
        return not self.when or all(values.get(name) == value for name, value in self.when.items())

    def fill(self, values: dict[str, Json]) -> ExpectedRequest:
        """The request for these values. A query key or body key whose value is not given is left out."""
        parts = list(_split(self.path))
        for index in range(1, len(parts), 2):
            name = parts[index]
            parts[index] = encode(as_text(values[name]), keep_slashes=name in self.with_slashes)
        path = "".join(parts)
        query = {key: as_text(value) for key, value in _filled(self.query, values).items() if value != []}
        body = UNSET if self.body is None else _filled(self.body, values)
        return ExpectedRequest(
            self.method, path, query, {"query": self.graphql, "variables": body} if self.graphql else body
        )

    def could_make(self, request: ExpectedRequest) -> bool:
        if self.graphql:
            return bool(lookup(request.body, "query") == self.graphql)
        pattern = PLACEHOLDER.sub(lambda name: ".*" if name[1] in self.with_slashes else "[^/]*", self.path)
        return self.method == request.method and re.fullmatch(pattern, request.path) is not None


def encode(value: object, *, keep_slashes: bool = False) -> str:
    """Percent-encodes every byte except letters, digits, `-`, `.` and `_`."""
    if _NEEDS_NO_ESCAPE.fullmatch(text := str(value)):
        return text
    encoded = text.encode().decode("latin-1").translate(_ESCAPE_OF_BYTE)
    return encoded.replace("%2F", "/") if keep_slashes else encoded


def names_in(template: Json) -> list[str]:
    """The names of all the placeholders in a JSON value."""
    if isinstance(template, dict | list):
        parts = template.values() if isinstance(template, dict) else template
        return [name for part in parts for name in names_in(part)]
    return PLACEHOLDER.findall(template) if isinstance(template, str) else []


def with_nested(holder: dict[str, Json], dotted_place: str, value: Json) -> dict[str, Json]:
    """A copy of `holder` with `value` at a place such as `source.branch`."""
    key, dot, rest = dotted_place.partition(".")
    inner = holder.get(key)
    return holder | {key: with_nested(as_object(inner), rest, value) if dot else value}


def _filled(template: dict[str, Json], values: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, part in template.items() if (value := _value_of(part, values)) is not ABSENT}


@cache
def _split(template: str) -> tuple[str, ...]:
    """Splits a text into its fixed parts and, between them, the names of its placeholders."""
    return tuple(PLACEHOLDER.split(template))


@cache
def _lone_placeholder(template: str) -> str | None:
    whole = PLACEHOLDER.fullmatch(template)
    return whole[1] if whole else None


def _value_of(template: Json, values: dict[str, Json]) -> Json:
    """Fills in a template. A lone placeholder keeps its value's type, and a part with no value is ABSENT."""
    if isinstance(template, str) and (name := _lone_placeholder(template)):
        return values.get(name, ABSENT)
    if not (names := names_in(template)):
        return template
    if isinstance(template, str):
        is_given = all(values.get(name) is not None for name in names)
        return PLACEHOLDER.sub(lambda name: as_text(values[name[1]]), template) if is_given else ABSENT
    if isinstance(template, dict):
        return _filled(template, values) or ABSENT
    return [item for part in template if (item := _value_of(part, values)) is not ABSENT] or ABSENT


def _whole_values(template: dict[str, Json], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, part in template.items():
        if isinstance(part, dict):
            yield from _whole_values(part, f"{prefix}{key}.")
        elif isinstance(part, str) and (name := _lone_placeholder(part)):
            yield prefix + key, name


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else ",".join(value) if isinstance(value, list) else dump(value)
