"""Decides which of a guest's cases can be run on a host, over MCP on one side and HTTP on the other."""

import json
import re

from conformance.contract.model import Contract, Tool
from conformance.contract.params import dispatch
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.jsonvalue import Json, parse
from conformance.core.messages import STATUSES_WITHOUT_BODY, Answer, HostFailure
from conformance.providers.traffic import DROP, REDIRECT_STATUSES, WireResponse

MAX_PARAMS_DEPTH = 64
"""JSON parsers in MCP servers give up at 128 levels or so, envelope included."""

# The proxy sets the framing headers itself. A cookie or a cache would carry state into the next case.
_WITHHELD_HEADERS = frozenset({
    "alt-svc", "cache-control", "connection", "content-encoding", "content-length", "etag", "expires",
    "keep-alive", "last-modified", "set-cookie", "trailer", "transfer-encoding", "upgrade",
})  # fmt: skip
_HEADER_LINE = re.compile(r"[\w!#$%&'*+.^`|~-]+: ([!-~]+([ \t]+[!-~]+)*)?", re.ASCII)
_STATUSES_FOR_THE_CLIENT = (407, 421)


def tool_named_by(contract: Contract, context: str | None) -> Tool:
    if not isinstance(tool := dispatch(contract, context), Tool):
        raise NotApplicable("over MCP a tool is picked by its name, and there is no context")
    return tool


def require_within_reach(contract: Contract, case: Case) -> None:
    """Raises NotApplicable, with the reason, if the case cannot be run on a host."""
    tool_named_by(contract, case.context)
    params = parse(case.params)
    if not isinstance(params, dict):
        raise NotApplicable("MCP carries params only as a well-formed JSON object")
    if _depth(params) > MAX_PARAMS_DEPTH:
        raise NotApplicable("the params are nested deeper than MCP servers parse")
    json.loads(case.params, object_pairs_hook=_require_unique_keys)
    for exchange in case.exchanges:
        if obstacle := _why_unservable(exchange.answer):
            raise NotApplicable(obstacle)


def response_for(answer: Answer) -> WireResponse:
    if isinstance(answer, HostFailure) or _why_unservable(answer):
        return DROP
    headers = {name.lower(): value.strip(" \t") for name, value in answer.headers.items()}
    kept = {
        name: value
        for name, value in headers.items()
        if name not in _WITHHELD_HEADERS and _HEADER_LINE.fullmatch(f"{name}: {value}")
    }
    return WireResponse(answer.status, answer.body, kept)


def _why_unservable(answer: Answer) -> str | None:
    if isinstance(answer, HostFailure):
        return "a proxy cannot make a host report a given failure to its guest"
    if not 200 <= answer.status < 600 or (answer.status in STATUSES_WITHOUT_BODY and answer.body):
        return "HTTP cannot carry the reply"
    if answer.status in _STATUSES_FOR_THE_CLIENT:
        return "HTTP clients act on a 407 or 421 themselves"
    if answer.status in REDIRECT_STATUSES and any(name.lower() == "location" for name in answer.headers):
        return "a host acts on a redirect itself"
    return None


def _require_unique_keys(pairs: list[tuple[str, Json]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise NotApplicable("an MCP server's JSON parser settles a repeated key before the host sees it")


def _depth(value: Json) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, (dict, list))]:
        depth += 1
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    return depth
