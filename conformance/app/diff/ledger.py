"""Gathers the changes of many calls into a few entries, each with its smallest example."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from conformance.app.diff import outputs
from conformance.app.diff.change import Change, Lines, Section, Wording
from conformance.app.diff.requests import MOVES, RESPELLS_PATH

_OF_FIELDS = (outputs.DROPS, outputs.ADDS, outputs.ALTERS)
_OF_WHOLE_OUTPUTS = {
    outputs.COMPACTS: (outputs.DROPS,),
    outputs.EXPANDS: (outputs.ADDS,),
    outputs.RESHAPES: _OF_FIELDS,
}
"""Each with the changes that it already tells of."""


class Oddness(IntEnum):
    """Of a call. The least odd calls that show a change give its names and its example."""

    PLAIN = 0
    FIXED = 1
    GENERATED = 2


@dataclass
class Entry:
    wording: Wording
    tools: list[str]
    example: Lines
    oddness: Oddness
    size: int
    names: dict[str, None] = field(default_factory=dict)
    params: dict[str, None] = field(default_factory=dict)
    """Those whose values bring the change about."""

    def take_in(self, other: "Entry") -> None:
        self.tools += [tool for tool in other.tools if tool not in self.tools]
        # A generated reply has random field names, which would drown the real ones.
        is_of_fields = self.wording.section is Section.OUTPUTS
        mine, theirs = (is_of_fields and each.oddness is Oddness.GENERATED for each in (self, other))
        if mine and not theirs:
            self.names = {}
        if mine or not theirs:
            self.names |= other.names
        self.params |= other.params
        if (other.oddness, other.size) < (self.oddness, self.size):
            self.example, self.oddness, self.size = other.example, other.oddness, other.size


class Occasion(NamedTuple):
    """The call on which a change shows."""

    tool: str
    lines: Lines = ()
    oddness: Oddness = Oddness.PLAIN
    size: int = 0
    params: tuple[str, ...] = ()


class Ledger:
    def __init__(self) -> None:
        self._by_tool: defaultdict[str, dict[Wording, Entry]] = defaultdict(dict)

    def has(self, tool: str, wording: Wording) -> bool:
        return wording in self._by_tool[tool]

    def add(self, occasion: Occasion, change: Change) -> None:
        tool, lines, oddness, size, params = occasion
        entry = Entry(change.wording, [tool], (*lines, *change.example), oddness, size)
        entry.names = dict.fromkeys(change.names)
        entry.params = dict.fromkeys(params if change.wording.section is Section.INPUTS else ())
        self._by_tool[tool].setdefault(change.wording, entry).take_in(entry)

    def entries(self) -> list[Entry]:
        """By section; within one, what plain calls show comes first."""
        alike: defaultdict[Wording, list[Entry]] = defaultdict(list)
        for of_tool in self._by_tool.values():
            for entry in _not_told_already(of_tool):
                copy = Entry(entry.wording, [], entry.example, entry.oddness, entry.size)
                copy.take_in(entry)
                alike[entry.wording].append(copy)
        entries = [
            entry
            for wording, group in alike.items()
            if not any(_is_narrower(other, wording) for other in alike)
            for entry in _merged(group)
        ]
        sections = list(Section)
        return sorted(entries, key=lambda each: (sections.index(each.wording.section), each.oddness))


def _not_told_already(of_tool: dict[Wording, Entry]) -> Iterator[Entry]:
    """Leaves out what only follows from a larger change of the same tool."""
    templates = {wording.template for wording in of_tool}
    fixed = [wording for wording, entry in of_tool.items() if entry.oddness is not Oddness.GENERATED]
    told = {each for wording in fixed for each in _OF_WHOLE_OUTPUTS.get(wording, ())}
    has_outputs = any(wording.section is Section.OUTPUTS for wording in fixed)
    for wording, entry in of_tool.items():
        if wording.template == RESPELLS_PATH and MOVES in templates:
            continue
        if wording.section is Section.OUTPUTS and has_outputs and wording not in fixed:
            continue
        if wording not in told:
            yield entry


def _is_narrower(one: Wording, other: Wording) -> bool:
    """An input with two faults adds nothing to one that shows the change with either alone."""
    return one.template == other.template and frozenset() < one.grounds < other.grounds


def _merged(group: Iterable[Entry]) -> list[Entry]:
    merged: list[Entry] = []
    for entry in sorted(group, key=lambda each: each.oddness):
        if same := next((each for each in merged if _is_same_change(each, entry)), None):
            same.take_in(entry)
        else:
            merged.append(entry)
    return merged


def _is_same_change(one: Entry, other: Entry) -> bool:
    if one.wording in _OF_WHOLE_OUTPUTS:
        return one.names.keys() == other.names.keys()
    if one.wording in _OF_FIELDS:
        return other.oddness is Oddness.GENERATED or not one.names.keys().isdisjoint(other.names)
    return True
