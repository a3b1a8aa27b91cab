"""Writes a contract file's entry for a tool from an operation in GitHub's description."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from conformance.authoring.mismatch import listed, nearest
from conformance.authoring.requests import operation_at
from conformance.authoring.values import branches_of, takes_anything
from conformance.contract.model import MAX_TEXT, Field
from conformance.contract.soundness import MAX_LIST_ITEMS
from conformance.contract.undeclared import flow
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import Json
from conformance.core.shape import Shape
from conformance.descriptions.rest import PATH_VALUE, Operation, RestApi

_MAX_NAME = 64
_MAX_PAGE_SIZE = 100
_MAX_SEGMENT = 255
_COMMENT_WIDTH = 100
_RESERVED = ("action",)
_FILE_PATHS = ("path", "dir")
_FIRST_CHOICES = ("object", "array", "string", "integer", "number", "boolean")
"""The order of preference where GitHub takes several types. An entry states the first that it can."""


class _NotExpressible(Exception):
    """A contract file cannot express this kind of value."""


@dataclass
class _FieldEntry:
    """One field of an entry: its YAML keys, its comment, and any fields inside it."""

    keys: dict[str, Json]
    about: str = ""
    inner: "_Fields | None" = None


@dataclass
class _Fields:
    """The fields of a tool or an object, with a note for each that had to be left out."""

    entries: dict[str, _FieldEntry] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    def add(self, key: str, entry: _FieldEntry, taken: Collection[str] = ()) -> str:
        """Adds a field and returns its name, which is GitHub's own if that is free and valid."""
        name = re.sub(r"\W", "_", key.replace("+", "plus_"), flags=re.ASCII)[: _MAX_NAME - 8]
        name = name if name[:1].isalpha() else f"the_{name.lstrip('_')}"
        while name in (*self.entries, *taken):
            name = f"new_{name}" if name not in _RESERVED else f"{name}_name"
        self.entries[name] = entry
        return name

    def add_members(self, shapes: dict[str, Shape], *, in_url: bool, taken: Collection[str] = ()) -> None:
        for key, shape in shapes.items():
            try:
                if shape.keywords.get("deprecated") and shape.optional:
                    raise _NotExpressible("GitHub has deprecated it")
                if not re.fullmatch(r"[A-Za-z0-9_-]+", key):
                    raise _NotExpressible("a contract file cannot spell its name")
                entry = _field(key, shape, in_url)
            except _NotExpressible as reason:
                self.left_out.append(
                    f"{key}{'' if shape.optional else ', which GitHub requires,'} is left out: {reason}."
                )
                continue
            if not shape.optional:
                entry.keys = {"required": True} | entry.keys
            if self.add(key, entry, taken) != key:
                entry.keys["sent_as"] = key

    def lines(self, indent: str) -> Iterator[str]:
        for name, entry in self.entries.items():
            yield from _comment(entry.about, indent)
            if entry.inner:
                yield f"{indent}{flow(name)}:"
                yield from (f"{indent}  {key}: {flow(value)}" for key, value in entry.keys.items())
                for note in entry.inner.left_out:
                    yield from _comment(note, f"{indent}  ", width=1000)
                yield f"{indent}  fields:"
                yield from entry.inner.lines(f"{indent}    ")
            else:
                yield f"{indent}{flow(name)}: {flow(entry.keys)}"


def contract_file(api: RestApi, operation_ids: Sequence[str], taken: Collection[str]) -> str:
    """Returns a contract file that adds a tool for each operation. `taken` names the tools that exist."""
    lines, taken = ["version: 1", "tools:"], set(taken)
    for operation_id in dict.fromkeys(operation_ids):
        if operation_id not in api.operations:
            raise CannotRun(f"there is no operation `{operation_id}`.{_advice(api, operation_id)}")
        taken.add(name := _tool_name(api, operation_id, taken))
        lines += _tool_lines(name, api.operations[operation_id])
    return "\n".join(lines) + "\n"


def _advice(api: RestApi, typed: str) -> str:
    """Returns a hint for an unknown operation id. The user may have typed a path, or a part of an id."""
    method, _, path = typed.strip().rpartition(" ")
    if path.startswith("/") and (operation := operation_at(api, method.upper() or "GET", path)):
        return f" Did you mean `{operation.entry.id}`?"
    if holding := [each for each in api.operations if typed and typed.replace("_", "-") in each]:
        return f" These have that in their id: {listed(holding, most=50)}."
    return nearest(typed, api.operations)


def _tool_name(api: RestApi, operation_id: str, taken: Collection[str]) -> str:
    """Returns a free name for the tool, such as `list_tags` for `repos/list-tags`.

    The name keeps its category if it would be a single word or ambiguous without it.
    """
    short = operation_id.rpartition("/")[2]
    is_clear = "-" in short and sum(each.endswith(f"/{short}") for each in api.operations) == 1
    whole = re.sub(r"[^a-z0-9]+", "_", operation_id.lower()).strip("_")
    names = [re.sub(r"[^a-z0-9]+", "_", short.lower())] * is_clear + [whole]
    numbered = (f"{whole[: _MAX_NAME - 4]}_{number}" for number in count(2))
    valid = (name for name in names if len(name) <= _MAX_NAME)
    return next(name for name in chain(valid, numbered) if name not in taken)


