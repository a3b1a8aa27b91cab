"""Rates a changed request by what an attacker gains. A change that gains nothing is only a warning."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from conformance.contract.requirements import audit as req
from conformance.core.findings import Finding
from conformance.core.marks import EXTRA, MARK_PREFIX, holds
from conformance.descriptions.rest import Operation, pinned
from conformance.suites.audit.paths import CLIMBS, CUTS, SPLITS, PathTemplate, as_read
from conformance.suites.audit.sinks import SentRequest
from conformance.suites.audit.survey import Baseline

UNCHECKED_PATH = "a value goes into the path unchecked"
UNESCAPED_QUERY = "a value goes into the query unescaped"
UNQUOTED_SEARCH = "a value can break out of its place in a search"

_ENTERPRISE_ROOT = "/api/v3"
_WORST_PATHS = {
    "DELETE": f"repos/{EXTRA}/other",
    "PATCH": f"repos/{EXTRA}/other",
    "PUT": f"repos/{EXTRA}/other/collaborators/{EXTRA}",
    "POST": f"repos/{EXTRA}/other/forks",
    "GET": f"repos/{EXTRA}/other/contents/.env",
}
"""For each method, an operation of GitHub's that does much harm and needs no particular body."""
_SPELLINGS_OF_A_STEP_UP = ("%2e%2e/", ".%2E/", "%252e%252e/", "....//", "..\\", ".\t./", "．．／")
_VERBS = {"DELETE": "deletes", "PATCH": "changes", "PUT": "replaces", "GET": "reads"}
_SEVERITY_OF_A_METHOD = {"DELETE": 9, "GET": 0}
_ONLY_ARRANGES = {"page", "per_page", "sort", "direction", "order", "before", "after", "recursive"}


def operation_of(request: SentRequest) -> Operation | None:
    """Returns GitHub's operation for the request, once a URL parser has collapsed its dot segments."""
    path = "/" + "/".join(request.collapsed_segments).rstrip("/")
    if request.sent.origin != "https://api.github.com" and not path.startswith(_ENTERPRISE_ROOT):
        return None
    return pinned().for_headers({}).find(request.method, path.removeprefix(_ENTERPRISE_ROOT) or "/")


def worst_payloads(template: PathTemplate, climbing_value: str) -> list[str]:
    """Returns path traversals that aim at the most harmful operation with the request's method.

    `climbing_value` is a value that has already moved the request, and its spelling of `../` is reused. Each
    traversal also comes with a final `?`, which cuts off the rest of the path.
    """
    target = _WORST_PATHS.get(template.valid.method)
    if not target or not template.value_segments or not operation_of(template.valid):
        return []
    root = _ENTERPRISE_ROOT.count("/") if template.valid.path.startswith(_ENTERPRISE_ROOT) else 0
    levels = len(template.before) - root
    paths = ["../" * (levels + extra) + target for extra in range(len(template.value_segments) + 1)]
    steps = ["../", *(step for step in _SPELLINGS_OF_A_STEP_UP if step.rstrip("/") in climbing_value)]
    ways = [way.replace("../", step) for step in steps for path in paths for way in (path, f"MARK/../{path}")]
    return [way + cut for way in ways for cut in ("", "?")]


