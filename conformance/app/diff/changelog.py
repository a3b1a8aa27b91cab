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
"""For each change of a whole output, the changes of single fields that it makes needless to list."""


class Rarity(IntEnum):
    """How unusual a call is. The most ordinary calls that show a change give its names and its example."""

    PLAIN = 0
    FIXED = 1
    GENERATED = 2


@dataclass
class Entry:
    wording: Wording
    tools: list[str]
    example: Lines
    rarity: Rarity
    size: int
    names: dict[str, None] = field(default_factory=dict)
    params: dict[str, None] = field(default_factory=dict)
    """The params whose values bring the change about."""

    def take_in(self, other: "Entry") -> None:
        self.tools += [tool for tool in other.tools if tool not in self.tools]
        # A generated reply has random field names, which would drown the real ones.
        is_of_fields = self.wording.section is Section.OUTPUTS
        mine, theirs = (is_of_fields and each.rarity is Rarity.GENERATED for each in (self, other))
        if mine and not theirs:
            self.names = {}
        if mine or not theirs:
            self.names |= other.names
        self.params |= other.params
        if (other.rarity, other.size) < (self.rarity, self.size):
            self.example, self.rarity, self.size = other.example, other.rarity, other.size


class ShownBy(NamedTuple):
    """The call on which a change shows."""

    tool: str
    lines: Lines = ()
    rarity: Rarity = Rarity.PLAIN
    size: int = 0
    params: tuple[str, ...] = ()


class Changelog:
    def __init__(self) -> None:
        self._by_tool: defaultdict[str, dict[Wording, Entry]] = defaultdict(dict)

    def has(self, tool: str, wording: Wording) -> bool:
        return wording in self._by_tool[tool]

    def add(self, shown_by: ShownBy, change: Change) -> None:
        tool, lines, rarity, size, params = shown_by
        entry = Entry(change.wording, [tool], (*lines, *change.example), rarity, size)
        entry.names = dict.fromkeys(change.names)
        entry.params = dict.fromkeys(params if change.wording.section is Section.INPUTS else ())
        self._by_tool[tool].setdefault(change.wording, entry).take_in(entry)

    def entries(self) -> list[Entry]:
        """The entries in the order of their sections. Within a section, those that plain calls show lead."""
        alike: defaultdict[Wording, list[Entry]] = defaultdict(list)
        for of_tool in self._by_tool.values():
            for entry in _not_told_already(of_tool):
                copy = Entry(entry.wording, [], entry.example, entry.rarity, entry.size)
                copy.take_in(entry)
                alike[entry.wording].append(copy)
        entries = [
            entry
            for wording, group in alike.items()
            if not any(_is_narrower(other, wording) for other in alike)
            for entry in _merged(group)
        ]
        sections = list(Section)
        return sorted(entries, key=lambda each: (sections.index(each.wording.section), each.rarity))


def _not_told_already(of_tool: dict[Wording, Entry]) -> Iterator[Entry]:
    """Leaves out what only follows from a larger change of the same tool."""
    templates = {wording.template for wording in of_tool}
    fixed = [wording for wording, entry in of_tool.items() if entry.rarity is not Rarity.GENERATED]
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
    for entry in sorted(group, key=lambda each: each.rarity):
        if same := next((each for each in merged if _is_same_change(each, entry)), None):
            same.take_in(entry)
        else:
            merged.append(entry)
    return merged


def _is_same_change(one: Entry, other: Entry) -> bool:
    if one.wording in _OF_WHOLE_OUTPUTS:
        return one.names.keys() == other.names.keys()
    if one.wording in _OF_FIELDS:
        return other.rarity is Rarity.GENERATED or not one.names.keys().isdisjoint(other.names)
    return True
