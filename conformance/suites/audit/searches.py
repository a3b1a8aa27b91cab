"""Decides whether a value has changed the syntax of a search."""

import re
from collections.abc import Iterator

from conformance.contract.requirements import audit as req
from conformance.core.marks import EXTRA, holds, words_of
from conformance.suites.audit.arguments import Parameter

_QUALIFIER = re.compile(r"[-(]*([\w.-]+):")
_QUERY_WORDS = {"q", "query"}


def breach_in_search(meant: str, sent: str, parameter: Parameter, value: str) -> tuple[str, str] | None:
    """Returns the requirement and the cause if the value changed the search's syntax, or else None.

    `meant` is the search of the valid call, and `sent` is that of the call with `value`.
    """
    quote = "'" if any(f"'{mark}'" in meant for mark in parameter.marks) else '"'
    own = [
        term
        for term in _terms(meant, quote, True)
        if any(holds(term.lower(), mark) for mark in parameter.marks)
    ]
    is_query = bool(_QUERY_WORDS & set(words_of(parameter.name)))
    if not own or any(not _QUALIFIER.match(term) and (is_query or quote not in term) for term in own):
        return None
    if any(_QUALIFIER.match(term) and term.lower() in str(parameter.value).lower() for term in own):
        return None  # The valid value is search syntax itself.
    # It is unknown whether the API lets a backslash escape a quote, so a breach must show either way.
    readings = [next(_breaches(meant, sent, value, quote, escapes), None) for escapes in (True, False)]
    return readings[0] if all(readings) else None


def _breaches(meant: str, sent: str, value: str, quote: str, escapes: bool) -> Iterator[tuple[str, str]]:
    before, after = _terms(meant, quote, escapes), _terms(sent, quote, escapes)
    known = {found[1] for term in before if (found := _QUALIFIER.match(term))}
    added = [term for term in after if term not in before]
    if any(
        (found := _QUALIFIER.match(term)) and found[1] not in known and f"{found[1]}:" in value
        for term in added
    ):
        yield req.SEARCH, "a value adds a search qualifier"
    if quote in value and (
        _is_open(sent, quote, escapes) or (EXTRA in added and EXTRA in value.partition(quote)[2])
    ):
        yield req.SEARCH, "a quote in a value opens or closes a phrase of the search"
    if any(term in ("OR", "NOT") and term in value.split() for term in added):
        yield req.SEARCH_OPERATORS, "a value adds an operator to the search"


def _phrase(quote: str, escapes: bool) -> str:
    return rf"{quote}(?:\\.|[^{quote}\\])*{quote}" if escapes else f"{quote}[^{quote}]*{quote}"


def _terms(search: str, quote: str, escapes: bool) -> list[str]:
    return re.findall(rf"(?:{_phrase(quote, escapes)}|\S)+", search, re.ASCII | re.DOTALL)


def _is_open(search: str, quote: str, escapes: bool) -> bool:
    return quote in re.sub(
        _phrase(quote, escapes) + (r"|\\." if escapes else ""), "", search, flags=re.DOTALL
    )
