"""Checks how each tool reads its params: unknown and missing fields, wrong types, and aliases."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from conformance.contract.model import Params, Tool
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json, dump
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.slots import Slot, slots_of, stock_check
from conformance.suites.cases.tables import GITHUB_FIELDS

_WRONG_TYPES: dict[str, list[Json]] = {
    "string": [7, 0, True, False, 1.5, [], ["a"], {}],
    "integer": ["1", "", True, False, 1.0, 1.5, [], [1], {}],
    "number": ["1.5", "", True, False, [], [1.5], {}],
    "boolean": ["true", "false", "", 1, 0, 1.5, [], {}],
    "enum": [7, 0, 1.5, True, False, {}],
    "names": ["bug", "", 7, 0, 1.5, False, {}, [7], [None], ["a", True], [["a"]], [{"name": "a"}]],
    "object": ["a", "", 7, 0, 1.5, False, {}],
    "objects": ["a", "", 7, 0, 1.5, False, {}, ["a"], [None], [7]],
    "comments": ["a", "", 7, 0, 1.5, False, {}, ["a"], [None], [7]],
    "headers": ["a", 7, 1.5, False, [], {"X-GitHub-Event": 7}, {"X-GitHub-Event": "push", "X-Other": None}],
    "any": ["a", "", 7, 0, False, [], [1]],
}
_NOT_OBJECTS = ["", " ", "null", "[]", "7", '"a"', "true", "{", "{'a': 1}"]
# A lax guest may accept these fields, which it knows from another tool or from GitHub's own API.
_FOREIGN_FIELDS: Params = {
    "owner": "a", "repo": "a", "number": 1, "pull_number": 1, "pr_number": 1, "issue_number": 1, "page": 1,
    "limit": 1, "per_page": 1, "state": "open", "sort": "created", "body": "a", "ref": "a", "q": "a",
    "token": "a", "username": "a", "Owner": "a", "__proto__": {}, "constructor": "a", "_meta": {},
}  # fmt: skip
# A guest may mistake these names for aliases, so each is tried in place of its field.
_OTHER_NAMES = {"issue_number": "number", "pr_number": "issue_number", "query": "q"}
_MARK = "value-goes-here"


def dispatch_checks(tool: Tool) -> Iterator[Check]:
    for label, params in _whole_params(tool):
        yield stock_check(f"dispatch/{tool.name}/{label}", tool, params)
    yield CaseCheck(f"dispatch/{tool.name}/not-an-object", tool.name, partial(_not_objects, tool))
    yield CaseCheck(f"dispatch/{tool.name}/foreign-fields", tool.name, partial(_foreign_fields, tool))
    for slot in slots_of(tool):
        yield from _slot_checks(slot)
        if slot.is_key:
            yield CaseCheck(
                f"dispatch/{tool.name}/{slot.name}/wrong-types", tool.name, partial(_wrong_types, slot)
            )


def _whole_params(tool: Tool) -> Iterator[tuple[str, Params]]:
    yield "action", tool.smallest | {"action": tool.name}
    yield "unknown-field", tool.smallest | {"surplus": "a"}
    yield "unknown-null-field", tool.smallest | {"surplus": None}
    for name, field in tool.fields.items():
        rest, value = {key: held for key, held in tool.smallest.items() if key != name}, field.sample
        for alias in field.aliases:
            yield f"{alias}/alone", rest | {alias: value}
            yield f"{alias}/wrong-type", rest | {alias: _WRONG_TYPES[field.type][0]}
            if field.type == "integer":
                yield f"{alias}/too-large", rest | {alias: field.integers.stop}
        for first, second in combinations((name, *field.aliases), 2):
            pairs = {"equal": (value, value), "first-null": (None, value), "second-null": (value, None)}
            for label, (one, other) in pairs.items():
                yield f"{first}+{second}/{label}", rest | {first: one, second: other}


def _not_objects(tool: Tool) -> Iterator[Case]:
    valid = dump(tool.smallest)
    for text in [*_NOT_OBJECTS, f"{valid}x", valid + valid, f"[{valid}]", dump(valid), f"{valid[:-1]},}}"]:
        yield stock_case(f"dispatch/{tool.name}/not-an-object", tool, text)


def _foreign_fields(tool: Tool) -> Iterator[Case]:
    for name, value in (_FOREIGN_FIELDS | GITHUB_FIELDS.get(tool.name, {})).items():
        if name not in tool.fields:
            yield stock_case(f"dispatch/{tool.name}/{name}", tool, tool.smallest | {name: value})
    for index, name in enumerate(tool.maximal):
        camel_case = name[0] + name.title().replace("_", "")[1:]
        for spelling in sorted(
            {camel_case, name if index else name.title(), _OTHER_NAMES.get(name, name)} - {name}
        ):
            params = {spelling if key == name else key: value for key, value in tool.maximal.items()}
            yield stock_case(f"dispatch/{tool.name}/{spelling}", tool, params)


def _slot_checks(slot: Slot) -> Iterator[Check]:
    field = slot.field
    if slot.is_key and (field.required or slot.is_nested):
        yield slot.check("dispatch", "missing", ABSENT)
    if field.required:
        yield slot.check("dispatch", "null", None)
    if field.type == "string":
        yield _with_raw_text(slot, "lone-surrogate", _MARK, r"a\ud800b")
        yield _with_raw_text(slot, "lone-low-surrogate", _MARK, r"a\udc00b")
    if field.type == "integer":
        yield _with_raw_text(slot, "exponent", f'"{_MARK}"', "1e0")
    if field.type == "object":
        yield slot.check("dispatch", "unknown-inner-field", field.sample | {"date": "2026-01-02T03:04:05Z"})
        yield slot.check("dispatch", "array", list(field.sample.values()))
    if field.type in ("objects", "comments"):
        yield slot.check("dispatch", "unknown-inner-field", [field.sample[0] | {"subject_type": "file"}])
    if field.type == "enum":
        yield slot.check("dispatch", "one-key-object", {field.sample: None})


def _with_raw_text(slot: Slot, label: str, mark: str, text: str) -> Check:
    """Puts raw JSON text into a slot, for values that a JSON encoder refuses to write."""
    params = dump(slot.place(_MARK)).replace(mark, text)
    id = f"dispatch/{slot.tool.name}/{slot.name}/{label}"
    return stock_check(id, slot.tool, params, slot.valid)


def _wrong_types(slot: Slot) -> Iterator[Case]:
    for value in _WRONG_TYPES[slot.field.type]:
        yield slot.case("dispatch", "wrong-type", value)
