"""Tries the values of data/real-values.yaml, which people really give for a field or paste by mistake.

A *pool* is a named list of such values, such as `ref` or `title`. A param's *subject* is the name of the pool
that suits it. A *slip* is a plausible mistake, such as a number in quotes.
"""

from collections.abc import Iterator
from functools import cache, partial
from zlib import crc32

from msgspec import Struct

from conformance.contract import Tool
from conformance.contract.model import Params
from conformance.contract.params import validate_params
from conformance.contract.stock import stock_case
from conformance.core.cases import Case, Latitude
from conformance.core.documents import read_document
from conformance.core.jsonvalue import Json, dump
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.slots import Slot, slots_of
from conformance.suites.cases.tables import DATA

FREE_TEXT_POOLS = ("title", "prose", "file")
"""These pools hold free text, and the others hold names."""
_TOKEN_LOOKALIKES = ("ghp_" + "0" * 36, "AKIA" + "0" * 16)


class _Values(Struct, forbid_unknown_fields=True):
    pools: dict[str, list[str]]
    long: list[tuple[str, int]]
    by_rule: dict[str, list[str]]
    by_name: dict[str, list[str]]
    slips: list[str]
    number_slips: list[str]
    switch_slips: list[str]
    list_slips: list[str]
    synonyms: list[str]
    numbers: list[int]
    fractions: list[float]
    inputs: list[Params]


@cache
def _values() -> _Values:
    return read_document(DATA / "real-values.yaml", _Values)


def real_value_checks(tool: Tool) -> Iterator[Check]:
    slots = [
        slot for slot in slots_of(tool) if slot.field.type not in ("object", "objects", "comments", "headers")
    ]
    for slot in slots:
        if not slot.in_first_item and (slot.field.type != "any" or slot.field.rule == "inputs"):
            yield CaseCheck(f"values/{tool.name}/{slot.name}", tool.name, partial(_each_alone, slot))
    if len(tool.maximal) > 1 and any(
        _is_tool_specific_text(slot) and slot.name in tool.maximal for slot in slots
    ):
        yield CaseCheck(f"values/{tool.name}/all-fields", tool.name, partial(_all_at_once, tool))
    if tool.fields.keys() >= {"page", "limit"}:
        yield CaseCheck(f"values/{tool.name}/far-pages", tool.name, partial(_far_pages, tool))


def _each_alone(slot: Slot) -> Iterator[Case]:
    for value in (*real_values(slot), *_slips(slot)):
        yield stock_case(f"values/{slot.tool.name}/{slot.name}", slot.tool, slot.place(value), slot.valid)


def real_values(slot: Slot) -> list[Json]:
    known, field = _values(), slot.field
    match field.type:
        case "string":
            pools = _pools_of(slot)
            texts = [text for pool in pools for text in known.pools[pool]]
            if set(FREE_TEXT_POOLS) & set(pools):
                texts += [text * times for text, times in known.long]
                texts += [f"The token is {token}." for token in _TOKEN_LOOKALIKES]
            return texts
        case "integer":
            numbers = (
                known.numbers if field.rule != "text" else known.numbers[-4:]
            )  # An id gets only the large ones.
            return [number for number in numbers if number <= (field.max or number)]
        case "number":
            return [*known.fractions, *known.numbers[:3]]
        case "names":
            pool = known.pools[_pool_by_name(slot)]
            return [
                pool[:1],
                pool[:3],
                pool[:10],
                pool[9::-1],
                pool[:11],
                pool,
                [pool[0], pool[0].swapcase()],
            ]
        case "any":
            return [*known.inputs, *({f"input{n}": "a" for n in range(size)} for size in (11, 26, 101))]
        case _:
            return []


def pool_named(name: str) -> list[str]:
    return _values().pools.get(name, [])


def subject_of(slot: Slot) -> str:
    """Returns what a param holds: the name of its pool, `number` for an id, or else an empty string."""
    if slot.field.type == "integer":
        return "" if slot.field.rule in ("page", "limit") or slot.field.max else "number"
    return _pools_of(slot)[0] if slot.field.type in ("string", "names") else ""


@cache
def subjects_of(tool: Tool) -> dict[str, str]:
    """Gives the subject of each param of the maximal call that has one."""
    slots = (slot for slot in slots_of(tool) if slot.name in tool.maximal)
    return {slot.name: subject for slot in slots if (subject := subject_of(slot))}


def with_valid_changes(tool: Tool, params: Params, changes: Params) -> Params:
    """Applies to `params` those of the changes that keep the call valid."""
    if _is_accepted(tool, params | changes):
        return params | changes
    for name, value in changes.items() if len(changes) > 1 else ():
        params = with_valid_changes(tool, params, {name: value})
    return params


def _pools_of(slot: Slot) -> list[str]:
    return _values().by_rule.get(slot.kind) or [_pool_by_name(slot)]


def _pool_by_name(slot: Slot) -> str:
    """Looks the slot up by `tool.field`, then by its whole name, and then by each part of that name."""
    names = [f"{slot.tool.name}.{slot.name}", slot.name, *slot.name.split(".")[::-1]]
    return next(
        (pool for name in names for pool, taken in _values().by_name.items() if name in taken), "title"
    )


def _slips(slot: Slot) -> list[Json]:
    known = _values()
    if slot.field.type == "string":
        return [slip.format(slot.field.sample) for slip in known.slips]
    slips = dict.fromkeys(("integer", "number"), known.number_slips)
    slips |= {"boolean": known.switch_slips, "names": known.list_slips}
    return list(known.synonyms if slot.field.type == "enum" else slips.get(slot.field.type, ()))


def _all_at_once(tool: Tool) -> Iterator[Case]:
    """Gives every param a real value at once, since a fault may show only beside another field."""
    slots = [slot for slot in slots_of(tool) if slot.name in tool.maximal]
    choices = {slot.name: [value for value in real_values(slot) if _is_valid(slot, value)] for slot in slots}
    counts = [len(choices[slot.name]) for slot in slots if _is_tool_specific_text(slot)]
    for number in range(max(*counts, 1)):  # A pattern may rule out every real text.
        picks = {
            name: values[(number + crc32(name.encode())) % len(values)]
            for name, values in choices.items()
            if values
        }
        yield stock_case(f"values/{tool.name}/all-fields", tool, tool.maximal | picks)


def _is_tool_specific_text(slot: Slot) -> bool:
    """Whether the slot is a string other than `owner` and `repo`, which most tools share."""
    return slot.field.type == "string" and slot.field.form != "name"


def _is_valid(slot: Slot, value: Json) -> bool:
    return _is_accepted(slot.tool, slot.place(value))


def _is_accepted(tool: Tool, params: Params) -> bool:
    validation = validate_params(tool, dump(params))
    return not validation.errors and validation.latitude is Latitude.EXACT


def _far_pages(tool: Tool) -> Iterator[Case]:
    """GitHub ends a search at 1,000 results and a list of files at 3,000. A guest asks all the same."""
    for page, limit in ((1, 30), (1, 100), (10, 100), (11, 100), (31, 100), (35, 30)):
        yield stock_case(
            f"values/{tool.name}/far-pages", tool, tool.smallest | {"page": page, "limit": limit}
        )
