"""Marks: the made-up words and numbers by which a parameter's value is recognized in a request.

A word begins with `zq`, as in `zqownerycs`, and a number has five digits and begins with 7.
"""

import re
from functools import lru_cache
from itertools import count
from string import ascii_lowercase
from zlib import crc32

from conformance.core.jsonvalue import Json, dump, parse
from conformance.core.names import split_name

MARK_PREFIX = "zq"
EXTRA = f"{MARK_PREFIX}extra"
"""The word that a payload tries to add to a request, as a segment, a key, a header or a host."""
KEY = ".{key}"
"""The suffix of a parameter's name that stands for a map's key, as in `inputs.{key}`."""

_MARK = re.compile(rf"{MARK_PREFIX}[a-z]+|(?<![0-9a-f])7\d{{4}}(?![0-9a-f])")
_refreshments = count()


def words_of(name: str) -> list[str]:
    """Splits a parameter's own name, so that `files[].repoURL` gives `repo` and `url`."""
    own = name.replace("[]", "").replace(KEY, " key").removesuffix(".*").rpartition(".")[2]
    return split_name(own)


@lru_cache(maxsize=4096)
def mark_for(name: str, salt: str = "") -> str:
    """Returns the mark of a parameter's name. Each `salt` gives another mark."""
    number = crc32(f"{name}{salt}".encode(errors="replace"))
    suffix = "".join(ascii_lowercase[number // 26**place % 26] for place in range(3))
    return f"{MARK_PREFIX}{''.join(words_of(name))[:6]}{suffix}"


def marks_in(value: Json) -> list[str]:
    """Returns the parts of a value to look for. A value with no mark is known by its own segments."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    parts = re.sub(r"^\w+://[^/]*", "", text).split("/")
    return list(dict.fromkeys(_MARK.findall(text) or list(filter(None, parts)) or [text]))


def refreshed(arguments: Json) -> Json:
    """Returns the arguments with marks that no cache has met."""
    suffix = "zz" + "".join(ascii_lowercase[int(digit)] for digit in str(next(_refreshments)))
    return parse(re.sub(rf'({MARK_PREFIX}[a-z]+)(?![a-z]*":)', rf"\1{suffix}", dump(arguments)))


def unmarked(value: Json, letter: str) -> Json:
    """Returns a value of the same form that has none of its marks. Each `letter` gives another."""

    def changed(found: re.Match[str]) -> str:
        return f"z{letter}{found[0][2:]}" if found[0].isalpha() else f"{1 + ord(letter) % 6}{found[0][1:]}"

    return parse(_MARK.sub(changed, dump(value)))


def without_marks(text: str) -> str:
    return _MARK.sub("…", text)


def unrefreshed(text: str) -> str:
    """Undoes `refreshed`, so that texts from before and after it compare as equal."""
    return re.sub(r"z*zz[a-j]+\b|z+\b", "", text)


def holds(text: str, mark: str) -> bool:
    """Whether a text, which must be in lower case, holds the mark."""
    mark = mark.lower()
    if mark not in text:
        return False
    return is_distinct(mark) or bool(re.search(f"(?<![a-z0-9]){re.escape(mark)}(?![a-z0-9])", text))


def is_distinct(mark: str) -> bool:
    """Whether a mark is too unusual to turn up in a request by chance."""
    return bool(_MARK.fullmatch(mark)) or len(mark) >= 20