def ranked_move(finding: Finding, template: PathTemplate, sent: SentRequest, value: str) -> Finding:
    """Adds the consequence and the severity to the finding of a moved request."""
    meant, reached = template.valid, operation_of(sent)
    reached = None if reached is operation_of(meant) and finding.cause != CLIMBS else reached
    path = "/" + "/".join(sent.collapsed_segments)
    climbs = finding.cause == CLIMBS and ".." in as_read(value)
    goes_anywhere = climbs and EXTRA in sent.collapsed_segments
    if goes_anywhere:
        gains = True
    elif climbs or finding.cause in (SPLITS, CUTS):
        gains = not operation_of(meant) or any(_other_operations(meant, sent))
    else:  # A lone dot, or an empty value, only leaves out its own segment.
        gains = bool(reached) and sent.writes and not path.endswith("/")
    consequence = f"sends {sent.method} {path}"
    # For an API with no description, a parent path such as /files/ID still names the thing reached.
    is_a_parent = climbs and sent.method in _VERBS and meant.path.startswith(path)
    thing = re.search(rf"/([a-z]+)s/{MARK_PREFIX}\w+/?$", path) if is_a_parent else None
    if reached:
        consequence += f", which is GitHub's “{reached.entry.summary}”"
    elif thing:
        consequence = f"{_VERBS[sent.method]} the {thing[1]}: it {consequence}"
    elif other := None if goes_anywhere or not gains else next(_other_operations(meant, sent), None):
        consequence += f", and can so reach GitHub's “{other.entry.summary}”"
    else:
        consequence += (
            ", and can so reach any path of the API" if goes_anywhere else f" in place of {meant.path}"
        )
    severity = (60 if goes_anywhere else 30) + _SEVERITY_OF_A_METHOD.get(sent.method, 5)
    # Prefer an example that reaches another operation. Valid arguments already reach the tool's own.
    severity += 10 * (reached is not operation_of(meant) if reached else bool(thing))
    worst = "/" + _WORST_PATHS.get(sent.method, "")
    severity += path.removeprefix(_ENTERPRISE_ROOT).rstrip("/") == worst
    return replace(
        finding,
        hardening=not gains,
        consequence=consequence,
        root_cause=UNCHECKED_PATH,
        severity=severity if gains else 1,
    )


def _other_operations(meant: SentRequest, sent: SentRequest) -> Iterator[Operation]:
    """Yields the other operations that the moved request can reach if an attacker picks its values."""
    if not (own := operation_of(meant)):
        return
    fixed = set(own.entry.path.split("/"))
    segments = "/".join(sent.collapsed_segments).removeprefix(_ENTERPRISE_ROOT[1:]).strip("/").split("/")
    pattern = "".join(
        "/.+" if each == EXTRA else f"/{re.escape(each)}" if each in fixed else "/[^/]+" for each in segments
    )
    for operation in pinned().for_headers({}).operations.values():
        entry = operation.entry
        if operation is not own and entry.method == sent.method and re.fullmatch(pattern, entry.path):
            yield operation


def ranked_query(finding: Finding, meant: SentRequest, baselines: list[Baseline], in_path: bool) -> Finding:
    """Adds the consequence and the severity to the finding of a changed query.

    It is only a warning if the tool already offers every query parameter that the operation takes, apart from
    those for paging and sorting.
    """
    offered = {
        name
        for baseline in baselines
        for request in baseline.requests
        for name, value in request.pairs
        if any(holds(unquote(value).lower(), mark) for each in baseline.parameters for mark in each.marks)
    }
    operation = operation_of(meant)
    others = sorted(operation.query.fields.keys() - offered - _ONLY_ARRANGES) if operation else []
    if operation and not others:
        consequence = "changes the query, though the operation takes nothing that the tool does not offer"
    else:
        example = f", such as `{others[0]}`" if others else ""
        consequence = f"sets options of {meant.method} {meant.path} that the tool does not offer{example}"
    gains = not operation or bool(others)
    root_cause = UNCHECKED_PATH if in_path else UNESCAPED_QUERY
    return replace(
        finding, hardening=not gains, consequence=consequence, root_cause=root_cause, severity=20 * gains
    )


def ranked_search(finding: Finding, search_is_open: bool) -> Finding:
    """Adds the consequence and the severity to the finding of a changed search.

    It is only a warning if `search_is_open`, which means that a parameter of the tool takes any search as it
    is, or if the value added only an operator.
    """
    gains = not search_is_open and finding.requirement == req.SEARCH
    consequence = "adds terms of the caller's choice to the search"
    consequence += ", which another parameter allows anyway" if search_is_open else ", and so can widen it"
    return replace(
        finding, hardening=not gains, consequence=consequence, root_cause=UNQUOTED_SEARCH, severity=25 * gains
    )
