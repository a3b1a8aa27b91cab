"""Lists the slots of a tool, which are the places in its params where one value can go, nested or not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from msgspec.structs import replace

from conformance.contract.characters import BLANKS, NOT_IN_SEGMENT, SEARCH_SYNTAX
from conformance.contract.model import Field, Params, Tool
from conformance.contract.requirements import guest as req
from conformance.contract.rules import COMMENT_LOCATIONS, MAX_NAME, RULES, Rule
from conformance.contract.search import PEOPLE
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json
from conformance.engine.checks import CaseCheck

# A slot's kind is its field's rule, or one of these kinds for a list's item and for the parts of a search.
KINDS = RULES | {
    "name": Rule(None, (req.NAMES,), limits_text=True),
    "search_query": Rule(None, (req.SEARCH_SIZE,)),
    "search_repository": Rule(None, (req.SEARCH_REPOSITORY, req.SEARCH_SYNTAX)),
    "search_part": Rule(
        None,
        (req.SEARCH_REPOSITORY, req.SEARCH_SYNTAX, req.DOT_SEGMENT),
        forbidden=NOT_IN_SEGMENT + SEARCH_SYNTAX,
        bad_pieces=(*RULES["segment"].bad_pieces, ":", '"'),
    ),
    "search_person": Rule(
        None, (req.SEARCH_PERSON,), forbidden=BLANKS + SEARCH_SYNTAX, bad_pieces=(" ", ":", '"', "(")
    ),
}
FORBIDDEN = {kind: rule.forbidden for kind, rule in KINDS.items() if rule.forbidden}

Entries = Callable[[Json], Params]


@dataclass(frozen=True)
class Slot:
    """One place in a tool's params where a value can go."""

    tool: Tool
    name: str
    field: Field
    kind: str
    """A key of KINDS."""
    entries: Entries
    """Takes a value, and returns the top-level params that hold it in this slot."""
    is_key: bool = True
    """Whether the slot is an object's key. A list's item or a part of a string cannot be null or left out."""
    displaces: str | None = None
    """A param that may not be given together with this slot."""
    in_first_item: bool = False
    """Whether it lies in a list's first item. The last item has the same slots, so some checks skip these."""

    @property
    def is_nested(self) -> bool:
        """Whether the slot lies inside a param, and is not the param itself."""
        return self.name not in self.tool.fields

    @property
    def rule(self) -> Rule:
        return KINDS[self.kind]

    def place(self, value: Json, base: Params | None = None) -> Params:
        """Puts `value` into this slot of `base`, by default the smallest call. ABSENT leaves the key out."""
        params = dict(self.tool.smallest if base is None else base)
        params.pop(self.displaces or "", None)
        params = self.tool.params_that_send(self.name.partition(".")[0], params | self.entries(value))
        return _without_absent(params) if value is ABSENT else params

    @cached_property
    def valid(self) -> Params:
        """The params of the smallest valid call that has a value in this slot."""
        return self.place(self.field.sample)

    def case(self, area: str, label: str, value: Json, base: Params | None = None) -> Case:
        id = f"{area}/{self.tool.name}/{self.name}/{label}"
        valid = self.valid if base is None else self.place(self.field.sample, base)
        return stock_case(id, self.tool, self.place(value, base), valid)

    def check(self, area: str, label: str, value: Json) -> CaseCheck:
        id = f"{area}/{self.tool.name}/{self.name}/{label}"
        return CaseCheck(id, self.tool.name, partial(self.case, area, label, value))


def stock_check(id: str, tool: Tool, params: Params | str, valid: Params | None = None) -> CaseCheck:
    return CaseCheck(id, tool.name, partial(stock_case, id, tool, params, valid))


def _without_absent(params: Params) -> Params:
    return {key: value for key, value in params.items() if value is not ABSENT}


