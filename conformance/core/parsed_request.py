"""Splits a request into parts for comparison. A URL library would repair the faults that we look for."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Self
from urllib.parse import unquote, unquote_plus

from conformance.core.jsonvalue import NOT_JSON, Json, lookup, parse
from conformance.core.messages import Request

Pairs = list[tuple[str, str]]

_ORIGIN = re.compile(r"[^/]*//[^/]*")


class ParsedRequest:
    """The parts of a request, whether a guest built it or a proxy received it.

    A `#` is an ordinary character here. A caller that reads URLs as a server does cuts the fragment first.
    """

    def __init__(self, method: str, url: str, headers: Iterable[tuple[str, str]], body: str | bytes) -> None:
        self.method = method
        self.url = url
        self.address, _, self.raw_query = url.partition("?")
        """The address is the URL without its query."""
        self.text = body.decode(errors="replace") if isinstance(body, bytes) else body
        self.raw_headers = tuple(headers)

    @classmethod
    def of(cls, request: Request) -> Self:
        return cls(request.method, request.url, request.headers.items(), request.body or "")

    @cached_property
    def headers(self) -> dict[str, str]:
        return normalized_headers(self.raw_headers)

    @property
    def origin(self) -> str:
        """The scheme, the host and the port, as they were written."""
        return self.address.removesuffix(self.path)

    @property
    def path(self) -> str:
        """The path as it was written, with its percent escapes."""
        origin = _ORIGIN.match(self.address)
        return self.address[origin.end() :] if origin else self.address

    @cached_property
    def segments(self) -> list[str]:
        """The segments of the path, with their percent escapes."""
        return self.path.split("/")[1:]

    @cached_property
    def collapsed_segments(self) -> list[str]:
        """The segments that are left once a URL parser has resolved `.` and `..`."""
        kept: list[str] = []
        dots = ""
        for segment in self.segments:
            dots = segment.lower().replace("%2e", ".")
            if dots == "..":
                del kept[-1:]
            elif dots != ".":
                kept.append(segment)
        return [*kept, ""] if dots in (".", "..") else kept

    @property
    def decoded_address(self) -> list[str]:
        """The address split at its slashes and then decoded, so that `a%2Fb` differs from `a/b`."""
        return [unquote(part, errors="surrogateescape") for part in self.address.split("/")]

    @property
    def raw_pairs(self) -> Pairs:
        """The names and values of the query, with their percent escapes."""
        return _split(self.raw_query)

    @property
    def pairs(self) -> Pairs:
        """The decoded names and values of the query, in their order."""
        return _decoded(self.raw_pairs)

    @property
    def query(self) -> dict[str, list[str]]:
        """The decoded values of each name in the query."""
        query: dict[str, list[str]] = {}
        for name, value in self.pairs:
            query.setdefault(name, []).append(value)
        return query

    @cached_property
    def json(self) -> Json:
        """The value of the body, or NOT_JSON."""
        return parse(self.text)

    @cached_property
    def form(self) -> Pairs:
        """The decoded names and values of the body, if it is a form."""
        is_form = "urlencoded" in self.headers.get("content-type", "") and self.json is NOT_JSON
        return _decoded(_split(self.text)) if is_form else []

    @cached_property
    def graphql(self) -> str | None:
        """The GraphQL document that the request carries, if it goes to a GraphQL endpoint."""
        if not self.path.rstrip("/").endswith("graphql"):
            return None
        document = lookup(self.json, "query")
        return document if isinstance(document, str) else dict(self.pairs).get("query", self.text)


def normalized_headers(raw: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Puts the names in lower case, and joins the values of a repeated header with commas."""
    headers: dict[str, str] = {}
    for name, value in raw:
        name, value = name.lower(), value.strip(" \t")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _split(text: str) -> Pairs:
    return [pair.partition("=")[::2] for pair in text.split("&")] if text else []


def _decoded(pairs: Pairs) -> Pairs:
    return [(unquote_plus(name), unquote_plus(value, errors="surrogateescape")) for name, value in pairs]
