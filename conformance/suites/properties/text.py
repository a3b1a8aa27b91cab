"""Strategies for text and JSON. Text is made of pieces, so `..` or `%2F` is as likely as a letter."""

from functools import cache
from string import ascii_letters, digits, punctuation

from conformance.contract.characters import BLANKS, holds_any
from conformance.core.jsonvalue import Json
from conformance.suites.properties import strategies as st

MAX_PIECES = 8

_ANY_CHARACTER = "\ue000"  # A placeholder for a code point that is drawn separately.
# No piece starts or ends with a dot, so no run of pieces makes a dot segment.
_INERT = (
    *ascii_letters[::3], *digits[::3], *punctuation.replace(".", ""), *BLANKS[::4], " ", "\n", "\x1f", "\xa0",
    "a.b", "a-b", "a@b", "%2F", "%2e", "%00", "%", "é", "e\u0301", "ß", "İ", "中", "😀", "\u200b", "\ufeff",
    *_ANY_CHARACTER * 12,
)  # fmt: skip
_HOSTILE = (
    "a", "b", "1", ".", "..", "/", "//", "/../", "/./", "\\", "?", "#", "&a=b", "%2e%2e", "%2F", "@{", "@",
    "*", ".lock", "refs/", "heads/", "tags/", "refs/heads/", "refs/tags/", "none", " ", " is:pr", ":", '"',
    "(", ")", ",", "+", "\r\n", "\x00", "\x1c", "\x85", "\u2028", "\u3000", "\ufeff", "．", "／", "٣",
    "0f" * 10, _ANY_CHARACTER,
)  # fmt: skip

_SURROGATES = range(0xD800, 0xE000)
_code_points = st.integers(0x21, 0x10FFFF - len(_SURROGATES)).map(
    lambda number: chr(number + len(_SURROGATES) if number >= _SURROGATES.start else number)
)


def _joined(pieces: tuple[str, ...], without: str, min_pieces: int) -> st.Strategy[str]:
    def join(drawn: tuple[bytes, str]) -> str:
        picks, character = drawn
        text = "".join(pieces[pick % len(pieces)] for pick in picks)
        return text.replace(_ANY_CHARACTER, "x" if character in without else character)

    return st.tuples(st.binary(min_size=min_pieces, max_size=MAX_PIECES), _code_points).map(join)


@cache
def words(without: str = "") -> st.Strategy[str]:
    """Generates 1 to 32 bytes of text, without these characters and with no dot at an end or by another."""
    return _joined(tuple(piece for piece in _INERT if not holds_any(piece, without)), without + ".", 1)


hostile_text = _joined(_HOSTILE, "", 0)
any_text = words() | hostile_text

# Numbers that every JSON library reads alike: no -0, no overflow, and fractions that are exact in binary.
_numbers = st.integers(-(2**63), 2**64 - 1) | st.integers(-999, 999).map(lambda number: number + 0.5)
scalars: st.Strategy[Json] = st.sampled_from([None, False, True, 0, 1, ""]) | any_text | _numbers


@cache
def json_values(keys: st.Strategy[str] = any_text, depth: int = 2) -> st.Strategy[Json]:
    if depth == 0:
        return scalars
    inner = json_values(keys, depth - 1)
    return st.one_of(scalars, st.lists(inner, max_size=3), objects(keys, inner))


def objects(
    keys: st.Strategy[str], values: st.Strategy[Json], max_size: int = 3
) -> st.Strategy[dict[str, Json]]:
    return st.lists(st.tuples(keys, values), max_size=max_size).map(dict)


def with_one_value_replaced(value: Json, selectors: bytes, other: Json) -> Json:
    """Replaces one value inside `value`. Each byte of `selectors` picks the next key or index to follow."""
    if not selectors or not value or not isinstance(value, dict | list):
        return other
    copy = value.copy()
    key = (list(value) if isinstance(value, dict) else range(len(value)))[selectors[0] % len(value)]
    copy[key] = with_one_value_replaced(value[key], selectors[1:], other)
    return copy
