"""Implements issue search. It joins the parameters into a query to which no value can add a qualifier."""

import re

from reference_impl.guest.api import Rest
from reference_impl.guest.compaction import compact_search
from reference_impl.guest.messages import Http
from reference_impl.guest.rules import BAD_SEGMENT, CONTROLS, WHITESPACE
from reference_impl.guest.shapes import Args, expect

MAX_QUERY_BYTES = 512
MAX_QUALIFIER_BYTES = 100

_SEARCH = Rest("GET", "/search/issues", compact_search)
_QUERY_SYNTAX = re.compile(rf'[:"(){WHITESPACE}{CONTROLS}]')
_PERSON_QUALIFIERS = ("author", "assignee", "involves")
_QUALIFIER_OF_ENUM = {"state": "state", "type": "is"}
_FORWARDED_PARAMETERS = ("limit", "page", "sort", "order")
_INVALID_REPOSITORY = "invalid_repository"


def search_issues(http: Http, args: Args) -> str:
    query = " ".join(_terms(args))
    expect(query != "", "invalid_query_empty")
    expect(len(query.encode()) <= MAX_QUERY_BYTES, "invalid_query_too_large")
    return _SEARCH(
        http, {"query": query} | {name: args[name] for name in _FORWARDED_PARAMETERS if name in args}
    )


def _terms(args: Args) -> list[str]:
    terms = []
    if words := _trimmed(args, "query"):
        terms.append(words)
    repository = _repository(args)
    if repository is not None:
        parts = repository.split("/")
        expect(len(parts) == 2 and all(map(_is_repository_part, parts)), _INVALID_REPOSITORY)
        terms.append(f"repo:{repository}")
    for role in _PERSON_QUALIFIERS:
        if person := _trimmed(args, role):
            expect(_is_qualifier_value(person), f"invalid_{role}")
            terms.append(f"{role}:{person}")
    return terms + [f"{prefix}:{args[name]}" for name, prefix in _QUALIFIER_OF_ENUM.items() if name in args]


def _trimmed(args: Args, name: str) -> str:
    value: str = args.get(name, "")
    return value.strip(WHITESPACE)


def _repository(args: Args) -> str | None:
    if "owner" in args:
        expect("repo" in args and "repository" not in args, _INVALID_REPOSITORY)
        return f"{args['owner']}/{args['repo']}"
    expect("repo" not in args or "repository" not in args, _INVALID_REPOSITORY)
    repository: str | None = args.get("repo", args.get("repository"))
    return repository


def _is_repository_part(part: str) -> bool:
    return _is_qualifier_value(part) and not BAD_SEGMENT.search(part)


def _is_qualifier_value(value: str) -> bool:
    return len(value.encode()) <= MAX_QUALIFIER_BYTES and not _QUERY_SYNTAX.search(value)
