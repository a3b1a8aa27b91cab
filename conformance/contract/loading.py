"""Reads contract files, and applies each to the contract that the files before it describe."""

import re
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Annotated, Literal, TypeVar, get_args, get_type_hints

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from conformance.contract.behaviour import Behaviour
from conformance.contract.failures import FailureRule, HeaderName, Headers
from conformance.contract.fixtures import Fixture, fixture_names, read_fixture
from conformance.contract.input_schema import DRAFT
from conformance.contract.issue_scan import IssueScan
from conformance.contract.model import REQUEST_KEYS, Contract, Field, Tool, ToolEntry
from conformance.contract.params import UNKNOWN_TOOL
from conformance.contract.rules import RULES
from conformance.contract.search import IssueSearch
from conformance.contract.soundness import ContractMistake, Place, check_contract
from conformance.contract.steps import Name, Reason, StepEntry
from conformance.contract.webhooks import Webhook
from conformance.core.cases import GRAPHQL_PATH, Api
from conformance.core.documents import is_left_blank, line_of, read_document
from conformance.core.errors import CannotRun, suggestion
from conformance.core.jsonvalue import ABSENT, Json, lookup

T = TypeVar("T")
Table = dict[str, Json]

FORMAT_VERSION = 1
BUILT_IN_FILE = Path(__file__).with_name("tools.yaml")
MAX_FILE_BYTES = 4 << 20
_BEHAVIOURS: dict[str | None, Behaviour] = {
    None: Behaviour(),
    "issue_scan": IssueScan(),
    "issue_search": IssueSearch(),
    "webhook": Webhook(),
}
_DEFAULT_MAX = 100
_NAME_CHARACTERS = r"\w\u0300-\u036f.+ -"
_EXAMPLES: Table = {
    "sha": "6dcb09b5b57875f334f61aebed695e2e4193db5e",
    "date-time": "2026-01-02T03:04:05Z",
    "any": {"key": "value"},
    "headers": {"X-Name": "value"},
}


class ContractFile(Struct, forbid_unknown_fields=True):
    """A contract file of ghconform. Each key changes the contract below it, and null takes a key away."""

    version: Literal[1]
    name: Annotated[str, Meta(pattern=f"^[{_NAME_CHARACTERS}]{{1,200}}$")]
    api_root: str
    headers: Headers
    graphql_schema: str
    extra_headers: tuple[HeaderName, ...] = ()
    failures: tuple[FailureRule, ...] = ()
    differences: dict[str, Reason] = {}
    groups: dict[Name, dict[Name, Field]] = {}
    tools: dict[Name, ToolEntry] = {}


@cache
def built_in() -> Contract:
    return load(())


def load(files: Iterable[str | Path]) -> Contract:
    """Applies these files to the built-in contract. It validates after each, to name the file at fault."""
    merged = _merge_tables({}, _built_in_file())
    contract = _build_contract(merged)
    names: list[str] = []
    for file in dict.fromkeys(map(Path, files)):
        try:
            layer = _with_fixtures(_read(file), file.parent)
            layer["name"] = layer.get("name") or re.sub(f"[^{_NAME_CHARACTERS}]", "-", file.stem)[:200]
            _check_removals(file, layer, contract)
            _check_renamings(layer, merged)
            merged = _merge_tables(merged, layer)
            resolved = _build_contract(merged)
            check_contract(resolved)
        except ContractMistake as mistake:
            line = line_of(file, mistake.place)
            where = f"{file}{f', line {line}' if line else ''}: {'.'.join(mistake.place)}"
            raise CannotRun(f"{where}: {mistake}") from None
        names.append(resolved.name)
        contract = replace(
            resolved,
            name="+".join(names),
            files=(*contract.files, str(file)),
            below=(*contract.below, contract),
        )
    return contract


def _read(file: Path) -> Table:
    return read_document(file, Table, version=FORMAT_VERSION, max_bytes=MAX_FILE_BYTES)


@cache
def _built_in_file() -> Table:
    return _read(BUILT_IN_FILE)


def _with_fixtures(layer: Table, folder: Path) -> Table:
    """Replaces the name of each fixture file with its content, so that the digest covers the content."""
    for name, tool in _table(layer.get("tools"), ("tools",)).items():
        steps = lookup(tool, "steps")
        for entry in (tool, *(steps if isinstance(steps, list) else ())):
            if isinstance(given := lookup(entry, "fixture"), str) and given not in fixture_names():
                file = folder / given
                try:
                    is_body = file.suffix.lower() == ".json"
                    entry["fixture"] = (
                        Fixture(json=read_document(file, object)) if is_body else read_fixture(file)
                    )
                except (CannotRun, KeyError, ValueError) as error:
                    key = "fixture" if entry is tool else "steps"
                    raise ContractMistake(("tools", name, key), str(error)) from None
    return layer


