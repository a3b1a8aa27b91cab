"""Tries the params that a contract file takes away, since a fork's code may still accept them."""

from collections.abc import Iterator
from functools import partial

from conformance.contract.model import Contract, Params, Tool
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.slots import slots_of


def removed_param_checks(contract: Contract) -> Iterator[Check]:
    for name, tool in contract.tools.items():
        before = [each.tools[name] for each in contract.below if name in each.tools]
        if changed := [each for each in before if each.fields != tool.fields]:
            id = f"dispatch/{name}/earlier-params"
            yield CaseCheck(id, name, partial(_cases, id, tool, changed))


def _cases(id: str, tool: Tool, changed: list[Tool]) -> Iterator[Case]:
    """Tries each value that an earlier contract allowed, and expects what the final contract says of it."""
    for earlier in changed:
        for entries in _valid_entries(earlier):
            # An alias stands in the place of its field.
            replaced = {(earlier.aliases | tool.aliases).get(key) for key in entries}
            rest = {key: held for key, held in tool.smallest.items() if key not in replaced}
            yield stock_case(id, tool, rest | entries)
            if not entries.keys() <= tool.fields.keys():
                yield stock_case(id, tool, tool.smallest | entries)


def _valid_entries(tool: Tool) -> Iterator[Params]:
    for slot in slots_of(tool):
        yield from map(slot.entries, slot.field.values or [slot.field.sample])
    for alias, name in tool.aliases.items():
        yield {alias: tool.fields[name].sample}
