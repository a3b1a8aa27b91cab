"""The record of a disagreement between a contract and GitHub's descriptions, and helpers for its message."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple

Place = tuple[str, ...]
"""The keys that lead to a value in a tool's entry."""


class Mismatch(NamedTuple):
    """One place where a contract and GitHub's descriptions disagree."""

    subject: str
    """The key under which a contract's `differences` can declare the mismatch, such as `query.sort`."""
    place: Place
    problem: str
    is_minor: bool = False
    """Whether the tool merely lets through some values that GitHub will refuse. That need not be declared."""

    @property
    def advice(self) -> str:
        return f"If that is meant, give the reason: `differences: {{{self.subject}: ...}}`."

    def is_stated_as(self, subject: str) -> bool:
        """Whether this key of `differences` covers the mismatch, as `query` covers `query.sort`."""
        return f"{self.subject}.".startswith(f"{subject}.")


def nearest(word: str, known: Iterable[str]) -> str:
    """Returns a sentence to end a message with: the nearest right spelling, or else the known words."""
    by_lower_case = {each.lower(): each for each in known}
    if near := difflib.get_close_matches(word.lower(), by_lower_case, n=1):
        return f" Did you mean `{by_lower_case[near[0]]}`?"
    return f" It has {listed(by_lower_case.values())}." if by_lower_case else ""


def listed(words: Iterable[object], most: int = 12) -> str:
    """Returns the first `most` words in backticks and with commas, and says how many more there are."""
    quoted = [f"`{word}`" for word in words]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")
