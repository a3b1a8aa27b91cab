"""Finds the part in which a long expected value differs from the actual one."""

import re
from typing import NamedTuple

from conformance.core.jsonvalue import Difference, shared_length

_LONG = 30
_CONTEXT = 32
_REMARK = ", which a URL parser reads as "
_WORD = re.compile(r"%[0-9A-Fa-f]{2}|\\\w|\w+|.", re.DOTALL)


class Marked(NamedTuple):
    """Each side is `before`, then its own part, then `after`."""

    before: str
    expected: str
    actual: str
    after: str
    remark: str
    """The words with which a finding explains the actual value. They are no part of the value."""


def marked(difference: Difference) -> Marked | None:
    """Gives nothing where the values are short, or share so little that a mark would not help."""
    value = difference.actual.partition(_REMARK)[0]
    longest = max(len(difference.expected), len(value))
    if longest < _LONG or difference.expected == value:
        return None
    expected, actual = _WORD.findall(difference.expected), _WORD.findall(value)
    start = shared_length(expected, actual)
    end = shared_length(expected[start:][::-1], actual[start:][::-1])
    own = ["".join(words[start : len(words) - end]) for words in (expected, actual)]
    before, after = "".join(expected[:start]), "".join(expected[len(expected) - end :])
    parts = Marked(before, own[0], own[1], after, difference.actual.removeprefix(value))
    return parts if 3 * len(parts.before + parts.after) >= longest else None


def in_words(parts: Marked) -> str:
    """Says what differs, for the formats that cannot highlight it."""
    lead = "…" * (len(parts.before) > _CONTEXT) + parts.before[-_CONTEXT:]
    place = f"after `{lead}`" if lead else "at the start"
    if parts.expected and parts.actual:
        return f"`{parts.expected}` became `{parts.actual}` {place}"
    return f"`{parts.actual}` was added {place}" if parts.actual else f"`{parts.expected}` is missing {place}"
