"""The sets of characters that the validation rules name."""

import re
from functools import cache

# Unicode's White_Space property. Python's `isspace` adds U+001C to U+001F, and JavaScript's `\s` U+FEFF.
WHITESPACE = (
    "".join(map(chr, [*range(0x09, 0x0E), 0x20, 0x85, 0xA0, 0x1680, *range(0x2000, 0x200B)]))
    + "\u2028\u2029\u202f\u205f\u3000"
)
CONTROLS = "".join(map(chr, [*range(0x20), *range(0x7F, 0xA0)]))
BLANKS = "".join(sorted({*WHITESPACE, *CONTROLS}))

NOT_IN_SEGMENT = "/?#" + BLANKS
NOT_IN_REF = ":?[\\^~ " + CONTROLS
NOT_IN_WORKFLOW = "/:"
SEARCH_SYNTAX = ':"()'


def holds_any(text: str, characters: str) -> bool:
    return bool(characters and _any_of(characters).search(text))


@cache
def _any_of(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(characters)}]")