def _check_renamings(layer: Table, below: Table) -> None:
    """Refuses `sent_as: null` on a field that was never renamed, since "do not send" was probably meant."""

    def check(fields: Json, known: list[Json], place: Place) -> None:
        for name, field in _table(fields, place).items():
            earlier = [each[name] for each in known if isinstance(each, dict) and name in each]
            if lookup(field, "sent_as") is None and not any(
                lookup(e, "sent_as") is not ABSENT for e in earlier
            ):
                problem = "null undoes a renaming, and this field has none. Every field is sent"
                raise ContractMistake((*place, name, "sent_as"), problem)
            if isinstance(inner := lookup(field, "fields"), dict):
                check(inner, [lookup(each, "fields") for each in earlier], (*place, name, "fields"))

    groups = _table(layer.get("groups"), ("groups",))
    for name, fields in groups.items():
        check(fields, [below["groups"].get(name)], ("groups", name))
    for name, tool in _table(layer.get("tools"), ("tools",)).items():
        if isinstance(tool, dict):
            tools = [below["tools"].get(name), below["tools"].get(str(tool.get("alias_of")))]
            known = [*(lookup(each, "fields") for each in tools), *below["groups"].values(), *groups.values()]
            check(tool.get("fields"), known, ("tools", name, "fields"))


def _check_removals(file: Path, layer: Table, below: Contract) -> None:
    """Refuses a null after a mistyped name, which would change nothing, and a value that was left blank."""
    if layer.get("tools", {}) is None and not is_left_blank(file, ("tools",)):
        raise ContractMistake(("tools",), "null would leave no tool. Write null after each tool to take away")
    for name, entry in _table(layer.get("tools"), ("tools",)).items():
        place = ("tools", name)
        if name not in below.tools:
            if entry is None:
                raise ContractMistake(
                    place, f"there is no such tool to take away.{suggestion(name, below.tools)}"
                )
            if not _table(entry, place).keys() & {"access", "alias_of"}:
                raise ContractMistake(place, f"a new tool needs `access`.{suggestion(name, below.tools)}")
            continue
        if entry is None:
            _refuse_blank(file, place)
        known = below.tools[name].fields
        for key, field in _table(_table(entry, place).get("fields"), (*place, "fields")).items():
            if field is None and key not in known:
                problem = (
                    f"there is no such field to take away. For a new one, write {{}}.{suggestion(key, known)}"
                )
                raise ContractMistake((*place, "fields", key), problem)
            if field is None:
                _refuse_blank(file, (*place, "fields", key))


def _refuse_blank(file: Path, place: Place) -> None:
    if is_left_blank(file, place):
        raise ContractMistake(
            place, "nothing follows the colon. Write null to take it away, or {} to leave it as it is"
        )


def _table(value: Json, place: Place) -> Table:
    if value is not None and not (isinstance(value, dict) and all(isinstance(key, str) for key in value)):
        raise ContractMistake(place, "expected names, each with its value after a colon")
    return value or {}


def _merge_tables(below: Table, above: Table, place: Place = ()) -> Table:
    """Merges a file's table into the one below. Nulls are kept, since one may remove a field of a group."""
    if above.get("steps") is not None:
        below = {key: value for key, value in below.items() if key not in REQUEST_KEYS}
    merged = below | above
    if isinstance(above.get("failures"), list) and isinstance(below.get("failures"), list):
        merged["failures"] = above["failures"] + below["failures"]
    if above.get("differences") is not None:
        stated = (below.get("differences") or {}) | _table(above["differences"], (*place, "differences"))
        merged["differences"] = {where: reason for where, reason in stated.items() if reason is not None}
    for key in above.keys() & {"tools", "fields"}:
        merged[key] = _merge_entries(below.get(key), above[key], (*place, key))
    if not place:
        headers = _table(above.get("headers"), ("headers",))
        merged["headers"] = below.get("headers", {}) | {name.lower(): headers[name] for name in headers}
        if isinstance(added := above.get("extra_headers"), list):
            merged["extra_headers"] = [*(below.get("extra_headers") or ()), *added]
        merged["groups"] = groups = dict(below.get("groups", {}))
        for name, fields in _table(above.get("groups"), ("groups",)).items():
            groups[name] = _merge_entries(groups.get(name), fields, ("groups", name))
    elif above.get("keeps", ()) is not None and above.keys() & {"keeps", "drops"}:
        merged["keeps"] = _keeps(below.get("keeps") or (), above, place)
        merged.pop("drops", None)
    return merged


