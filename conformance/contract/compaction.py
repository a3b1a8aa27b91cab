"""Compaction: some tools output only chosen fields of a reply, and this module works out which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from conformance.core.jsonvalue import Json, Place, lookup

MAX_ITEMS = 100

KeptPath = Annotated[str, Meta(pattern=r"^([\w+-]+(\[\]|\?)?\.){0,4}[\w+-]+$")]
"""`title`, `head.ref`, `user?.login` where the object may be null, or `labels[].name` in a list."""
Container = Literal["object", "object or null", "list"]
_CONTAINER_OF_MARKER: dict[str, Container] = {"": "object", "?": "object or null", "[]": "list"}


class Envelope(Struct, frozen=True, forbid_unknown_fields=True):
    """An object around a listing."""

    items: Annotated[str, Meta(pattern=r"^\w+$")]
    keeps: tuple[KeptPath, ...] = ()


class WrongShape(Exception):
    """The reply has another shape than the kept paths assume, such as a string for an object."""


class KeptFields(NamedTuple):
    """A tree of the fields that compaction keeps in one object, or in each object of a list."""

    holder: Container
    plain: tuple[str, ...]
    nested: dict[str, "KeptFields"] = {}

    @classmethod
    def of(cls, holder: Container, paths: Iterable[str]) -> "KeptFields":
        """Builds the tree from dotted paths. A `?` or `[]` holds for every path through its key."""
        plain, inner = [], defaultdict(list)
        marks: defaultdict[str, str] = defaultdict(str)
        for path in dict.fromkeys(paths):
            head, dot, rest = path.partition(".")
            if dot:
                key = head.rstrip("[]?")
                marks[key] = head.removeprefix(key) or marks[key]
                inner[key].append(rest)
            else:
                plain.append(path)
        nested = {
            key: cls.of(_CONTAINER_OF_MARKER[marks[key]], inner[key]) for key in inner if key not in plain
        }
        return cls(holder, tuple(plain), nested)

    def example(self) -> dict[str, Json]:
        """An object that has every kept field."""
        return {key: f"the {key}" for key in self.plain} | {
            key: [inner.example()] if inner.holder == "list" else inner.example()
            for key, inner in self.nested.items()
        }

    def apply(self, value: Json) -> Json:
        if self.holder != "list":
            return None if value is None and self.holder == "object or null" else self._of_object(value)
        if not isinstance(value, list):
            raise WrongShape
        return [self._of_object(item) for item in value]

    def misfits(self, value: Json, place: Place = ()) -> Iterator[tuple[Place, Json]]:
        """Yields the place and the value of each part that makes `apply` fail."""
        if self.holder == "list" and isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._replace(holder="object").misfits(item, (*place, index))
        elif self.holder != "list" and isinstance(value, dict):
            for key in self.nested.keys() & value.keys():
                yield from self.nested[key].misfits(value[key], (*place, key))
        elif value is not None or self.holder != "object or null":
            yield place, value

    def _of_object(self, value: Json) -> dict[str, Json]:
        if not isinstance(value, dict):
            raise WrongShape
        kept = {key: value[key] for key in self.plain if key in value}
        return kept | {key: inner.apply(value[key]) for key, inner in self.nested.items() if key in value}


class Compaction(NamedTuple):
    """What a tool keeps of its whole reply and of each item, and the key that holds the items, if any."""

    whole: KeptFields
    item: KeptFields
    items_key: str | None

    @classmethod
    def of(cls, keeps: Iterable[str], envelope: Envelope | None, is_list: bool) -> "Compaction":
        item = KeptFields.of("list" if envelope or is_list else "object", keeps)
        if envelope is None:
            return cls(item, item, None)
        around = KeptFields.of("object", envelope.keeps)
        return cls(around._replace(nested=around.nested | {envelope.items: item}), item, envelope.items)

    def page(self, *items: Json) -> Json:
        """Builds a reply that holds these items. If the tool's reply is one object, it is the last item."""
        if self.items_key:
            return {"total_count": len(items), "incomplete_results": False, self.items_key: list(items)}
        return list(items) if self.item.holder == "list" else items[-1] if items else {}

    def is_a_page(self, body: Json) -> bool:
        """Whether the body has its list of items, and that list is no longer than a page."""
        items = lookup(body, self.items_key) if self.items_key else body
        return self.item.holder != "list" or (isinstance(items, list) and len(items) <= MAX_ITEMS)

    def apply(self, body: Json) -> Json:
        if not self.is_a_page(body):
            raise WrongShape
        return self.whole.apply(body)
