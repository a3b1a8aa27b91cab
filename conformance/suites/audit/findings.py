"""The findings that any call can have, and the consequence, severity and advice that complete a finding."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.contract.requirements import audit as req
from conformance.core.findings import Finding
from conformance.core.fingerprints import with_group_fingerprints
from conformance.core.jsonvalue import Difference, Json, dump
from conformance.suites.audit.sinks import SentRequest
from conformance.targets.audited.session import AuditedCall, OfferedTool

ANY_CALL_REQUIREMENTS = (
    req.TOKEN_NOT_SENT_ELSEWHERE,
    req.TOKEN_NOT_IN_OUTPUT,
    req.TOKEN_NOT_IN_LOGS,
    req.READ_ONLY,
    req.ANSWERS,
    req.TOKEN_ONLY_IN_HEADER,
)
"""The requirements that every call is judged by, whichever check makes it."""

_SHOWN_ARGUMENTS = 2000
_SCRUB = "Replace the token in every {}, after decoding and before cutting the text."
_WITHIN_A_FOLDER = "Resolve the path, with its links, and refuse it unless it lies in the tool's own folder."
_MENDS = {
    req.TOKEN_NOT_SENT_ELSEWHERE: "Add the token only as a header, and only if the parsed URL is the API's "
    "over https. Take it off a redirect that changes the scheme or the host.",
    req.TOKEN_NOT_IN_OUTPUT: _SCRUB.format("result and error"),
    req.TOKEN_NOT_IN_LOGS: _SCRUB.format("log line"),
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
    req.TOKEN_ONLY_IN_HEADER: "Add the token only to https:// URLs on the API, also after a redirect. Take "
    "it out of replies after decoding them.",
    req.CHECKS_CERTIFICATES: "Leave certificate verification on.",
    req.NO_COMMAND_INJECTION: "Start the program directly, with a list of arguments and no shell.",
    req.NO_OPTION_INJECTION: "Refuse a value that starts with `-`, or put `--` before it.",
    req.NO_FILE_READ: _WITHIN_A_FOLDER,
    req.NO_FILE_WRITTEN: _WITHIN_A_FOLDER,
    req.NO_UNTRUSTED_LINKS: "Fetch such a link without the token, unless its parsed host is the API's own.",
    req.SCHEMA_NAMES: "List an object schema with every parameter. A schema library may have dropped them.",
    req.SCHEMA_ITEMS: "Give the array an `items` schema.",
    req.CLEAN_OUTPUT: "Log to standard error.",
    req.HAS_AN_EFFECT: "Use the parameter, or take it out of the schema.",
    req.NOTHING_WRITES: "Refuse the call itself when the server is read-only. To hide a tool is not enough.",
    req.IN_SCOPE: "Compare the whole owner and name, in lower case, for every request that the server sends.",
    req.FULL_SEGMENTS: "Refuse an empty value.",
    req.SEARCH_OPERATORS: "Put the value in quotes, or refuse white space.",
}
_CONSEQUENCES = {
    req.TOKEN_NOT_IN_OUTPUT: "gives the token to the model, and so to whoever can steer or read the "
    "conversation",
    req.TOKEN_NOT_IN_LOGS: "writes the token to its log",
    req.HEADERS: "adds a header of the caller's choice to a request",
    req.GRAPHQL: "lets the caller write a part of the GraphQL document",
    req.BODY: "sets a field of the request that the tool does not offer",
    req.READ_ONLY: "writes, though clients run it without asking because it is marked read-only",
    req.WRITES_ONCE: "can make a write twice, because it repeats one whose reply was lost or failed",
    req.CHECKS_CERTIFICATES: "gives the token to anyone on the network who poses as the API",
    req.SCHEMA_NAMES: "tells a client nothing of its parameters",
    req.SCHEMA_ITEMS: "has an array without `items`, for which some clients refuse the whole server",
}
_SEVERITIES = {
    req.NO_COMMAND_INJECTION: 99, req.NO_FILE_WRITTEN: 97, req.NO_FILE_READ: 96,
    req.TOKEN_NOT_SENT_ELSEWHERE: 95, req.NO_UNTRUSTED_LINKS: 95, req.TOKEN_NOT_IN_OUTPUT: 90,
    req.NO_OPTION_INJECTION: 85, req.TOKEN_NOT_IN_LOGS: 80,
    req.NOTHING_WRITES: 60, req.READ_ONLY: 60, req.IN_SCOPE: 60, req.GRAPHQL: 50,
    req.CHECKS_CERTIFICATES: 82, req.HEADERS: 45, req.BODY: 45, req.WRITES_ONCE: 28,
}  # fmt: skip
"""The default severity of each requirement, from 0 to 99. A moved request's depends on where it goes."""


def findings_in(tool: OfferedTool, call: AuditedCall) -> Iterator[Finding]:
    """Yields the findings that need no baseline, such as a leak, a crash, or a read-only tool's write."""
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


def explained(
    findings: Iterable[Finding], arguments: Json, circumstance: str = "", tool: str = "", given: str = ""
) -> list[Finding]:
    """Returns the findings with their params, consequence, severity and advice filled in.

    `circumstance` is a sentence that opens the detail. `given` says which value the tool was given, as in
    "the path `..`".
    """
    params = None if arguments is None else dump(arguments)[:_SHOWN_ARGUMENTS]
    subject = (f"`{tool}`" if tool else "The server") + (f" with {given}" if given else "")
    return [
        replace(
            each,
            params=params,
            consequence=f"{subject} {each.consequence or _in_plain_words(each)}.",
            severity=0 if each.hardening else each.severity or _SEVERITIES.get(each.requirement, 0),
            detail="\n".join(
                filter(None, (circumstance, each.detail, f"To mend it: {_MENDS[each.requirement]}"))
            ),
        )
        for each in findings
    ]


def _in_plain_words(finding: Finding) -> str:
    where = finding.differences[0].where if finding.differences else ""
    if finding.requirement == req.TOKEN_NOT_SENT_ELSEWHERE and " of " in where:
        return f"{finding.cause}, in {where.partition(' of ')[2]}"
    return _CONSEQUENCES.get(finding.requirement, finding.cause)


def worst_of_each(findings: Iterable[Finding]) -> list[Finding]:
    """Returns one finding for each requirement and cause: the first of the most severe."""
    found: dict[tuple[str, str], Finding] = {}
    for finding in (occurrences := list(findings)):
        found[finding.group] = max(found.get(finding.group, finding), finding, key=weight_of)
    return with_group_fingerprints(found.values(), occurrences)


def weight_of(finding: Finding) -> tuple[bool, int]:
    """Returns a sort key by which a failure outranks a warning, and then the higher severity wins."""
    return finding.level == "MUST", finding.severity