def _merge_entries(below: Table | None, above: Json, place: Place) -> Table:
    merged = dict(below or {})
    for name, entry in _table(above, place).items():
        here = (*place, name)
        merged[name] = (
            None if entry is None else _merge_tables(merged.get(name) or {}, _table(entry, here), here)
        )
    return merged


def _keeps(below: Iterable[str], above: Table, place: Place) -> list[str]:
    """Returns the paths that compaction keeps, after a file's `keeps` are added and its `drops` removed."""
    stated = _convert(
        {"access": "read"} | {key: above.get(key) for key in ("keeps", "drops")}, ToolEntry, place
    )
    kept = dict.fromkeys([*below, *stated.keeps])
    for dropped in stated.drops:
        gone = [
            path for path in kept if f"{_without_markers(path)}.".startswith(f"{_without_markers(dropped)}.")
        ]
        if not gone:
            raise ContractMistake((*place, "drops"), f"`{dropped}` is not kept.{suggestion(dropped, kept)}")
        kept = {path: None for path in kept if path not in gone}
    return list(kept)


def _without_markers(path: str) -> str:
    return path.replace("[]", "").replace("?", "")


def _build_contract(merged: Table) -> Contract:
    """Builds a contract from the merged tables of all files so far."""
    headers = {name: value for name, value in merged["headers"].items() if value is not None}
    top = _convert(merged | {"headers": headers, "groups": None, "tools": None}, ContractFile, ())
    api = Api(
        top.api_root.removesuffix("/"),
        top.headers,
        tuple(map(str.lower, top.extra_headers)),
        top.graphql_schema,
        code_prefix="github_api_",
        unknown_tool_code=UNKNOWN_TOOL,
    )
    for name, fields in merged["groups"].items():
        _fields(fields, ("groups", name))
    entries = {name: entry for name, entry in merged["tools"].items() if entry is not None}
    tools = {name: _tool(name, entries, merged["groups"], api, top) for name in entries}
    return Contract(top.name, api, tools)


def _tool(name: str, entries: Table, groups: Table, api: Api, top: ContractFile) -> Tool:
    place, entry = ("tools", name), entries[name]
    _check_name(place)
    if (original := entry.get("alias_of")) is not None:
        if not isinstance(original, str) or (entries.get(original) or entry).get("alias_of"):
            problem = (
                f"`{original}` is no tool, or an alias itself. To take a tool away, take its aliases too"
            )
            raise ContractMistake((*place, "alias_of"), problem)
        entry = _merge_tables(entries[original], entry, place)
    entry = _with_steps(_expand_branch_from_ref(entry), place)
    tool = _convert(entry | {"fields": None}, ToolEntry, place)
    shared: Table = {}
    for group in tool.groups:
        if group not in groups:
            raise ContractMistake(
                (*place, "groups"), f"there is no group `{group}`; choose from {', '.join(groups)}"
            )
        shared |= groups[group]
    fields = _fields(_merge_entries(shared, entry.get("fields"), place), (*place, "fields"))
    if tool.graphql:
        tool = replace(tool, method="POST", paths=tool.paths or (GRAPHQL_PATH,))
    api = replace(api, headers=api.headers | {key.lower(): value for key, value in tool.headers.items()})
    tool = replace(tool, fields=fields, failures=tool.failures + top.failures)
    tool = replace(tool, differences=top.differences | tool.differences)
    return Tool(**asdict(tool), name=name, api=api, logic=_BEHAVIOURS[tool.behaviour])


def _expand_branch_from_ref(entry: Table) -> Table:
    """Expands `behaviour: branch_from_ref`, which stands for the steps of the built-in create_branch."""
    steps: Json = _built_in_file()["tools"]["create_branch"]["steps"]
    encodings: Table = {"branch": "full_ref", "from_ref": "short_ref"}
    if entry.get("behaviour") == "branch_from_ref":
        entry = entry | {"behaviour": None, "steps": entry.get("steps") or steps}
    elif entry.get("behaviour", ABSENT) is None and entry.get("steps", ()) is steps:
        # Taking that behaviour away leaves the last request, which sends the params as they are.
        entry = {"method": steps[-1]["method"], "paths": steps[-1]["paths"]} | entry | {"steps": None}
        encodings = dict.fromkeys(encodings)
    else:
        return entry
    fields = entry.get("fields") or {}
    changes = {name: {"encoding": encodings[name]} for name in encodings if fields.get(name, {}) is not None}
    return _merge_tables(entry, {"fields": changes}, ("tools",))


