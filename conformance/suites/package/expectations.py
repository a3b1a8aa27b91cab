"""Compares the values of a manifest with expected values, or with conditions on them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from conformance.core.findings import MAX_DIFFERENCES, Finding, findings_for
from conformance.core.jsonvalue import ABSENT, Difference, Json, show


class Condition(NamedTuple):
    """A predicate with its description. It stands for an expected value where several would be right."""

    words: str
    holds: Callable[[Json], bool]


def one_of(*values: Json) -> Condition:
    def holds(found: Json) -> bool:
        return any(type(found) is type(value) and found == value for value in values)

    return Condition(" or ".join(map(show, values)), holds)


def text(words: str, holds: Callable[[str], object]) -> Condition:
    return Condition(words, lambda found: isinstance(found, str) and bool(holds(found)))


def in_any_case(name: str) -> Condition:
    return text(show(name), lambda found: found.isascii() and found.lower() == name)


NON_BLANK_TEXT = text("a text that is not blank", str.strip)
ANY_TEXT = text("a text", lambda found: True)


def compare(requirement: str, cause: str, expected: Json, actual: Json, where: str = "") -> list[Finding]:
    """Returns a finding if `actual` does not match `expected`. forms.py judges keys that `expected` lacks."""
    return findings_for(requirement, cause, mismatches(expected, actual, where))


def mismatches(expected: Json, actual: Json, where: str) -> Iterator[Difference]:
    if isinstance(expected, Condition):
        if not expected.holds(actual):
            yield Difference(where, expected.words, show(actual))
    elif isinstance(expected, dict):
        if not isinstance(actual, dict):
            yield Difference(where, "a table", show(actual))
            return
        for key, value in expected.items():
            yield from mismatches(value, actual.get(key, ABSENT), f"{where}.{key}" if where else key)
    elif isinstance(expected, list):
        if not isinstance(actual, list) or len(actual) != len(expected):
            yield Difference(where, f"a list of {len(expected)}", show(actual))
            return
        for index, (wanted, found) in enumerate(zip(expected, actual, strict=True)):
            yield from mismatches(wanted, found, f"{where}[{index}]")
    else:
        yield from mismatches(one_of(expected), actual, where)


def listed(items: list[str]) -> str:
    rest = len(items) - MAX_DIFFERENCES
    return ", ".join(items[:MAX_DIFFERENCES]) + (f" and {rest} more" if rest > 0 else "")
