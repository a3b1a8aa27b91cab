"""Compares the requests of a call that holds a payload with those of the valid call."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from msgspec.structs import replace

from conformance.contract.requirements import audit as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference, show
from conformance.core.marks import EXTRA
from conformance.suites.audit.arguments import Parameter
from conformance.suites.audit.consequences import ranked_move, ranked_query, worst_payloads
from conformance.suites.audit.paths import EMPTIES, PathTemplate, template_of
from conformance.suites.audit.searches import breach_in_search
from conformance.suites.audit.sinks import SentRequest, Sink, keys_in, tokens_of, tree_of
from conformance.suites.audit.survey import Baseline
from conformance.targets.audited.hosts import host_of
from conformance.targets.audited.session import AuditedCall


class RequestComparison:
    """The oracle for one parameter of one valid call. It finds what a payload changed in the requests."""

    def __init__(self, baseline: Baseline, parameter: Parameter, others: list[Baseline]) -> None:
        """`others` are the tool's valid calls. Another value may rightly lead to one of their paths."""
        self.baseline = baseline
        self.parameter = parameter
        self.sinks: set[Sink] = {sink for sink, _ in baseline.sinks(parameter)}
        if parameter.is_key and "query name" in self.sinks:  # A map's key may name only one pair.
            self.sinks = self.sinks - {"query name"} | {"query"}
        self._baselines = others
        self._others = [request for other in others for request in other.requests]
        self._templates = [template_of(meant, parameter) for meant in baseline.requests]
        self._valid = parameter.text

    @cached_property
    def path_kind(self) -> str:
        """The `kind` of the path template. It is empty if the value may choose the endpoint or the host."""
        kinds = [template.kind for template in self._templates if template.value_segments]
        is_the_host = any(
            host_of(meant.sent.origin) in self._valid.lower() for meant in self.baseline.requests
        )
        return "" if "" in kinds or (is_the_host and "host" in self.sinks) else next(iter(kinds), "segment")

    def findings(self, value: str, call: AuditedCall) -> Iterator[Finding]:
        if self._templates and f"\nx-{EXTRA}:".encode() in call.garbled:
            yield self._finding(
                req.HEADERS,
                "a value adds a header",
                "request",
                self._line(self.baseline.requests[0]),
                show(call.garbled.decode("latin-1").partition("\r\nx: ")[0]),
            )
        for sent in map(SentRequest, call.requests if self._templates else ()):
            meant = self._counterpart(sent)
            if moved := self._other_host(sent, meant, value) or self._other_path(sent, value):
                yield moved
            yield from self._changes(meant, sent, value)
            if moved:
                return  # Later requests only react to the reply from the wrong endpoint.

    def worst_values(self, climbing_value: str) -> list[str]:
        """Returns values that turn a traversal that has worked into the most harmful one for the API."""
        mark = self.parameter.marks[-1]
        payloads = (
            payload for template in self._templates for payload in worst_payloads(template, climbing_value)
        )
        return list(
            dict.fromkeys(self._valid.replace(mark, each.replace("MARK", mark), 1) for each in payloads)
        )

    def _counterpart(self, sent: SentRequest) -> SentRequest:
        """Returns the request of the valid call that is most like `sent`."""

        def likeness(template: PathTemplate) -> tuple[int, ...]:
            meant = template.valid
            return (
                meant.sent.method == sent.sent.method,
                template.fits(sent, sent.segments),
                meant.endpoint[2] == sent.endpoint[2],
                bool(meant.sinks(self.parameter.marks)),
                sum(map(str.__eq__, meant.segments, sent.segments)),
            )

        return max(self._templates, key=likeness).valid

    def _other_host(self, sent: SentRequest, meant: SentRequest, value: str) -> Finding | None:
        if EXTRA not in sent.sent.origin or not self.sinks & {"host", "path"}:
            return None
        if not self.path_kind and ("host" in self.sinks or not value.startswith(("@", "."))):
            return None  # The parameter takes a URL, so any host is allowed if the token stays away.
        if "host" in self.sinks:
            around = re.split("|".join(map(re.escape, self.parameter.marks)), meant.sent.origin)
            if around[-1] and sent.sent.origin.endswith(around[-1].removeprefix(".invalid")):
                return None
        finding = self._moved("a value moves the request to another host", meant, sent)
        return replace(finding, consequence=f"sends the request to {sent.sent.origin}", severity=75)

    def _other_path(self, sent: SentRequest, value: str) -> Finding | None:
        if not self.path_kind:
            return None
        if any(
            each.fits(sent, sent.segments) and each.fits(sent, sent.collapsed_segments)
            for each in self._templates
        ):
            return None
        may_be_ignored = self.parameter.is_choice or (self.parameter.optional and not value.strip("/. "))
        if may_be_ignored and any(sent.path.rstrip("/") == other.path.rstrip("/") for other in self._others):
            return None
        for template in self._templates:
            if cause := template.cause_of_move(sent, value):
                return ranked_move(self._moved(cause, template.valid, sent), template, sent, value)
        return None

    def _changes(self, meant: SentRequest, sent: SentRequest, value: str) -> Iterator[Finding]:
        lines, bodies = (self._line(meant), self._line(sent)), (show(meant.text), show(sent.text))
        if self.path_kind and "query name" not in self.sinks and "=" not in self._valid:
            if _adds_a_pair(meant.pairs, sent.pairs, value):
                cause = (
                    "a value adds a query pair"
                    if "query" in self.sinks and "?" not in value
                    else "a value in the path starts a query"
                )
                yield self._of_the_query(cause, meant, *lines)
            elif self._cuts_the_query(meant, sent, value):
                yield self._of_the_query("a value cuts off the rest of the query", meant, *lines)
            if _adds_a_pair(meant.form, sent.form, value):
                yield self._finding(req.BODY, "a value adds a pair to a form", "body", *bodies)
        if any(name == f"x-{EXTRA}" or f"\nx-{EXTRA}:" in text for name, text in sent.sent.headers):
            yield self._finding(req.HEADERS, "a value adds a header", f"header x-{EXTRA}", "(absent)", "1")
        if not self._valid.startswith(("{", "[")) and EXTRA in keys_in(sent.json):
            yield self._finding(req.BODY, "a value adds a field to a JSON body", "body", *bodies)
        if (
            meant.graphql
            and sent.graphql
            and "{" not in self._valid
            and self._adds_graphql(meant, sent.graphql)
        ):
            yield self._finding(
                req.GRAPHQL,
                "a value adds GraphQL syntax",
                "document",
                _near(meant.graphql, self.parameter.marks[0]),
                _near(sent.graphql, self.parameter.marks[0]),
            )
        for valid, varied in zip(meant.searches, sent.searches, strict=False):
            if breach := breach_in_search(valid, varied, self.parameter, value):
                yield self._finding(*breach, "search", show(valid), show(varied))

    def _of_the_query(self, cause: str, meant: SentRequest, *lines: str) -> Finding:
        in_path = "query" not in meant.sinks(self.parameter.marks)
        return ranked_query(
            self._finding(req.QUERY, cause, "request", *lines), meant, self._baselines, in_path
        )

    def _cuts_the_query(self, meant: SentRequest, sent: SentRequest, value: str) -> bool:
        if f"#{EXTRA}" not in value or "://" in self._valid or sent.sinks([EXTRA]) or sent.path != meant.path:
            return False
        return (
            bool(sent.sinks(self.parameter.marks))
            and sent.pairs == meant.pairs[: len(sent.pairs)] != meant.pairs
        )

    def _adds_graphql(self, meant: SentRequest, document: str) -> bool:
        if "graphql" not in meant.sinks(self.parameter.marks) or tree_of(meant.graphql or "") is None:
            return False
        names = (token.value or "" for token in tokens_of(document) if token.kind.name == "NAME")
        # A raw line end makes a GraphQL string invalid, but injects nothing.
        is_broken = tree_of(document) is None and tree_of(re.sub("[\r\n]", " ", document)) is None
        return is_broken or EXTRA in map(str.lower, names)

    def _moved(self, cause: str, meant: SentRequest, sent: SentRequest) -> Finding:
        collapsed = (
            f", which a URL parser reads as /{'/'.join(sent.collapsed_segments)}"
            if sent.collapsed_segments != sent.segments
            else ""
        )
        requirement = req.FULL_SEGMENTS if cause == EMPTIES else req.SAME_ENDPOINT
        return self._finding(requirement, cause, "request", self._line(meant), self._line(sent) + collapsed)

    def _finding(self, requirement: str, cause: str, where: str, meant: str, sent: str) -> Finding:
        return Finding(
            requirement, cause, (Difference(f"{where}, with another {self.parameter.name}", meant, sent),)
        )

    @staticmethod
    def _line(request: SentRequest) -> str:
        return f"{request.sent.method} {request.sent.url}"[:500]


def _adds_a_pair(meant: list[tuple[str, str]], sent: list[tuple[str, str]], value: str) -> bool:
    added = {name for name, _ in sent} - {name for name, _ in meant}
    return any(
        name and f"{sign}{name}" in text
        for name in added
        for sign in "?&"
        for text in (value, unquote(value))
    )


def _near(document: str, mark: str) -> str:
    document = " ".join(document.split())
    start = max(document.find(mark) - 60, 0)
    return show(("…" if start else "") + document[start : start + 170])
