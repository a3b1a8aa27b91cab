"""What no single param decides: a search's joined size, a comment's place, a 401's message."""

from collections.abc import Iterator
from itertools import combinations

from conformance.cases.model import Case
from conformance.cases.stock import Params, json_reply, stock_case
from conformance.contract.catalogue import TOOLS, Tool
from conformance.contract.predict import predict
from conformance.contract.replies import MAX_MESSAGE
from conformance.contract.search import MAX_QUERY, joined_query
from conformance.engine.checks import CaseCheck, Check

_QUALIFIERS: Params = {
    "repository": "o/r", "author": "a", "assignee": "b", "involves": "c", "state": "open", "type": "pr",
}  # fmt: skip


def combination_checks() -> Iterator[Check]:
    searches = [tool for tool in TOOLS.values() if tool.is_issue_search]
    for cases in (*map(_search_sizes, searches), _comment_places(), _message_lengths()):
        yield from map(CaseCheck, cases)


def _search_sizes(tool: Tool) -> Iterator[Case]:
    beside: dict[str, Params] = {"alone": {}, "with-all": _QUALIFIERS}
    beside |= {f"with-{name}": {name: value} for name, value in _QUALIFIERS.items()}
    beside["with-repo"] = {"repo": "o/r"}
    for company, qualifiers in beside.items():
        room = MAX_QUERY + 1 - len(joined_query(qualifiers | {"query": "x"}))
        queries = {f"{MAX_QUERY}-characters": "x" * room, f"{MAX_QUERY + 1}-characters": "x" * (room + 1)}
        if company.endswith(("alone", "all")):
            queries[f"{MAX_QUERY}-bytes"] = "😀" + "x" * (room - 4)
            queries[f"{MAX_QUERY + 1}-bytes"] = "😀" + "x" * (room - 3)
            queries[f"{MAX_QUERY}-once-trimmed"] = f" {'x' * room} "
        for label, query in queries.items():
            id = f"limits/{tool.name}/query/{company}/{label}"
            yield stock_case(id, tool, qualifiers | {"query": query}, qualifiers | {"query": "x" * room})


def _comment_places() -> Iterator[Case]:
    tool = TOOLS["create_pr_review"]
    comments = tool.fields["comments"]
    optional = [key for key, field in comments.fields.items() if not field.required]
    valid = tool.smallest | {"comments": comments.example}
    for count in range(len(optional) + 1):
        for place in combinations(optional, count):
            comment = {key: comments.fields[key].sample for key in ("path", "body", *place)}
            id = f"rules/{tool.name}/comments/place/{'+'.join(place) or 'none'}"
            yield stock_case(id, tool, tool.smallest | {"comments": [*comments.example, comment]}, valid)


def _message_lengths() -> Iterator[Case]:
    tool = TOOLS["get_authenticated_user"]
    for label, message in {
        "at-the-limit": "x" * MAX_MESSAGE,
        "over-the-limit": "x" * MAX_MESSAGE + "y",
        "astral-characters": "😀" * (MAX_MESSAGE + 1),
        "trimmed-before-the-cut": " " * MAX_MESSAGE + "x" * MAX_MESSAGE,
        "space-at-the-cut": "x" * (MAX_MESSAGE - 1) + " y",
    }.items():
        id = f"failures/{tool.name}/401/{label}"
        yield predict(id, tool.name, {}, [json_reply({"message": message}, 401)])
