"""Answers any request with a reply plausible enough for the tool to go on to its next."""

import re
from functools import cache, lru_cache

import graphql
import msgspec

from conformance.contract import built_in
from conformance.contract.fixtures import part
from conformance.core.jsonvalue import Json, key_at, parse, with_values
from conformance.core.marks import MARK_PREFIX
from conformance.core.shape import Shape
from conformance.descriptions.graphql_api import objections, pinned_schema, reply_shape
from conformance.descriptions.rest import Operation, pinned
from conformance.providers.traffic import WireRequest, WireResponse
from conformance.suites.audit.sinks import SentRequest, tree_of

_SHA = "4f1c9a7be02d58c3a6b1e9d07f35c8a24b6de190"
TIME = "2026-03-12T09:14:05Z"
_LAST_PAGE = 3
_TEXT = WireResponse(body=b"A line of text.\n", headers={"content-type": "text/plain; charset=utf-8"})
_SCOPES = {
    "x-oauth-scopes": "admin:enterprise, admin:gpg_key, admin:org, admin:org_hook, admin:public_key, "
    "admin:repo_hook, codespace, copilot, delete:packages, delete_repo, gist, notifications, project, repo, "
    "user, workflow, write:discussion, write:packages"
}
"""A server may offer only the tools that the token's scopes allow, so the token has them all."""
_SCALARS = {
    "viewerCan.*|has.*Enabled": True,
    "(is|has)[A-Z].*": False,
    "number|databaseId|.*Count": 7,
    "fullDatabaseId": "7",
    ".*At": TIME,
    "oid|.*Oid": _SHA,
    "nameWithOwner": "lantern-works/tidepool",
    "url|.*Url": "https://github.com/lantern-works/tidepool/issues/7",
}
"""The value of a GraphQL field, by the pattern of its name."""
_STATES_THAT_ALLOW_MORE = ("OPEN", "PENDING", "MERGEABLE")
_AS_TEXT = re.compile(r"vnd\.github(\.v3)?\.(raw|diff|patch|html|sha)")
_SINGULAR = re.compile(r"(status|access|alias)$")


def plausible(sent: WireRequest) -> WireResponse:
    """Returns a successful reply to any request. A reply from GitHub also lists the token's scopes."""
    reply = _reply_to(sent)
    return (
        msgspec.structs.replace(reply, headers=reply.headers | _SCOPES) if "github" in sent.origin else reply
    )


def _reply_to(sent: WireRequest) -> WireResponse:
    request = SentRequest(sent)
    if request.graphql is not None:
        return _graphql_reply(request.graphql)
    if _AS_TEXT.search(sent.header("accept")) or "githubusercontent" in sent.origin:
        return _TEXT
    path = "/" + "/".join(request.collapsed_segments).removeprefix("api/v3/").rstrip("/")
    reply = _known_reply(sent.method, path) if _is_githubs(sent, path) else None
    reply = reply or _guess(sent, path)
    page = dict(request.pairs).get("page", "")
    if page.isascii() and page.isdigit() and (len(page) > 3 or int(page) > _LAST_PAGE):
        return _emptied(reply)  # A tool that reads until a page is empty must come to an end.
    return reply


def _json(value: Json, status: int = 200) -> WireResponse:
    return WireResponse(status, msgspec.json.encode(value))


def _emptied(reply: WireResponse) -> WireResponse:
    value = parse(reply.body)
    if isinstance(value, dict):
        return _json({key: [] if isinstance(inner, list) else inner for key, inner in value.items()})
    return _json([]) if isinstance(value, list) else reply


def _is_githubs(sent: WireRequest, path: str) -> bool:
    is_an_enterprise_server = sent.target.startswith("/api/v3/")
    return "github" in sent.origin or is_an_enterprise_server or path.startswith("/repos/")


@lru_cache(maxsize=1024)
def _known_reply(method: str, path: str) -> WireResponse | None:
    """Returns the contract's reply for this endpoint, else one from GitHub's description, else None.

    The contract comes first because its replies are as GitHub really sends them.
    """
    for own_method, pattern, reply in _contracts_replies():
        if own_method == method and pattern.fullmatch(path):
            return reply
    # GitHub still answers at the older address of a single ref, which its description has dropped.
    path = re.sub("/git/refs/", "/git/ref/", path, count=1) if method == "GET" else path
    operation = pinned().for_headers({}).find(method, path)
    return _described_reply(operation) if operation else None


