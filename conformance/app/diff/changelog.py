"""Merges the differences between two guests, seen on many calls, into entries of the release notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from conformance.app.diff import outputs
from conformance.app.diff.change import Change, ChangeKind, Lines, Section
from conformance.app.diff.requests import MOVES, RESPELLS_PATH

_FIELD_CHANGES = (outputs.DROPS, outputs.ADDS, outputs.ALTERS)
_IMPLIED_FIELD_CHANGES = {
    outputs.COMPACTS: (outputs.DROPS,),
    outputs.EXPANDS: (outputs.ADDS,),
    outputs.RESHAPES: _FIELD_CHANGES,
}
"""Maps each change of a whole output to the changes of single fields that it implies."""


class CallOrigin(IntEnum):
    """Where a call came from. An entry takes its example from the call with the lowest value."""

    TYPICAL = 0
    """The call has the contract's example values and gets the usual replies."""
    FIXED_CASE = 1
    """The call is any other case that is the same in every run."""
    GENERATED = 2
    """The params are random, or the reply is malformed."""


@dataclass
class ReleaseNote:
    """One item of the release notes: a kind of change, the tools that show it, and its simplest example."""

    kind: ChangeKind
    tools: list[str]
    example: Lines
    origin: CallOrigin
    example_size: int
    names: dict[str, None] = field(default_factory=dict)
    """The fields, params or error codes that the change affects, as an ordered set."""
    params: dict[str, None] = field(default_factory=dict)
    """The params whose values cause the change, as an ordered set."""

    def merge(self, other: "ReleaseNote") -> None:
        self.tools += [tool for tool in other.tools if tool not in self.tools]
        # A generated reply has random field names, which are listed only if no real ones are known.
        names_are_fields = self.kind.section is Section.OUTPUTS
        has_random_names, other_has_random_names = (
            names_are_fields and each.origin is CallOrigin.GENERATED for each in (self, other)
        )
        if has_random_names and not other_has_random_names:
            self.names = {}
        if has_random_names or not other_has_random_names:
            self.names |= other.names
        self.params |= other.params
        if (other.origin, other.example_size) < (self.origin, self.example_size):
            self.example, self.origin, self.example_size = other.example, other.origin, other.example_size


class ExampleCall(NamedTuple):
    """A call on which the two guests differ, with what is needed to rank it as an example."""

    tool: str
    lines: Lines = ()
    origin: CallOrigin = CallOrigin.TYPICAL
    example_size: int = 0
    params: tuple[str, ...] = ()


class ChangeCollector:
    def __init__(self) -> None:
        self._by_tool: defaultdict[str, dict[ChangeKind, ReleaseNote]] = defaultdict(dict)

    def has(self, tool: str, kind: ChangeKind) -> bool:
        return kind in self._by_tool[tool]

    def add(self, call: ExampleCall, change: Change) -> None:
        tool, lines, origin, example_size, params = call
        entry = ReleaseNote(change.kind, [tool], (*lines, *change.example), origin, example_size)
        entry.names = dict.fromkeys(change.names)
        entry.params = dict.fromkeys(params if change.kind.section is Section.INPUTS else ())
        self._by_tool[tool].setdefault(change.kind, entry).merge(entry)

    def entries(self) -> list[ReleaseNote]:
        """Returns the entries in the order of their sections, with those that typical calls show first."""
        by_kind: defaultdict[ChangeKind, list[ReleaseNote]] = defaultdict(list)
        for tool_entries in self._by_tool.values():
            for entry in _without_implied_changes(tool_entries):
                copy = ReleaseNote(entry.kind, [], entry.example, entry.origin, entry.example_size)
                copy.merge(entry)
                by_kind[entry.kind].append(copy)
        entries = [entry for group in by_kind.values() for entry in _merged(group)]
        sections = list(Section)
        return sorted(entries, key=lambda each: (sections.index(each.kind.section), each.origin))


def _without_implied_changes(tool_entries: dict[ChangeKind, ReleaseNote]) -> Iterator[ReleaseNote]:
    """Leaves out the entries of one tool that only follow from a larger change of that tool.

    A new endpoint implies a differently written path, and a reshaped output implies changed fields. Output
    changes that only generated calls show are dropped if other calls show an output change too.
    """
    templates = {kind.template for kind in tool_entries}
    from_fixed_cases = [
        kind for kind, entry in tool_entries.items() if entry.origin is not CallOrigin.GENERATED
    ]
    implied = {each for kind in from_fixed_cases for each in _IMPLIED_FIELD_CHANGES.get(kind, ())}
    has_outputs = any(kind.section is Section.OUTPUTS for kind in from_fixed_cases)
    for kind, entry in tool_entries.items():
        if kind.template == RESPELLS_PATH and MOVES in templates:
            continue
        if kind.section is Section.OUTPUTS and has_outputs and kind not in from_fixed_cases:
            continue
        if kind not in implied and not any(_subsumes(other, kind) for other in tool_entries):
            yield entry


def _subsumes(one: ChangeKind, other: ChangeKind) -> bool:
    """Whether `one` makes `other` redundant.

    If a guest now accepts params that break rule A, there is no need to list params that break A and B.
    """
    return one.template == other.template and frozenset() < one.distinguished_by < other.distinguished_by


def _merged(group: Iterable[ReleaseNote]) -> list[ReleaseNote]:
    merged: list[ReleaseNote] = []
    for entry in sorted(group, key=lambda each: each.origin):
        if same := next((each for each in merged if _is_same_change(each, entry)), None):
            same.merge(entry)
        else:
            merged.append(entry)
    return merged


def _is_same_change(one: ReleaseNote, other: ReleaseNote) -> bool:
    """Whether two entries of one kind can be merged.

    Changes of a whole output must name the same fields. Changes of single fields must share a field, unless
    `other` comes from a generated call.
    """
    if one.kind in _IMPLIED_FIELD_CHANGES:
        return one.names.keys() == other.names.keys()
    if one.kind in _FIELD_CHANGES:
        return other.origin is CallOrigin.GENERATED or not one.names.keys().isdisjoint(other.names)
    return True
