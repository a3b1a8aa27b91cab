"""Compares a raw request with the expected one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from msgspec import UNSET

from conformance.contract.requests import encode
from conformance.contract.requirements import guest as req
from conformance.core.cases import (
    CREDENTIAL_HEADER,
    GRAPHQL_PATH,
    REPLY_CHANGING_HEADER,
    REROUTING_HEADERS,
    Api,
    ExpectedRequest,
)
from conformance.core.findings import Finding, findings_for
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Difference, Json, differ, differences, dump
from conformance.core.messages import Request
from conformance.core.parsed_request import ParsedRequest, normalized_headers

TIMEOUT_MS = 10_000

_JSON_TYPE = re.compile(r'application/json\s*(;\s*charset="?utf-8"?)?', re.IGNORECASE)
# The first two patterns find a character that should have been percent-encoded. The third finds the escape of
# a letter, a digit, `-`, `.` or `_`, which needs none.
_UNENCODED_IN_PATH = re.compile(r"[^A-Za-z0-9_.~/%-]|%(?![0-9A-Fa-f]{2})")
_UNENCODED_IN_VALUE = re.compile(r"[^A-Za-z0-9_.~+%-]|%(?![0-9A-Fa-f]{2})")
_NEEDLESS_ESCAPE = re.compile(r"%(?:2[DE]|3[0-9]|[46][1-9A-F]|[57][0-9A]|5F)", re.IGNORECASE)
_PLAIN_ADDRESS = re.compile(
    rf"[^/]*//[^/]*(?:[A-Za-z0-9_.~/-]++|(?!{_NEEDLESS_ESCAPE.pattern})%[0-9A-F]{{2}})*+"
)
"""Matches an address whose path is encoded correctly. Even the path that a case file expects may not be."""


def compare_request(api: Api, expected: ExpectedRequest, request: Request, name: str) -> list[Finding]:
    body = request.body or ""
    findings = []
    # A part that is exactly the expected text need not be parsed.
    if request.method != expected.method or not _has_the_plain_url(api, expected, request.url):
        findings += _url_findings(api, expected, ParsedRequest.of(request), name)
    if body != ("" if expected.body is UNSET else dump(expected.body)) or expected.path == GRAPHQL_PATH:
        findings += _body_findings(api, expected, ParsedRequest.of(request), name)
    findings += _header_findings(api, tuple(request.headers.items()), len(body.encode()), name)
    if request.timeout_ms != TIMEOUT_MS:
        shown = differ(f"{name} timeout_ms", TIMEOUT_MS, request.timeout_ms)
        findings.append(Finding(req.TIMEOUT, "another timeout", (shown,)))
    return findings


def _has_the_plain_url(api: Api, expected: ExpectedRequest, url: str) -> bool:
    address, _, query = url.partition("?")
    if address != api.url_of(expected.path) or not _PLAIN_ADDRESS.fullmatch(address):
        return False
    pairs = [f"{encode(key)}={encode(value)}" for key, value in expected.query.items()]
    return sorted(pairs) == sorted(query.split("&")) if query else not pairs


def _url_findings(api: Api, expected: ExpectedRequest, sent: ParsedRequest, name: str) -> list[Finding]:
    findings = compare_endpoint(api, expected, sent, name)
    findings += findings_for(req.QUERY, "wrong query", _query_differences(expected.query, sent.query, name))
    return findings or _encoding_findings(sent.path, [value for _, value in sent.raw_pairs], name)


def compare_endpoint(
    api: Api, expected: ExpectedRequest, sent: ParsedRequest, name: str = "request"
) -> list[Finding]:
    findings = []
    if sent.method != expected.method:
        findings.append(
            Finding(req.METHOD, "wrong method", (differ(f"{name} method", expected.method, sent.method),))
        )
    wanted, found = api.url_of(expected.path), sent.address
    if found != wanted and not (
        sent.origin == api.origin
        and sent.decoded_address == ParsedRequest("", wanted, (), "").decoded_address
    ):
        root = found.removesuffix(expected.path)
        advice = (
            f"If that root is meant, a --contract can say `api_root: {root}`."
            if root != found and not root.startswith(api.root)
            else ""
        )
        findings.append(Finding(req.ENDPOINT, "wrong path", (differ(f"{name} URL", wanted, found),), advice))
    return findings


def _query_differences(
    expected: dict[str, str], sent: dict[str, list[str]], name: str
) -> Iterator[Difference]:
    for key in expected | sent:
        values = sent.get(key, [ABSENT])
        if values != [expected.get(key, ABSENT)]:
            shown = values[0] if len(values) == 1 else ascii(values)
            yield differ(f"{name} query.{key}", expected.get(key, ABSENT), shown)


def _encoding_findings(path: str, values: list[str], name: str) -> list[Finding]:
    for text, bare in [(path, _UNENCODED_IN_PATH), *((value, _UNENCODED_IN_VALUE) for value in values)]:
        if match := bare.search(text):
            shown = differ(f"{name} URL", f"{match[0]} percent-encoded", text)
            return [Finding(req.ENCODING, "leaves a character unencoded", (shown,))]
    for text in (path, *values):
        if match := _NEEDLESS_ESCAPE.search(text):
            shown = differ(f"{name} URL", f"{unquote(match[0])} in place of {match[0]}", text)
            return [Finding(req.PLAIN_CHARACTERS, "encodes a plain character", (shown,))]
    return []


def _body_findings(api: Api, expected: ExpectedRequest, sent: ParsedRequest, name: str) -> list[Finding]:
    where = f"{name} body"
    if expected.body is UNSET:
        return findings_for(req.BODY, "wrong body", [differ(where, ABSENT, sent.text)] if sent.text else [])
    body = sent.json
    is_graphql = expected.path == GRAPHQL_PATH
    if body is NOT_JSON:
        shown = differ(where, expected.body, sent.text or ABSENT)
        return [Finding(req.GRAPHQL if is_graphql else req.BODY, "the body is not JSON", (shown,))]
    if is_graphql:
        # Imported here because graphql-core is slow to load and few tools need it.
        from conformance.engine.compare_graphql import graphql_differences

        return findings_for(
            req.GRAPHQL,
            "another GraphQL operation",
            graphql_differences(api.graphql_schema, expected.body, body, where),
        )
    return findings_for(req.BODY, "wrong body", differences(expected.body, body, where))


@lru_cache(maxsize=1024)
def _header_findings(
    api: Api, raw_headers: tuple[tuple[str, str], ...], body_bytes: int, name: str
) -> tuple[Finding, ...]:
    """It is cached because a guest sends the same headers with nearly every request."""
    headers = normalized_headers(raw_headers)
    wrong: dict[str, Json] = {key: value for key, value in api.headers.items() if headers.get(key) != value}
    if not headers.get("user-agent"):
        wrong["user-agent"] = "any text"
    if body_bytes and not _JSON_TYPE.fullmatch(headers.get("content-type", "")):
        wrong["content-type"] = "application/json"
    if "content-length" in headers and headers["content-length"] != str(body_bytes):
        wrong["content-length"] = str(body_bytes)
    if "host" in headers and headers["host"] != api.host:
        wrong["host"] = api.host

    credentials, others = [], []
    for key in sorted(
        headers.keys() - {*api.headers, *api.extra_headers, "user-agent", "content-type", "host"}
    ):
        if CREDENTIAL_HEADER.search(key):
            credentials.append(Difference(f"{name} header {key}", "(absent)", "(set)"))
        elif key in REROUTING_HEADERS or REPLY_CHANGING_HEADER.fullmatch(key):
            wrong[key] = ABSENT
        else:
            others.append(differ(f"{name} header {key}", ABSENT, headers[key]))
    shown = [differ(f"{name} header {key}", wrong[key], headers.get(key, ABSENT)) for key in wrong]
    return (
        *findings_for(req.HEADERS, "wrong headers", shown),
        *findings_for(req.NO_CREDENTIAL, "sets a credential header", credentials),
        *findings_for(req.NO_OTHER_HEADER, "adds a header", others),
    )
