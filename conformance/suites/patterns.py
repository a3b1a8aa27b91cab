"""Makes up text that matches a pattern, long and varied enough to be recognized in a request."""

import re
from collections.abc import Callable
from functools import lru_cache
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

_PREFERRED = (ascii_lowercase, ascii_uppercase, digits, "-_./:@#+= ")
_TOKEN = re.compile(
    r"(?P<group>\((?:\?(?:<?[=!]|P?<\w+>|\w*:))?)|(?P<repeat>[*+?]|\{\d+(?:,\d*)?\})\??"
    r"|(?P<character>\[\^?(?:\\.|[^\]\\])*\]|\\[pP]\{\w+\}|\\x..|\\u....|\\[^bB]|[^\\^$|)])|\\?.",
    re.DOTALL,
)
_LONGEST = 10_000


def text_matching(
    pattern: str,
    seed: str,
    repeats: int,
    characters_for: Callable[[str], str] | None = None,
    *,
    any_alternative: bool = False,
) -> str:
    """Returns a guess, which ignores look-arounds and back references and takes each first alternative.

    A single character is repeated `repeats` times where the pattern allows, and a group as seldom as it may.
    `characters_for` reads a class of characters in another dialect than that of JSON Schema.
    """
    random, characters_for = Random(ascii(seed)), characters_for or _characters_for

    def alternative(pieces: list[str]) -> str:
        alternatives = "".join(pieces).split("\0")
        return random.choice(alternatives) if any_alternative else alternatives[0]

    groups: list[tuple[str, list[str]]] = [("", [])]
    # Each open group has its opening and its pieces, among which a NUL stands for `|`.
    candidates = ""
    for token in _TOKEN.finditer(pattern[:_LONGEST]):
        pieces, repeated = groups[-1][1], candidates
        candidates = characters_for(token["character"]) if token["character"] else ""
        if candidates:
            pieces.append(random.choice(candidates))
        elif token["group"]:
            groups.append((token["group"], []))
        elif token[0] == ")" and groups[1:]:
            opening, inner = groups.pop()
            groups[-1][1].append("" if opening[-1] in "=!" else alternative(inner))
        elif token[0] == "|":
            pieces.append("\0")
        elif token["repeat"] and pieces:
            least, most = _bounds(token["repeat"])
            if repeated:
                pieces[-1] = "".join(random.choices(repeated, k=max(least, min(most, repeats))))
            else:
                pieces[-1] = (pieces[-1] * least)[:_LONGEST]
    return alternative(groups[0][1])


def _bounds(repeat: str) -> tuple[int, int]:
    least, comma, most = {"*": "0,", "+": "1,", "?": "0,1"}.get(repeat, repeat[1:-1]).partition(",")
    return min(int(least[:9]), 1000), min(int((most or "1000" if comma else least)[:9]), 1000)


@lru_cache(maxsize=256)
def _characters_for(token: str) -> str:
    """The most ordinary characters that one character of a pattern, or a class of them, stands for."""
    if len(token) == 1 and token != ".":
        return token
    if len(token) == 2 and token[0] == "\\" and not token[1].isalnum():
        return token[1]
    from conformance.targets.validator import (
        matches,  # It is slow to load, and a certification never needs it.
    )

    pools = ("".join(each for each in pool if matches(f"^{token}$", each)) for pool in _PREFERRED)
    return next(filter(None, pools), "a")
