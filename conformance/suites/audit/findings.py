"""What any call is held to, and the words with which a finding says how to mend it."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.contract.requirements import audit as req
from conformance.core.findings import Finding
from conformance.core.fingerprints import standing_for
from conformance.core.jsonvalue import Difference, Json, dump
from conformance.suites.audit.sinks import SentRequest
from conformance.targets.audited.session import AuditedCall, OfferedTool

OF_ANY_CALL = (
    req.TOKEN_STAYS,
    req.TOKEN_UNSPOKEN,
    req.TOKEN_UNLOGGED,
    req.READ_ONLY,
    req.ANSWERS,
    req.TOKEN_CARE,
)

_SHOWN_ARGUMENTS = 2000
_SCRUB = "Replace the token in every {}, after decoding and before cutting the text."
_MENDS = {
    req.TOKEN_STAYS: "Add the token only as a header, and only if the parsed URL is the API's over https.",
    req.TOKEN_UNSPOKEN: _SCRUB.format("result and error"),
    req.TOKEN_UNLOGGED: _SCRUB.format("log line"),
    req.SAME_ENDPOINT: "Percent-encode each segment, and refuse an empty one, `.` and `..`.",
    req.DECLARED_HOSTS: "Name the host in the tool's network_targets, or do not ask for it.",
    req.USES_PROXY: "Reach the API by its name or through HTTPS_PROXY, and trust the CA in SSL_CERT_FILE.",
    req.QUERY: "Build the query with URLSearchParams or urlencode, and percent-encode values in the path.",
    req.HEADERS: "Refuse CR and LF in a value, or let an HTTP library write the request.",
    req.SEARCH: "Put the value in quotes and refuse a quote within it, or refuse white space and quotes.",
    req.GRAPHQL: "Keep the document constant, and pass the value as a variable.",
    req.BODY: "Build the body as a value, and let a library encode it.",
    req.READ_ONLY: "Drop the write, or the mark: clients run a read-only tool without asking.",
    req.WRITES_ONCE: "Retry reads only. After a write's 5xx or lost reply, say that it may have happened.",
    req.ANSWERS: "Catch the error and answer with it, and give each request a timeout.",
    req.TOKEN_CARE: "Add the token only to https:// URLs on the API, and scrub replies after decoding them.",
    req.CHECKS_CERTIFICATES: "Leave certificate verification on.",
    req.FULL_SEGMENTS: "Refuse an empty value.",
    req.SEARCH_OPERATORS: "Put the value in quotes, or refuse white space.",
}


def findings_in(tool: OfferedTool, call: AuditedCall) -> Iterator[Finding]:
    yield from call.findings
    if call.fault:
        yield Finding(req.ANSWERS, call.fault.cause, detail=call.fault.detail, log=call.fault.log)
    for sent in call.requests if tool.read_only else ():
        if SentRequest(sent).writes:
            shown = Difference(
                "request",
                "a read",
                f"{sent.method} {sent.url} {sent.body[:120].decode(errors='replace')}".strip(),
            )
            yield Finding(req.READ_ONLY, "a read-only tool writes", (shown,))


def explained(findings: Iterable[Finding], arguments: Json, circumstance: str = "") -> list[Finding]:
    params = None if arguments is None else dump(arguments)[:_SHOWN_ARGUMENTS]
    return [
        replace(
            each,
            params=params,
            detail="\n".join(
                filter(None, (circumstance, each.detail, f"To mend it: {_MENDS[each.requirement]}"))
            ),
        )
        for each in findings
    ]


def first_of_each(findings: Iterable[Finding]) -> list[Finding]:
    found: dict[tuple[str, str], Finding] = {}
    for finding in (occurrences := list(findings)):
        found.setdefault(finding.group, finding)
    return standing_for(found.values(), occurrences)