def _tool_lines(name: str, operation: Operation) -> Iterator[str]:
    entry, fields, notes = operation.entry, _Fields(), []
    keys: dict[str, Json] = {"access": "read" if entry.method == "GET" else "write", "method": entry.method}
    groups, in_groups = _groups(operation)
    taken = (*_RESERVED, *in_groups.values())

    def placeholder(value: re.Match[str]) -> str:
        return (
            f"{{{in_groups.get(value[1]) or fields.add(value[1], _path_field(operation, value[1]), taken)}}}"
        )

    keys["paths"] = [PATH_VALUE.sub(placeholder, entry.path)]
    in_path = set(fields.entries)
    query = {key: shape for key, shape in operation.query.fields.items() if key not in in_groups}
    fields.add_members(query, in_url=True, taken=taken)
    if operation.body:
        # If a request has a body, every field goes into it unless `query` names the field.
        places = {
            each.keys.pop("sent_as", key): key for key, each in fields.entries.items() if key not in in_path
        }
        places |= {key: held for key, held in in_groups.items() if key in operation.query.fields}
        keys |= {"query": {key: f"{{{held}}}" for key, held in places.items()}} if places else {}
        if (members := _members(operation.body)) is None:
            notes.append("Its body is no object with named fields, and a contract file cannot state it.")
        fields.add_members(members or {}, in_url=False, taken=taken)
    elif entry.body:
        notes.append(f"Its body is {entry.body}, and a contract file can state only JSON.")
    elif entry.method != "GET":
        keys["sends_body"] = False
    keys |= {"groups": groups} if groups else {}
    keys |= _reply_keys(operation)
    if entry.deprecated:
        notes.append("GitHub has deprecated it. To use it anyway, say why: `differences: {deprecated: ...}`.")
    if entry.redirects and operation.replies_with_text:
        notes.append("GitHub redirects to a download. Name the hosts that may serve it in `downloads_from`.")

    yield from _comment(f"{entry.summary} ({entry.id})", "  ")
    yield from _comment(entry.docs, "  ", width=1000)
    yield f"  {name}:"
    for note in (*notes, *fields.left_out):
        yield from _comment(note, "    ", width=1000)
    yield from (f"    {key}: {flow(value)}" for key, value in keys.items())
    if fields.entries:
        yield "    fields:"
        yield from fields.lines("      ")


def _groups(operation: Operation) -> tuple[list[str], dict[str, str]]:
    """Returns the built-in groups of fields that fit, and their name for each of GitHub's params."""
    groups = []
    names: dict[str, str] = {}
    if {"owner", "repo"} <= operation.path_values.fields.keys():
        groups.append("repo")
        names |= {"owner": "owner", "repo": "repo"}
    query = operation.query.fields
    if {"page", "per_page"} <= query.keys() and _page_size(query["per_page"]) == _MAX_PAGE_SIZE:
        groups.append("paging")
        names |= {"page": "page", "per_page": "limit"}
    return groups, names


def _page_size(shape: Shape) -> int:
    """Returns the largest page size. GitHub states most limits in prose alone, as in "(max 100)"."""
    in_prose = re.search(r"\(max (\d+)\)", shape.keywords.get("description", ""))
    return int(shape.keywords.get("maximum", in_prose[1] if in_prose else _MAX_PAGE_SIZE))


def _reply_keys(operation: Operation) -> dict[str, Json]:
    if operation.replies_with_text:
        return {"reply": "text"}
    kinds = {branch.kind for shape in operation.replies.values() for branch in branches_of(shape)}
    return {"reply": "list" if kinds == {"array"} else "object"} if kinds else {}


def _path_field(operation: Operation, key: str) -> _FieldEntry:
    """Returns the field for a path value, with a rule that keeps the value inside its place in the path."""
    shape = operation.path_values.fields.get(key, Shape("string"))
    branches = branches_of(shape)
    keys: dict[str, Json]
    if all(each.values or each.json_type == "integer" for each in branches):
        keys = _field(key, shape, in_url=True).keys
    elif key in _FILE_PATHS:
        keys = {"rule": "path"}
    elif key in (*operation.entry.multi_segment, "base", "head") and not key.endswith(("digest", "basehead")):
        keys = {"max": _MAX_SEGMENT, "rule": "ref", "encoding": "slashes"}
    elif key == "name" and "/labels/" in operation.entry.path:
        keys = {"max": 100, "rule": "label"}
    elif key == "basehead":
        keys = {"rule": "path", "example": "main...topic"}
    else:
        keys = {"max": _MAX_SEGMENT, "rule": "workflow" if key == "workflow_id" else "segment"}
    return _FieldEntry({"required": True} | keys, shape.keywords.get("description", ""))


