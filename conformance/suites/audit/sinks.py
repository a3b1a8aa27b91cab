"""The sinks of a request: the places in it, such as the path or a header, that a value can reach."""

import binascii
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Literal
from urllib.parse import unquote

import graphql

from conformance.core.jsonvalue import NOT_JSON, Json, lookup
from conformance.core.marks import MARK_PREFIX, holds, is_distinct
from conformance.core.parsed_request import ParsedRequest
from conformance.providers.traffic import WireRequest

Sink = Literal[
    "method", "host", "path", "query", "query name", "search", "header", "graphql", "body", "program"
]

VOLATILE = re.compile(r"\b(?=[a-f-]*[0-9])[0-9a-f][0-9a-f-]{7,}\b")
"""Matches a time, a hash or a random id, which may differ from call to call."""

_READS_BY_POST = re.compile(
    r"[/.:](?i:(batch_?)?(get|list|search|query|read|fetch|lookup|find|count))([A-Z_-][^/.:]*)?$"
    r"|\.(info|history|replies|members|test)$"
    r"|/(freeBusy|markdown|raw|access_tokens?|token)$"
)
"""The end of a path that only reads. A noun counts only in an RPC's name, such as `conversations.members`."""


class SentRequest(ParsedRequest):
    """A request that a target sent, with its endpoint, its searches and its sinks."""

    def __init__(self, sent: WireRequest) -> None:
        target = sent.target.partition("#")[0].removeprefix("/")
        super().__init__(sent.method, f"{sent.origin}/{target}", sent.headers, sent.body)
        self.sent = sent

    @cached_property
    def searches(self) -> list[str]:
        """The texts that may be search queries, from the URL, a form or a GraphQL `search`."""
        if self.graphql is not None:
            if not re.search(r"\bsearch\s*\(", self.graphql):
                return []
            literals = (token.value or "" for token in tokens_of(self.graphql) if "STRING" in token.kind.name)
            return [*literals, *_texts(lookup(self.json, "variables"))]
        names = ("q", "query", "jql") if "search" in self.path else ("q",)
        return [value for name, value in self.pairs + self.form if name in names]

    @property
    def endpoint(self) -> tuple[str, str, str | None]:
        """The method, the address and, for GraphQL, the selected fields without their arguments."""
        fields = self.graphql and re.sub(r"\([^)]*\)", "", self.graphql)
        return self.sent.method, self.sent.origin + VOLATILE.sub("0", self.path), fields

    @property
    def writes(self) -> bool:
        """Whether the request changes something, judged by its GraphQL operation, or its method and path."""
        if self.graphql is not None:
            tree = tree_of(self.graphql)
            operations = (
                [each for each in tree.definitions if isinstance(each, graphql.OperationDefinitionNode)]
                if tree
                else []
            )
            chosen = [
                each
                for each in operations
                if each.name and each.name.value == lookup(self.json, "operationName")
            ]
            return any(each.operation is graphql.OperationType.MUTATION for each in chosen or operations)
        if self.sent.method == "POST":
            # In `/repos/a/b/issues` only GitHub's few reads by POST count; other APIs name their verb last.
            path = self.path.rstrip("/")
            if "/repos/" in path:
                return not path.endswith("/generate-notes")
            return not _READS_BY_POST.search(path)
        return self.sent.method not in ("GET", "HEAD", "OPTIONS")

    def sinks(self, marks: list[str]) -> set[Sink]:
        """Returns the parts of the request that hold any of the marks."""
        # A short word or number may stand in any header by chance.
        return {
            sink
            for sink, text in self._texts
            for mark in marks
            if holds(text, mark) and (sink not in ("header", "host") or is_distinct(mark) or "." in mark)
        }

    @cached_property
    def _texts(self) -> list[tuple[Sink, str]]:
        headers = (
            value
            for name, value in self.sent.headers
            if name not in ("host", "authorization", "content-length")
        )
        body = [unquote(self.text)] if self.json is NOT_JSON else list(_texts(self.json))
        # A fixed name may equal a short value by chance.
        marked_keys = [key for key in keys_in(self.json) if MARK_PREFIX in key]
        marked_names = [name for name, _ in self.sent.headers if MARK_PREFIX in name]
        places: dict[Sink, list[str]] = {
            "method": [self.sent.method],
            "host": [self.sent.origin],
            "path": [unquote(self.path)],
            "query name": [name for name, _ in self.pairs],
            "query": [value for _, value in self.pairs],
            "search": self.searches,
            "header": [*map(unquote, headers), *marked_names],
            "graphql": [self.graphql or ""],
            "body": [*body, *map(_from_base64, body), *marked_keys],
        }
        return [(sink, "\n".join(texts).lower()) for sink, texts in places.items()]


@lru_cache(maxsize=256)
def tree_of(document: str) -> graphql.DocumentNode | None:
    """Parses a GraphQL document, or returns None if its syntax is wrong."""
    try:
        return graphql.parse(document, no_location=True)
    except (graphql.GraphQLError, RecursionError):
        return None


def tokens_of(document: str) -> Iterator[graphql.Token]:
    """Yields the tokens of a GraphQL document, up to the first that is invalid."""
    lexer = graphql.Lexer(graphql.Source(document))
    with suppress(graphql.GraphQLError):
        while (token := lexer.advance()).kind is not graphql.TokenKind.EOF:
            yield token


def keys_in(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from keys_in(inner)


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif isinstance(value, str | int | float):
        yield str(value)


def _from_base64(text: str) -> str:
    try:
        return b64decode(text + "==", altchars=b"-_" if re.search("[-_]", text) else None).decode(
            errors="replace"
        )
    except (binascii.Error, ValueError):
        return ""
