"""Checks the behaviour `issue_search` on both sides of the length limit of the joined query."""

from collections.abc import Iterator

from conformance.contract.model import Params, Tool
from conformance.contract.search import MAX_QUERY, joined_query
from conformance.engine.checks import Check
from conformance.suites.cases.slots import stock_check

_QUALIFIERS: Params = {
    "repository": "o/r", "author": "a", "assignee": "b", "involves": "c", "state": "open", "type": "pr",
}  # fmt: skip


def fixed_checks(tool: Tool) -> Iterator[Check]:
    beside: dict[str, Params] = {"alone": {}, "with-all": _QUALIFIERS}
    beside |= {f"with-{name}": {name: value} for name, value in _QUALIFIERS.items()}
    beside["with-repo"] = {"repo": "o/r"}
    for context, qualifiers in beside.items():
        if not qualifiers.keys() <= tool.fields.keys():
            continue
        room = MAX_QUERY + 1 - len(joined_query(qualifiers | {"query": "x"}))
        queries = {f"{MAX_QUERY}-characters": "x" * room, f"{MAX_QUERY + 1}-characters": "x" * (room + 1)}
        if qualifiers in ({}, _QUALIFIERS):
            queries[f"{MAX_QUERY}-bytes"] = "😀" + "x" * (room - 4)
            queries[f"{MAX_QUERY + 1}-bytes"] = "😀" + "x" * (room - 3)
            queries[f"{MAX_QUERY}-once-trimmed"] = f" {'x' * room} "
        for label, query in queries.items():
            id = f"limits/{tool.name}/query/{context}/{label}"
            yield stock_check(id, tool, qualifiers | {"query": query}, qualifiers | {"query": "x" * room})
