"""What no single param decides: a search's joined size, a comment's place, a 401's message."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from conformance.contract.fixtures import json_reply
from conformance.contract.model import Params, Tool
from conformance.contract.predict import predict
from conformance.contract.replies import MAX_MESSAGE
from conformance.contract.rules import PLACE_KEYS
from conformance.contract.search import MAX_QUERY, joined_query
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.slots import stock_check

_QUALIFIERS: Params = {
    "repository": "o/r", "author": "a", "assignee": "b", "involves": "c", "state": "open", "type": "pr",
}  # fmt: skip


def combination_checks(tool: Tool) -> Iterator[Check]:
    if tool.is_issue_search:
        yield from _search_sizes(tool)
    for name, field in tool.fields.items():
        if field.type == "comments":
            yield from _comment_places(tool, name)
    if tool.name == "get_authenticated_user":
        yield from _message_lengths(tool)


def _search_sizes(tool: Tool) -> Iterator[Check]:
    beside: dict[str, Params] = {"alone": {}, "with-all": _QUALIFIERS}
    beside |= {f"with-{name}": {name: value} for name, value in _QUALIFIERS.items()}
    beside["with-repo"] = {"repo": "o/r"}
    for company, qualifiers in beside.items():
        if not qualifiers.keys() <= tool.fields.keys():
            continue
        room = MAX_QUERY + 1 - len(joined_query(qualifiers | {"query": "x"}))
        queries = {f"{MAX_QUERY}-characters": "x" * room, f"{MAX_QUERY + 1}-characters": "x" * (room + 1)}
        if company.endswith(("alone", "all")):
            queries[f"{MAX_QUERY}-bytes"] = "😀" + "x" * (room - 4)
            queries[f"{MAX_QUERY + 1}-bytes"] = "😀" + "x" * (room - 3)
            queries[f"{MAX_QUERY}-once-trimmed"] = f" {'x' * room} "
        for label, query in queries.items():
            id = f"limits/{tool.name}/query/{company}/{label}"
            yield stock_check(id, tool, qualifiers | {"query": query}, qualifiers | {"query": "x" * room})


def _comment_places(tool: Tool, name: str) -> Iterator[Check]:
    comments = tool.fields[name]
    optional = [key for key in comments.fields if key in PLACE_KEYS]
    valid = tool.smallest | {name: comments.example}
    for count in range(len(optional) + 1):
        for place in combinations(optional, count):
            comment = {key: comments.fields[key].sample for key in ("path", "body", *place)}
            id = f"rules/{tool.name}/{name}/place/{'+'.join(place) or 'none'}"
            yield stock_check(id, tool, tool.smallest | {name: [*comments.example, comment]}, valid)


def _message_lengths(tool: Tool) -> Iterator[Check]:
    for label, message in {
        "at-the-limit": "x" * MAX_MESSAGE,
        "over-the-limit": "x" * MAX_MESSAGE + "y",
        "astral-characters": "😀" * (MAX_MESSAGE + 1),
        "trimmed-before-the-cut": " " * MAX_MESSAGE + "x" * MAX_MESSAGE,
        "space-at-the-cut": "x" * (MAX_MESSAGE - 1) + " y",
    }.items():
        id = f"failures/{tool.name}/401/{label}"
        yield CaseCheck(
            id, tool.name, partial(predict, id, tool, tool.smallest, [json_reply({"message": message}, 401)])
        )
