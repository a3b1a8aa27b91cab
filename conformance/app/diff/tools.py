"""Finds the added and removed tools and params, by reading both schemas and calling both guests."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from conformance.app.diff.calls import changes_in
from conformance.app.diff.change import (
    Change,
    ChangeKind,
    Section,
    accepts,
    before_and_after,
    behaviour_line,
    cut,
    has_no_outcome,
)
from conformance.app.diff.declared import Declaration, ParamPath
from conformance.app.diff.guest import ComparedGuest, probe
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Contract, Params
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json, dump, parse, show
from conformance.engine.judge import Observation

ADDS_TOOL, REMOVES_TOOL = "adds {0}", "removes {0}"
_REWORDS = ChangeKind(Section.SCHEMAS, "rewords the schema of {tools}")
_RECOMBINES = ChangeKind(Section.SCHEMAS, "changes what the schema of {tools} says of its params together")
_CHANGES_KEYWORD = "changes {0} of {names} in the schema of {tools}"
_NOT_FOUND = json_reply({"message": "Not Found"}, 404)


class _ProbeResult(NamedTuple):
    case: Case
    old: Observation
    new: Observation

    @property
    def lacks_an_outcome(self) -> bool:
        return has_no_outcome(self.old) or has_no_outcome(self.new)

    def as_change(self, section: Section, template: str, *values: str) -> Change:
        lines = before_and_after(behaviour_line(self.old), behaviour_line(self.new))
        call = ("call", f"{self.case.tool} {cut(self.case.params)}")
        return Change(ChangeKind(section, template, values), (call, *lines))


class ToolChanges:
    """Works out how one tool and its params changed from the old guest to the new one."""

    def __init__(self, contract: Contract, name: str, old: ComparedGuest, new: ComparedGuest) -> None:
        self._contract, self._name, self._old, self._new = contract, name, old, new
        self._tool = contract.tools.get(name)
        self._schemas = old.declared.get(name), new.declared.get(name)
        self._has_schemas = old.has_schemas and new.has_schemas
        self._added_or_removed: list[ParamPath] = []
        self._required_by_one: list[str] = []
        self.changes = list(self._tool_changes())
        self._only_one_has_tool = any(
            each.kind.template in (ADDS_TOOL, REMOVES_TOOL) for each in self.changes
        )
        self.calls: list[Case] = []
        """Calls that both guests declare, and that no case of the contract makes."""
        if not self._only_one_has_tool:
            self.changes += [*self._param_changes(), *self._schema_changes()]
            self.calls = list(self._calls_outside_contract())

    def explains(self, case: Case) -> bool:
        """Whether the guests differ on this call just because a tool or param was added or removed."""
        if self._only_one_has_tool or not (self._added_or_removed or self._required_by_one):
            return self._only_one_has_tool
        params = parse(case.params)
        return any(_has_path(params, path) for path in self._added_or_removed) or not all(
            _has_path(params, (name,)) for name in self._required_by_one
        )

    def _try(self, params: Params) -> _ProbeResult:
        case = probe(self._contract, self._name, params)
        return _ProbeResult(case, self._old.observe(case), self._new.observe(case))

    def _tool_changes(self) -> Iterator[Change]:
        was, is_now = (each is not None for each in self._schemas)
        tried = self._try((self._new if is_now else self._old).call(self._name))
        lacked = self._old.lacks_tool(tried.old)
        is_declared_by_one = self._has_schemas and was != is_now
        if lacked != self._new.lacks_tool(tried.new) and not tried.lacks_an_outcome:
            yield tried.as_change(Section.TOOLS, ADDS_TOOL if lacked else REMOVES_TOOL, self._name)
        elif is_declared_by_one and accepts(tried.old) != accepts(tried.new):
            yield tried.as_change(Section.TOOLS, ADDS_TOOL if is_now else REMOVES_TOOL, self._name)
        elif is_declared_by_one:
            template = "adds {0} to its schema alone" if is_now else "removes {0} from its schema alone"
            yield tried.as_change(Section.TOOLS, template, self._name)

    def _param_changes(self) -> Iterator[Change]:
        old, new = self._schemas
        declared = (old.params, new.params) if old and new else ({}, {})
        known = [(name,) for name in (*self._tool.fields, *self._tool.aliases)] if self._tool else []
        for path in dict.fromkeys([*declared[1], *declared[0], *known]):
            was, is_now = (path in each for each in declared)
            if (was and is_now) or any(path[: len(each)] == each for each in self._added_or_removed):
                continue
            tried = self._try((self._old if was else self._new).call(self._name, path))
            name = ".".join(path)
            if was == is_now:
                if self._only_one_takes(tried, path[0]):
                    yield self._record_param_change(tried, path, is_new=accepts(tried.new), is_required=False)
            elif any(changes_in(self._tool, *tried)):
                yield self._record_param_change(tried, path, is_now, declared[is_now][path]["required"])
            else:
                template = "adds {0} to" if is_now else "removes {0} from"
                yield tried.as_change(
                    Section.PARAMS, template + " the schema of {tools}, with no effect on a call", name
                )

    def _only_one_takes(self, tried: _ProbeResult, name: str) -> bool:
        """Whether only one guest accepts a param that no schema mentions, such as an alias."""
        if accepts(tried.old) == accepts(tried.new) or tried.lacks_an_outcome:
            return False
        without = self._try(self._new.call(self._name))
        return name not in parse(without.case.params) and accepts(without.old) and accepts(without.new)

    def _record_param_change(
        self, tried: _ProbeResult, path: ParamPath, is_new: bool, is_required: bool
    ) -> Change:
        self._added_or_removed.append(path)
        self._required_by_one += path if is_required and len(path) == 1 else ()
        noun = "the required param {0}" if is_required else "the param {0}"
        template = f"adds {noun} to {{tools}}" if is_new else f"removes {noun} from {{tools}}"
        return tried.as_change(Section.PARAMS, template, ".".join(path))

    def _schema_changes(self) -> Iterator[Change]:
        old, new = self._schemas
        if not old or not new:
            return
        for path in [path for path in new.params if path in old.params]:
            one, other, name = old.constraints(path), new.constraints(path), ".".join(path)
            for keyword in one | other:
                values = one.get(keyword, ABSENT), other.get(keyword, ABSENT)
                if _unordered(values[0]) != _unordered(values[1]):
                    lines = before_and_after(
                        show(values[0]), show(values[1]), f"{self._name} {name}".rstrip()
                    )
                    distinguished_by = frozenset([repr(lines[1:])])
                    kind = ChangeKind(
                        Section.SCHEMAS, _CHANGES_KEYWORD, (keyword,), distinguished_by=distinguished_by
                    )
                    yield Change(kind, lines, (name,)) if path else Change(_RECOMBINES, lines)
            if old.description_of(path) != new.description_of(path):
                texts = show(old.description_of(path)), show(new.description_of(path))
                yield Change(_REWORDS, before_and_after(*texts, f"{self._name} {name}".rstrip()))

    def _calls_outside_contract(self) -> Iterator[Case]:
        old, new = self._schemas
        if not old or not new:
            return
        for path in [path for path in new.params if path in old.params]:
            field = self._tool.fields.get(path[0]) if self._tool and path else None
            params = self._new.call(self._name, path)
            if not field and (path or not self._tool):
                yield probe(self._contract, self._name, params)
            for value in _enum_values(old, new, path) if len(path) == 1 else ():
                if not field or value not in field.values:
                    yield probe(self._contract, self._name, params | {path[0]: value})
        if not self._tool:
            case = probe(self._contract, self._name, self._new.call(self._name))
            yield replace(case, spare_answers=(_NOT_FOUND,))


def _enum_values(old: Declaration, new: Declaration, path: ParamPath) -> list[str]:
    stated = (each.params[path].get("enum") for each in (old, new))
    values = (value for each in stated if isinstance(each, list) for value in each)
    return list(dict.fromkeys(value for value in values if isinstance(value, str)))


def _unordered(value: Json) -> Json:
    return sorted(map(repr, map(_unordered, value))) if isinstance(value, list) else _by_key(value)


def _by_key(value: Json) -> Json:
    return sorted((key, _unordered(value[key])) for key in value) if isinstance(value, dict) else value


def _has_path(value: Json, path: ParamPath) -> bool:
    if isinstance(value, list) and path:
        return any(_has_path(item, path) for item in value)
    return not path or (isinstance(value, dict) and path[0] in value and _has_path(value[path[0]], path[1:]))


def whole_guest_changes(old: ComparedGuest, new: ComparedGuest) -> Iterator[Change]:
    """Yields the changes that belong to no named tool."""
    for template, mine, others in (
        ("adds a tool that its schema does not name", new, old),
        ("removes a tool that its schema did not name", old, new),
    ):
        rest = [each.names for each in others.unnamed]
        for each in mine.unnamed if others.has_schemas else ():
            if each.names in rest:
                rest.remove(each.names)
            else:
                kind = ChangeKind(Section.TOOLS, template, (dump(sorted(each.names)),), "Its params are")
                yield Change(kind, (("schema", show(each.schema)),), tuple(sorted(each.names)))
    if old.has_schemas != new.has_schemas:
        template = "starts to list its tools" if new.has_schemas else "no longer lists its tools"
        texts = (cut(each.description.schema) if each.description else "no outcome" for each in (old, new))
        yield Change(ChangeKind(Section.SCHEMAS, template + " in its schema"), before_and_after(*texts))
    if old.description and new.description and old.description.description != new.description.description:
        lines = before_and_after(show(old.description.description), show(new.description.description))
        yield Change(ChangeKind(Section.SCHEMAS, "rewords its description"), lines)