@cache
def _contracts_replies() -> list[tuple[str, re.Pattern[str], WireResponse]]:
    routes: list[tuple[str, re.Pattern[str], WireResponse]] = []
    for tool in built_in().tools.values():
        for template in tool.paths:
            reply = tool.usual_reply
            pattern = re.sub(r"\{\w+\}", "[^/]+", re.sub(r"/\{(path|ref)\}", "(/.+)?", template))
            headers = {name: value for name, value in reply.headers.items() if name == "content-type"}
            response = WireResponse(reply.status, reply.body, headers)
            routes.append((tool.method, re.compile(pattern, re.DOTALL), response))
    return routes


@cache
def _described_reply(operation: Operation) -> WireResponse:
    for status, shape in operation.replies.items():
        return _json(shape.example(parse(bytes(operation.entry.example)), maximal=True), status)
    return _TEXT if operation.replies_with_text else WireResponse(min(operation.entry.replies, default=204))


@lru_cache(maxsize=256)
def _graphql_reply(document: str) -> WireResponse:
    """Returns a reply with the fields that the document selects, even if it is not valid for GitHub."""
    tree = tree_of(document)
    if tree and graphql.get_operation_ast(tree) and not objections(pinned_schema(), document):
        shape = reply_shape(pinned_schema(), document)
        example = shape.example(maximal=True)
        values = {place: _likely(key_at(place), scalar) for place, scalar in shape.scalars_in(example)}
        return _json(with_values(example, values))
    return _json({"data": _data_for(document)})


def _guess(sent: WireRequest, path: str) -> WireResponse:
    """Makes up a reply for an unknown endpoint, and guesses from the path whether it is a list."""
    last = path.rpartition("/")[2]
    is_plural = last.endswith("s") and not last.startswith(MARK_PREFIX) and not _SINGULAR.search(last)
    is_wrapped = "/actions/" in path or "/search/" in path or last in ("check-runs", "environments")
    is_github = _is_githubs(sent, path)
    item = _anything(is_github)
    if sent.method == "GET" and is_plural and is_github and not is_wrapped:
        return _json([item])
    lists = (
        "items",
        "results",
        "files",
        "messages",
        "channels",
        "members",
        *([last.replace("-", "_")] if is_plural else []),
    )
    return _json(item | {name: [item] for name in lists}, 201 if sent.method == "POST" and is_github else 200)


@cache
def _anything(is_github: bool) -> dict[str, Json]:
    """Returns an object with the fields that tools most often read. Outside GitHub, its id is a string."""
    common = {
        "ok": True, "id": "X7", "name": "example", "title": "An example", "description": "An example",
        "text": "An example", "state": "open", "status": "completed", "total_count": 1, "created_at": TIME,
        "updated_at": TIME,
    }  # fmt: skip
    if not is_github:
        return common | {"ts": "1700000000.000100", "mimeType": "text/plain"}
    user, tip = part("author"), {"ref": "main", "sha": _SHA}
    return user | common | {
        "id": 7, "number": 7, "sha": _SHA, "body": "An example", "full_name": "lantern-works/tidepool",
        "default_branch": "main", "conclusion": "success", "owner": user, "user": user, "commit": tip,
        "object": tip, "head": tip, "base": tip,
    }  # fmt: skip


def _data_for(document: str) -> Json:
    """Returns a value for each field that the document selects."""
    tree = tree_of(document)
    definitions = tree.definitions if tree else ()
    fragments = {
        each.name.value: each for each in definitions if isinstance(each, graphql.FragmentDefinitionNode)
    }

    def selected(selections: graphql.SelectionSetNode) -> dict[str, Json]:
        value: dict[str, Json] = {}
        for each in selections.selections:
            if isinstance(each, graphql.FieldNode):
                name = each.name.value
                inner = selected(each.selection_set) if each.selection_set else _scalar(name)
                value[(each.alias or each.name).value] = [inner] if name in ("nodes", "edges") else inner
            elif isinstance(each, graphql.InlineFragmentNode):
                value |= selected(each.selection_set)
            elif isinstance(each, graphql.FragmentSpreadNode) and (
                fragment := fragments.pop(each.name.value, None)
            ):
                value |= selected(fragment.selection_set)
                fragments[each.name.value] = fragment  # It was removed to stop a cycle of spreads.
        return value

    operations = (each for each in definitions if isinstance(each, graphql.OperationDefinitionNode))
    return next((selected(each.selection_set) for each in operations), {})


def _likely(name: str, shape: Shape) -> Json:
    """Returns a value of the field's type with which a tool is likely to go on."""
    if shape.values:
        return next((word for word in _STATES_THAT_ALLOW_MORE if word in shape.values), shape.values[0])
    value = _scalar(name)
    return value if shape.has_type_of(value) and shape.kind != "date-time" else shape.example(key=name)


def _scalar(name: str) -> Json:
    return next((value for pattern, value in _SCALARS.items() if re.fullmatch(pattern, name)), "example")
