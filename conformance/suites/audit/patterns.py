"""Text that matches a pattern. Unlike Hypothesis's, it is long and varied enough to serve as a mark."""

import re
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from re import _parser  # type: ignore[attr-defined]
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from regress import Regex, RegressError

_PREFERRED = (ascii_lowercase, ascii_uppercase, digits, "-_./:@#+= ")
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}


def matches(pattern: str, text: str) -> bool:
    """A pattern that cannot be read forbids nothing."""
    for flags in ("u", ""):
        with suppress(RegressError):
            return Regex(pattern, flags).find(text) is not None
    return True


def text_matching(pattern: str, seed: str, repeats: int) -> str:
    """A guess: it ignores look-arounds and back references."""
    in_python = re.sub(r"\\p\{[^}]*\}", r"\\w", re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    try:
        return "".join(_spell(_parser.parse(in_python), Random(ascii(seed)), repeats))
    except (re.error, OverflowError, RecursionError):
        return ""


def _spell(nodes: Any, random: Random, repeats: int) -> Iterator[str]:
    for operation, argument in nodes:
        match str(operation):
            case "LITERAL":
                yield chr(argument)
            case "ANY" | "NOT_LITERAL":
                yield random.choice(ascii_lowercase)
            case "IN":
                pools = ([each for each in pool if _is_in(each, argument)] for pool in _PREFERRED)
                yield random.choice(next(filter(None, pools), ["a"]))
            case "BRANCH":
                yield from _spell(argument[1][0], random, repeats)
            case "SUBPATTERN":
                yield from _spell(argument[-1], random, repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = argument
                is_one_character = len(inner) == 1 and str(inner[0][0]) in ("IN", "ANY", "NOT_LITERAL")
                for _ in range(min(max(least, min(most, repeats) if is_one_character else 0), 1000)):
                    yield from _spell(inner, random, repeats)


def _is_in(character: str, members: Any) -> bool:
    found = False
    for operation, argument in members:
        match str(operation):
            case "LITERAL":
                found |= ord(character) == argument
            case "RANGE":
                found |= argument[0] <= ord(character) <= argument[1]
            case "CATEGORY":
                is_such = re.fullmatch(_CATEGORIES[str(argument).rpartition("_")[2]], character)
                found |= bool(is_such) != ("NOT" in str(argument))
    return found != (str(members[0][0]) == "NEGATE")