@cache
def slots_of(tool: Tool) -> tuple[Slot, ...]:
    slots: list[Slot] = []
    for name, field in tool.fields.items():
        if field.rule == "search":
            slots += _search_slots(tool, name, field)
        else:
            slots += _slots(tool, name, field, partial(_under_key, name))
    return tuple(slots)


def string_slots(tool: Tool) -> list[Slot]:
    return [slot for slot in slots_of(tool) if slot.field.type == "string"]


def items_of(field: Field, count: int) -> list[Json]:
    """Gives `count` valid items for a list. They differ from one another if the field allows it."""
    words = [f"name-{index}" for index in range(count)]
    if field.type == "names":
        return list(words)
    texts = (key for key, inner in field.fields.items() if inner.takes_any_text)
    key = next(texts, None)
    return [field.example[0] | ({key: word} if key else {}) for word in words]


def _under_key(key: str, value: Json) -> Params:
    return {key: value}


def _slots(
    tool: Tool, name: str, field: Field, entries: Entries, in_first_item: bool = False
) -> Iterator[Slot]:
    """Yields the slot of this field, and the slots inside it."""
    yield Slot(tool, name, field, field.rule, entries, in_first_item=in_first_item)
    if field.type == "names":
        item = Field(max=MAX_NAME, example="first")
        others = ["other"] * min(max(field.min - 1, 1), (field.max or 1) - 1)
        item_slot = partial(Slot, tool, field=item, kind="name", is_key=False, in_first_item=in_first_item)
        yield item_slot(f"{name}.first", entries=lambda value: entries([value, *others]), in_first_item=True)
        yield item_slot(f"{name}.last", entries=lambda value: entries([*others, value]))
    for key, inner in field.fields.items():
        if field.type == "object":
            in_object = partial(_in_object, entries, field, key)
            yield from _slots(tool, f"{name}.{key}", inner, in_object, in_first_item)
            continue
        for end in ("first", "last"):
            in_item = partial(_in_item, entries, field, key, end)
            yield from _slots(tool, f"{name}.{end}.{key}", inner, in_item, in_first_item or end == "first")


def _in_object(entries: Entries, field: Field, key: str, value: Json) -> Params:
    return entries(_without_absent(field.example | {key: value}))


def _in_item(entries: Entries, field: Field, key: str, end: str, value: Json) -> Params:
    """Puts a value into the first or the last object of a list, beside the keys that this object needs."""
    needed: tuple[str, ...] = ()
    if field.type == "comments":
        needed = next((keys for keys in COMMENT_LOCATIONS if key in keys), COMMENT_LOCATIONS[0])
    item = {each: inner.sample for each, inner in field.fields.items() if inner.required or each in needed}
    others = field.example[:1] * min(max(field.min - 1, 1), (field.max or 1) - 1)
    items = [_without_absent(item | {key: value}), *others]
    return entries(items if end == "first" else items[::-1])


def _search_slots(tool: Tool, name: str, field: Field) -> Iterator[Slot]:
    """A search names its repository in `repository`, in `repo`, or in `owner` and `repo` together."""
    whole, part = partial(_under_key, name), replace(field, min=1, max=MAX_NAME, example="octo")

    def part_slot(name: str, entries: Entries, *, is_key: bool = True) -> Slot:
        return Slot(tool, name, part, "search_part", entries, is_key, "repository")

    if name == "owner":
        yield part_slot(name, lambda value: {"owner": value, "repo": "hello"})
        yield part_slot("repo.beside-owner", lambda value: {"owner": "org", "repo": value})
    elif name in PEOPLE or name == "query":
        yield Slot(tool, name, field, "search_query" if name == "query" else "search_person", whole)
    else:
        yield Slot(tool, name, field, "search_repository", whole, displaces="repository")
        yield part_slot(f"{name}.left", lambda value: {name: f"{value}/hello"}, is_key=False)
        yield part_slot(f"{name}.right", lambda value: {name: f"org/{value}"}, is_key=False)
