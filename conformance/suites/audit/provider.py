"""Answers any request with a reply plausible enough for the tool to go on to its next."""

import re
from functools import cache

import graphql
import msgspec

from conformance.contract import built_in
from conformance.contract.fixtures import fixture, part
from conformance.core.jsonvalue import Json, parse
from conformance.providers.traffic import WireRequest, WireResponse
from conformance.suites.audit.sinks import SentRequest, tree_of

_SHA = "4f1c9a7be02d58c3a6b1e9d07f35c8a24b6de190"
_TIME = "2026-03-12T09:14:05Z"
_LAST_PAGE = 3
_TEXT = WireResponse(body=b"A line of text.\n", headers={"content-type": "text/plain; charset=utf-8"})
_AS_TEXT = re.compile(r"vnd\.github(\.v3)?\.(raw|diff|patch|html|sha)")
_REPOSITORY = "/repos/[^/]+/[^/]+"
_SINGULAR = re.compile(r"(status|access|alias)$")


def plausible(sent: WireRequest) -> WireResponse:
    request = SentRequest(sent)
    if request.graphql is not None:
        return _json({"data": _data_for(request.graphql)})
    if _AS_TEXT.search(sent.header("accept")) or "githubusercontent" in sent.origin:
        return _TEXT
    path = "/" + "/".join(request.collapsed_segments).removeprefix("api/v3/").rstrip("/")
    routes = (
        reply for method, pattern, reply in _routes() if method == sent.method and pattern.fullmatch(path)
    )
    reply = next(routes, None) or _guess(sent, path)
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


@cache
def _routes() -> list[tuple[str, re.Pattern[str], WireResponse]]:
    routes = [
        (method, _REPOSITORY + path, _json(value, 201 if method == "POST" else 200))
        for method, path, value in _git_data()
    ]
    for tool in built_in().tools.values():
        for template in tool.paths:
            reply = tool.usual_reply
            pattern = re.sub(r"\{\w+\}", "[^/]+", re.sub(r"/\{(path|ref)\}", "(/.+)?", template))
            headers = {name: value for name, value in reply.headers.items() if name == "content-type"}
            routes.append((tool.method, pattern, WireResponse(reply.status, reply.body, headers)))
    return [(method, re.compile(pattern, re.DOTALL), reply) for method, pattern, reply in routes]


def _git_data() -> list[tuple[str, str, Json]]:
    """What tools of other designs ask for on their way, and the contract's tools do not."""
    ref, commit, user = parse(fixture("get_ref").body), part("commit", message="Update"), part("author")
    url = commit["url"]
    entry = {"path": "README.md", "mode": "100644", "type": "blob", "size": 3, "sha": _SHA, "url": url}
    tree = {"sha": _SHA, "url": url, "tree": [entry], "truncated": False}
    blob = {"sha": _SHA, "url": url, "size": 3, "encoding": "base64", "content": "SGkK"}
    files = parse(fixture("get_pull_request_files").body)
    listed = commit | {
        "commit": commit | {"comment_count": 0},
        "author": user,
        "committer": user,
        "comments_url": url,
    }
    comparison = {"status": "ahead", "ahead_by": 1, "behind_by": 0, "commits": [listed], "files": files}
    return [
        ("GET", "/git/refs?/.+", ref),
        ("PATCH", "/git/refs/.+", ref),
        ("GET", "/git/matching-refs/.*", [ref]),
        *((method, f"/git/{name}(/.+)?", value) for method in ("GET", "POST")
          for name, value in (("trees", tree), ("commits", commit), ("blobs", blob))),
        ("GET", "(/pulls/[^/]+)?/commits", [listed]),
        ("GET", "/commits/[^/]+", listed | {"files": files}),
        ("GET", "/compare/.+", comparison),
        ("GET", "/branches/.+", {"name": "main", "commit": listed, "protected": False}),
        ("GET", "/readme(/.*)?", parse(fixture("get_file_content").body)),
        ("GET", "/releases/(latest|tags/.+|[0-9]+)", part("release")),
    ]  # fmt: skip


def _guess(sent: WireRequest, path: str) -> WireResponse:
    last = path.rpartition("/")[2]
    is_plural = last.endswith("s") and not last.startswith("zq") and not _SINGULAR.search(last)
    is_wrapped = "/actions/" in path or "/search/" in path or last in ("check-runs", "environments")
    is_github = "github" in sent.origin or path.startswith(("/repos/", "/orgs/", "/user"))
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
    """The fields that tools most often read. Other APIs' ids are strings."""
    common = {
        "ok": True, "id": "X7", "name": "example", "title": "An example", "description": "An example",
        "text": "An example", "state": "open", "status": "completed", "total_count": 1, "created_at": _TIME,
        "updated_at": _TIME,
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
    """The shape that the document selects."""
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
                fragments[each.name.value] = fragment  # It was out meanwhile, so that a cycle ends.
        return value

    operations = (each for each in definitions if isinstance(each, graphql.OperationDefinitionNode))
    return next((selected(each.selection_set) for each in operations), {})


def _scalar(name: str) -> Json:
    kinds = {
        "(is|has|viewerCan)[A-Z].*": False,
        "number|databaseId|.*Count": 7,
        ".*At": _TIME,
        "oid|.*Oid": _SHA,
    }
    return next((value for pattern, value in kinds.items() if re.fullmatch(pattern, name)), "example")