def _with_steps(entry: Table, place: Place) -> Table:
    """Applies a tool's own request keys to its last step, and copies that step's keys back to the tool."""
    if (steps := entry.get("steps")) is None:
        return entry
    place = (*place, "steps")
    if not isinstance(steps, list) or not steps:
        raise ContractMistake(place, "expected a list of requests")
    tables = [_table(step, (*place, str(number))) for number, step in enumerate(steps, 1)]
    tables[-1] = tables[-1] | {key: entry[key] for key in REQUEST_KEYS if entry.get(key) is not None}
    converted = [_convert(step, StepEntry, (*place, str(number))) for number, step in enumerate(tables, 1)]
    return entry | {key: tables[-1].get(key) for key in REQUEST_KEYS} | {"steps": converted}


def _fields(entries: Table, place: Place) -> dict[str, Field]:
    return {name: _field(entry, (*place, name)) for name, entry in entries.items() if entry is not None}


def _field(entry: Table, place: Place) -> Field:
    _check_name(place)
    field = _convert(entry | {"fields": None}, Field, place)
    field = replace(field, fields=_fields(entry.get("fields") or {}, (*place, "fields")))
    if field.max is None and (field.type in ("names", "objects", "comments") or field.rule == "limit"):
        field = replace(field, max=_DEFAULT_MAX)
    if field.type == "number" and entry.get("min") is None:
        field = replace(field, min=0)
    return field if field.example is not None else replace(field, example=_example(place[-1], field))


def _example(name: str, field: Field) -> Json:
    """Makes up an example from the field's name, so that a guest that swaps two values is caught."""
    match field.type:
        case "integer":
            return min(field.min + 1 + zlib.crc32(name.encode()) % 89, field.max or 2**32)
        case "names":
            return [f"{name}-{number}" for number in range(min(max(field.min, 2), field.max or 0, 1000))]
        case "number":
            return min(field.min + (1 + zlib.crc32(name.encode()) % 63) / 64, field.max or 2**32)
        case "objects":
            count = min(max(field.min, 2), field.max or 0, 1000)
            return [_numbered_item(field, number) for number in range(count)]
        case "object":
            return {key: inner.sample for key, inner in field.fields.items()}
        case "string":
            word = f"{name}-value".ljust(min(field.min, 1 << 17), "x")[: field.max]
            return _EXAMPLES.get(field.form or "") or RULES[field.rule].example or word
        case _:
            return _EXAMPLES.get(field.type)


def _numbered_item(field: Field, number: int) -> Table:
    """The first item has every inner field, and the others have the required ones."""
    return {key: inner.sample for key, inner in field.fields.items() if inner.required or not number}


def _check_name(place: Place) -> None:
    try:
        msgspec.convert(place[-1], Name)
    except msgspec.ValidationError:
        raise ContractMistake(
            place, "a name is a letter, then up to 63 letters, digits and underscores"
        ) from None


def _convert(entry: Table, kind: type[T], place: Place) -> T:
    keys = kind.__struct_encode_fields__  # type: ignore[attr-defined]
    known = ", ".join(keys)
    for key in entry:
        if key not in keys:
            raise ContractMistake(
                (*place, str(key)), f"unknown key.{suggestion(str(key), keys) or f' The keys are {known}.'}"
            )
    try:
        return msgspec.convert({key: value for key, value in entry.items() if value is not None}, kind)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `")
        inner = key.rstrip("`").rpartition("$.")[2].partition("[")[0]
        if problem.startswith("Invalid enum") and key == f"$.{inner}`":
            problem += f"; choose from {', '.join(_choices(get_type_hints(kind)[inner]))}"
        raise ContractMistake((*place, *filter(None, inner.split("."))), problem) from None


def _choices(annotation: object) -> list[str]:
    """Lists the values of a Literal type, which may be optional."""
    inner = get_args(annotation)
    return (
        [each for part in inner if part is not NoneType for each in _choices(part)]
        if inner
        else [str(annotation)]
    )


def file_schema() -> dict[str, Json]:
    """The JSON Schema of a user's file, in which any key may be left out or null."""

    def or_null(schema: Json) -> Json:
        if isinstance(entries := schema.get("additionalProperties"), dict):
            schema = schema | {"additionalProperties": or_null(entries)}
        return {"anyOf": [schema, {"type": "null"}]}

    definitions = msgspec.json.schema(ContractFile)["$defs"]
    for name in ("ContractFile", "ToolEntry", "Field"):
        properties = definitions[name]["properties"]
        properties |= {key: or_null(schema) for key, schema in properties.items() if key != "version"}
        definitions[name]["required"] = ["version"] if "version" in properties else []
    return {"$schema": DRAFT, **definitions.pop("ContractFile"), "$defs": definitions}
