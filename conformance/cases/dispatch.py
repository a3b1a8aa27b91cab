"""Contract section 1 through every tool: unknown and missing fields, wrong types, aliases."""

from collections.abc import Iterator
from functools import partial

from conformance.cases.model import Case
from conformance.cases.slots import Slot, slots_of
from conformance.cases.stock import Params, stock_case
from conformance.contract.catalogue import PR_NUMBER_ALIASES, Tool
from conformance.engine.checks import CaseCheck, Check, Sweep
from conformance.jsonvalue import ABSENT, Json, dump

_WRONG_TYPES: dict[str, list[Json]] = {
    "string": [7, 0, True, False, 1.5, [], ["a"], {}],
    "integer": ["1", "", True, False, 1.0, 1.5, [], [1], {}],
    "boolean": ["true", "false", "", 1, 0, 1.5, [], {}],
    "enum": [7, 0, 1.5, True, False, {}],
    "names": ["bug", "", 7, 0, 1.5, False, {}, [7], [None], ["a", True], [["a"]], [{"name": "a"}]],
    "object": ["a", "", 7, 0, 1.5, False, {}],
    "comments": ["a", "", 7, 0, 1.5, False, {}, ["a"], [None], [7]],
    "headers": ["a", 7, 1.5, False, [], {"X-GitHub-Event": 7}, {"X-GitHub-Event": "push", "X-Other": None}],
    "any": ["a", "", 7, 0, False, [], [1]],
}
_NOT_OBJECTS = ["", " ", "null", "[]", "7", '"a"', "true", "{", "{'a': 1}"]
# A field that a lax guest may know from another tool or from GitHub's own API.
_FOREIGN_FIELDS: Params = {
    "owner": "a", "repo": "a", "number": 1, "pull_number": 1, "pr_number": 1, "issue_number": 1, "page": 1,
    "limit": 1, "per_page": 1, "state": "open", "sort": "created", "body": "a", "ref": "a", "q": "a",
    "token": "a", "username": "a", "Owner": "a", "__proto__": {}, "constructor": "a", "_meta": {},
}  # fmt: skip
_GITHUB_FIELDS: dict[str, Params] = {
    "list_issues": {"direction": "asc", "since": "2026-01-02T03:04:05Z"},
    "list_issue_comments": {"since": "2026-01-02T03:04:05Z"},
    "list_repos": {"direction": "asc", "since": "2026-01-02T03:04:05Z"},
    "create_issue": {"assignee": "a"},
    "update_issue": {"assignee": "a", "state_reason": "completed"},
    "update_pull_request": {"draft": True, "labels": ["a"]},
    "get_file_content": {"branch": "a"},
}
# Beside its field, such a name is rejected even by a guest that takes it for an alias.
_OTHER_NAMES = {"issue_number": "number", "pr_number": "issue_number", "query": "q"}
_MARK = "value-goes-here"


def dispatch_checks(tool: Tool) -> Iterator[Check]:
    for label, params in _whole_params(tool):
        yield CaseCheck(stock_case(f"dispatch/{tool.name}/{label}", tool, params))
    yield Sweep(f"dispatch/{tool.name}/not-an-object", tool.name, partial(_not_objects, tool))
    yield Sweep(f"dispatch/{tool.name}/foreign-fields", tool.name, partial(_foreign_fields, tool))
    for slot in slots_of(tool.name):
        yield from map(CaseCheck, _slot_cases(slot))
        if slot.is_key:
            yield Sweep(
                f"dispatch/{tool.name}/{slot.name}/wrong-types", tool.name, partial(_wrong_types, slot)
            )


def _whole_params(tool: Tool) -> Iterator[tuple[str, Params]]:
    yield "action", tool.smallest | {"action": tool.name}
    yield "unknown-field", tool.smallest | {"surplus": "a"}
    yield "unknown-null-field", tool.smallest | {"surplus": None}
    if "pr_number" not in tool.fields:
        return
    rest = {name: value for name, value in tool.smallest.items() if name != "pr_number"}
    for alias in PR_NUMBER_ALIASES:
        yield f"{alias}/alone", rest | {alias: 43}
        yield f"{alias}/wrong-type", rest | {alias: "43"}
        yield f"{alias}/too-large", rest | {alias: 2**32}
    for first, second in (("pr_number", "number"), ("pr_number", "pull_number"), PR_NUMBER_ALIASES):
        for label, (one, other) in {
            "equal": (4, 4),
            "first-null": (None, 4),
            "second-null": (4, None),
        }.items():
            yield f"{first}+{second}/{label}", rest | {first: one, second: other}


def _not_objects(tool: Tool) -> Iterator[Case]:
    valid = dump(tool.smallest)
    for text in [*_NOT_OBJECTS, f"{valid}x", valid + valid, f"[{valid}]", dump(valid), f"{valid[:-1]},}}"]:
        yield stock_case(f"dispatch/{tool.name}/not-an-object", tool, text)


def _foreign_fields(tool: Tool) -> Iterator[Case]:
    for name, value in (_FOREIGN_FIELDS | _GITHUB_FIELDS.get(tool.name, {})).items():
        if name not in tool.fields:
            yield stock_case(f"dispatch/{tool.name}/{name}", tool, tool.smallest | {name: value})
    for index, name in enumerate(tool.fullest):
        camel_case = name[0] + name.title().replace("_", "")[1:]
        for spelling in sorted(
            {camel_case, name if index else name.title(), _OTHER_NAMES.get(name, name)} - {name}
        ):
            params = {spelling if key == name else key: value for key, value in tool.fullest.items()}
            yield stock_case(f"dispatch/{tool.name}/{spelling}", tool, params)


def _slot_cases(slot: Slot) -> Iterator[Case]:
    field = slot.field
    if slot.is_key and (field.required or "." in slot.name):
        yield slot.case("dispatch", "missing", ABSENT)
    if field.required:
        yield slot.case("dispatch", "null", None)
    if field.type == "string":
        yield _with_raw_text(slot, "lone-surrogate", _MARK, r"a\ud800b")
        yield _with_raw_text(slot, "lone-low-surrogate", _MARK, r"a\udc00b")
    if field.type == "integer":
        yield _with_raw_text(slot, "exponent", f'"{_MARK}"', "1e0")
    if field.type == "object":
        yield slot.case("dispatch", "unknown-inner-field", field.sample | {"date": "2026-01-02T03:04:05Z"})
        yield slot.case("dispatch", "array", list(field.sample.values()))
    if field.type == "comments":
        yield slot.case("dispatch", "unknown-inner-field", [field.sample[0] | {"subject_type": "file"}])
    if field.type == "enum":
        yield slot.case("dispatch", "one-key-object", {field.sample: None})


def _with_raw_text(slot: Slot, label: str, mark: str, text: str) -> Case:
    """For what a JSON encoder will not write."""
    params = dump(slot.place(_MARK)).replace(mark, text)
    id = f"dispatch/{slot.tool.name}/{slot.name}/{label}"
    return stock_case(id, slot.tool, params, slot.place(slot.field.sample))


def _wrong_types(slot: Slot) -> Iterator[Case]:
    for value in _WRONG_TYPES[slot.field.type]:
        yield slot.case("dispatch", "wrong-type", value)