def _members(shape: Shape) -> dict[str, Shape] | None:
    """Returns an object's fields, or None if the shape is no object.

    In a union, it prefers the first object whose required fields can all be stated.
    """
    objects = [each for each in branches_of(shape) if each.kind == "object"]
    whole = (each for each in objects if not _lacks_a_required_field(each))
    return next((dict(each.fields) for each in (*whole, *objects)), None)


def _lacks_a_required_field(shape: Shape) -> bool:
    fields = _Fields()
    fields.add_members({key: each for key, each in shape.fields.items() if not each.optional}, in_url=False)
    return bool(fields.left_out)


def _field(key: str, shape: Shape, in_url: bool) -> _FieldEntry:
    reason = _NotExpressible("its schema is recursive")
    branches = [] if shape.recursive else branches_of(shape)
    for branch in sorted(branches, key=lambda each: _FIRST_CHOICES.index(each.json_type)):
        try:
            entry = _field_of_one_type(key, branch, in_url)
        except _NotExpressible as error:
            reason = error
            continue
        entry.about = shape.keywords.get("description", "")
        if shape.nullable and not shape.optional and not in_url and entry.keys.get("type") != "any":
            entry.keys["sends_null"] = True
        return entry
    raise reason


def _field_of_one_type(key: str, shape: Shape, in_url: bool) -> _FieldEntry:
    kind, limits = shape.json_type, shape.keywords
    if in_url and kind in ("object", "number"):
        raise _NotExpressible("a query cannot carry an object or a fraction")
    if kind == "object" or takes_anything(shape):
        return (
            _object_field(shape, "object") if shape.fields else _FieldEntry({} if in_url else {"type": "any"})
        )
    if kind == "array":
        return _list_field(shape, in_url)
    if kind == "string":
        return _FieldEntry(
            {"type": "enum", "values": list(shape.values)} if shape.values else _string_keys(shape)
        )
    if kind == "boolean":
        return _FieldEntry({"type": "boolean"})
    if in_url and key in ("page", "per_page"):
        return _FieldEntry(
            {"type": kind, "rule": "page"}
            if key == "page"
            else {"type": kind, "rule": "limit", "max": _page_size(shape)}
        )
    is_an_id = shape.kind == "int64" or key.endswith("id")
    least = min(shape.values, default=limits.get("minimum", int(is_an_id or key.endswith("number"))))
    most = max(shape.values, default=limits.get("maximum"))
    keys: dict[str, Json] = {"type": kind} | ({"bits": 64} if is_an_id or (most or 0) >= 2**32 else {})
    keys |= {"min": int(least)} if least != Field().min or kind == "number" else {}
    return _FieldEntry(
        keys | ({"max": int(most)} if most else {}) | ({"example": most} if shape.values else {})
    )


def _string_keys(shape: Shape) -> dict[str, Json]:
    limits = shape.keywords
    least, most = limits.get("minLength", 1), limits.get("maxLength", MAX_TEXT)
    keys: dict[str, Json] = ({"min": least} if least != 1 else {}) | (
        {"max": most} if most < MAX_TEXT else {}
    )
    if shape.kind == "date-time":
        return keys | {"form": "date-time"}
    # A pattern needs an example that matches it, and the description does not always give one.
    pattern, example = limits.get("pattern"), limits.get("example")
    if pattern and isinstance(example, str) and least <= len(example) <= most and _matches(pattern, example):
        keys |= {"pattern": pattern, "example": example}
    return keys


def _matches(pattern: str, text: str) -> bool:
    try:
        return bool(re.search(pattern, text, re.ASCII))
    except re.error:
        return False


def _list_field(shape: Shape, in_url: bool) -> _FieldEntry:
    limits = {"min": shape.keywords.get("minItems", int(not shape.optional))}
    limits |= {"max": min(shape.keywords["maxItems"], MAX_LIST_ITEMS)} if "maxItems" in shape.keywords else {}
    items = branches_of(shape.item)
    if any(each.json_type == "string" for each in items):
        values = list(items[0].values[: limits.get("max", 2)][:2])
        return _FieldEntry({"type": "names"} | limits | ({"example": values} if values else {}))
    if not in_url and not shape.item.recursive and _members(shape.item):
        entry = _object_field(shape.item, "objects")
        entry.keys |= limits
        return entry
    raise _NotExpressible(f"a contract file has no words for a list of {items[0].json_type}s like these")


def _object_field(shape: Shape, kind: str) -> _FieldEntry:
    inner = _Fields()
    members = _members(shape) or {}
    inner.add_members(members, in_url=False)
    if not inner.entries or any(" which GitHub requires," in each for each in inner.left_out):
        if kind == "object":
            return _FieldEntry({"type": "any"})
        raise _NotExpressible("a contract file cannot state a field that its items need")
    return _FieldEntry({"type": kind}, inner=inner)


def _comment(text: str, indent: str, width: int = _COMMENT_WIDTH) -> Iterator[str]:
    """Yields the text as a YAML comment. It stays on one line, so that none of it is read as YAML."""
    if words := " ".join("".join(each if each.isprintable() else " " for each in text).split()):
        yield f"{indent}# {words if len(words) <= width else words[:width].rpartition(' ')[0] + ' ...'}"
