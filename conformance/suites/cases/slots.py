"""Every place in a tool's params where one value can go, nested ones too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from msgspec.structs import replace

from conformance.contract.characters import BLANKS, NOT_IN_REF, NOT_IN_SEGMENT, NOT_IN_WORKFLOW, SEARCH_SYNTAX
from conformance.contract.model import Field, Params, Tool
from conformance.contract.rules import COMMENT_PLACES, MAX_NAME
from conformance.contract.search import PEOPLE
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json
from conformance.engine.checks import CaseCheck

# The characters that a kind of slot rejects wherever they stand.
FORBIDDEN = {
    "segment": NOT_IN_SEGMENT,
    "ref": NOT_IN_REF,
    "source_ref": NOT_IN_REF,
    "new_branch": NOT_IN_REF,
    "workflow": NOT_IN_WORKFLOW,
    "search_part": NOT_IN_SEGMENT + SEARCH_SYNTAX,
    "search_person": BLANKS + SEARCH_SYNTAX,
}


@dataclass(frozen=True)
class Slot:
    tool: Tool
    name: str
    field: Field
    kind: str
    """The field's rule, or what stands for it: `name` for a list's item, `search_…` in issue search."""
    entries: Callable[[Json], Params]
    """The top-level params that hold a value here."""
    is_key: bool = True
    """As against a list's item or a part of a string, which cannot be null or left out."""

    def place(self, value: Json, base: Params | None = None) -> Params:
        """`base`, by default the smallest call, with `value` here. ABSENT leaves the key out."""
        entries = self.entries(value)
        params = self.tool.smallest if base is None else base
        if self.tool.is_issue_search and not entries.keys().isdisjoint(("repository", "owner", "repo")):
            params = {key: held for key, held in params.items() if key != "repository"}
        return _present(params | entries)

    @property
    def valid(self) -> Params:
        return self.place(self.field.sample)

    def case(self, area: str, label: str, value: Json, base: Params | None = None) -> Case:
        id = f"{area}/{self.tool.name}/{self.name}/{label}"
        return stock_case(id, self.tool, self.place(value, base), self.place(self.field.sample, base))

    def check(self, area: str, label: str, value: Json) -> CaseCheck:
        id = f"{area}/{self.tool.name}/{self.name}/{label}"
        return CaseCheck(id, self.tool.name, partial(self.case, area, label, value))


def stock_check(id: str, tool: Tool, params: Params | str, valid: Params | None = None) -> CaseCheck:
    return CaseCheck(id, tool.name, partial(stock_case, id, tool, params, valid))


def _present(params: Params) -> Params:
    return {key: value for key, value in params.items() if value is not ABSENT}


@cache
def slots_of(tool: Tool) -> tuple[Slot, ...]:
    return tuple(slot for name, field in tool.fields.items() for slot in _slots(tool, name, field))


def string_slots(tool: Tool) -> list[Slot]:
    return [slot for slot in slots_of(tool) if slot.field.type == "string"]


def _slots(tool: Tool, name: str, field: Field) -> Iterator[Slot]:
    if field.rule == "search":
        yield from _search_slots(tool, name, field)
        return
    yield Slot(tool, name, field, field.rule, lambda value: {name: value})
    if field.type == "names":
        item = Field(max=MAX_NAME, example="first")
        others = ["other"] * min(max(field.min - 1, 1), (field.max or 1) - 1)
        yield Slot(tool, f"{name}.first", item, "name", lambda value: {name: [value, *others]}, is_key=False)
        yield Slot(tool, f"{name}.last", item, "name", lambda value: {name: [*others, value]}, is_key=False)
    for key in field.fields:
        if field.type == "comments":
            yield _comment_slot(tool, name, field, key, "first")
            yield _comment_slot(tool, name, field, key, "last")
        else:
            yield _inner_slot(tool, name, field, key)


def _inner_slot(tool: Tool, name: str, field: Field, key: str) -> Slot:
    inner = field.fields[key]
    return Slot(
        tool, f"{name}.{key}", inner, inner.rule, lambda value: {name: _present(field.example | {key: value})}
    )


def _comment_slot(tool: Tool, name: str, field: Field, key: str, end: str) -> Slot:
    place = next((keys for keys in COMMENT_PLACES if key in keys), COMMENT_PLACES[0])
    comment = {each: inner.sample for each, inner in field.fields.items() if inner.required or each in place}

    def entries(value: Json) -> Params:
        comments = [_present(comment | {key: value}), field.example[0]]
        return {name: comments if end == "first" else comments[::-1]}

    return Slot(tool, f"{name}.{end}.{key}", field.fields[key], field.fields[key].rule, entries)


def _search_slots(tool: Tool, name: str, field: Field) -> Iterator[Slot]:
    part = replace(field, min=1, max=MAX_NAME, example="octo")
    if name == "owner":
        yield Slot(tool, name, part, "search_part", lambda value: {"owner": value, "repo": "hello"})
        yield Slot(
            tool, "repo.beside-owner", part, "search_part", lambda value: {"owner": "org", "repo": value}
        )
    elif name in PEOPLE or name == "query":
        kind = "search_query" if name == "query" else "search_person"
        yield Slot(tool, name, field, kind, lambda value: {name: value})
    else:
        yield Slot(tool, name, field, "search_repository", lambda value: {name: value})
        yield Slot(
            tool, f"{name}.left", part, "search_part", lambda value: {name: f"{value}/hello"}, is_key=False
        )
        yield Slot(
            tool, f"{name}.right", part, "search_part", lambda value: {name: f"org/{value}"}, is_key=False
        )
