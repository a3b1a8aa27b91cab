"""Finds the constants in source code, and guesses from their context what they are for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from conformance.suites.literals import wasm
from conformance.suites.literals.goals import Goal, GoalKind
from conformance.suites.literals.secrets import names_a_credential

MAX_LENGTH = 200
MAX_TOKENS = 200_000
"""The files of one target are read up to so many tokens."""
_REACH = 10
"""So many tokens on each side of a constant may name what it is compared with."""
_MOST_MEMBERS = 30
_LITERALS = ("text", "number", "pattern")

_COMMON = (
    r"""(?<!\w)(?P<prefix>[bfr]{0,2})(?P<text>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
    r"|(?P<number>(?<![\w.])(?:0x[0-9a-fA-F_]{1,16}|\d[\d_]{0,24}+)(?![.\dxeE]))"
    r"|(?P<end>&&|\|\||\?\?|\?(?!\.)|;|(?<![,(\[=|&{])\n|\b(?:and|or|if|else)\b)"
    r"|(?P<name>[A-Za-z_$][\w$]*+)|(?P<sign>[=!]==?|=>|->|[<>]=?|:=|[%=:.(\[])"
)
_LIKE_PYTHON = re.compile(rf"""#[^\n]*|'''.*?'''|\"\"\".*?\"\"\"|{_COMMON}""", re.DOTALL)
_LIKE_JAVASCRIPT = re.compile(
    r"//[^\n]*|/\*.*?\*/"
    r"|(?:(?<=[(=,:!&|\[>n] )|(?<=[(=,:!&|\[]))/(?P<pattern>(?:[^/\\\n\[]|\\.|\[[^\]\n]*+\])++)/"
    rf"|(?P<brace>(?<!= )\{{|\}})|{_COMMON}",
    re.DOTALL,
)
_SUFFIXES_WITH_HASH_COMMENTS = (".py", ".rb", ".sh", ".pl", ".yaml", ".yml", ".toml")
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([nrt"'`\\]))""")
_PRINTABLE_RUN = re.compile(rb"[ -~]{3,}")
_SURROGATE = re.compile("[\ud800-\udfff]")

_FUNCTIONS: dict[GoalKind, str] = {
    "starts": "startswith starts_with start_with hasprefix removeprefix strip_prefix trimprefix",
    "ends": "endswith ends_with end_with hassuffix removesuffix strip_suffix trimsuffix",
    "contains": "includes include contains indexof find replace replaceall split",
    "matches": "compile mustcompile regexp regex search match fullmatch sub",
    "equals": "has get equals equalfold eq case in",
}
_KIND_OF_FUNCTION = {name: kind for kind, names in _FUNCTIONS.items() for name in names.split()}
_LENGTHS = {"length", "len", "size", "bytelength"}
_EQUALITY = ("==", "===", "!=", "!==")
_ORDER = {">": 1, ">=": 0, "<": -1, "<=": 0}


class Constant(NamedTuple):
    goal: Goal
    """What a value would have to do, to meet the test that this constant seems to be part of."""
    names: tuple[str, ...] = ()
    """The names and texts around it, in snake case, with the nearest first."""
    clause: int = 0
    """Constants whose clauses have nearly the same number stand near each other."""
    is_tested: bool = False


class _Token(NamedTuple):
    kind: str
    text: str
    clause: int
    is_secret: bool = False


class Source:
    def __init__(self, files: Iterable[tuple[Path, bytes]]) -> None:
        tokens: list[_Token] = []
        for path, content in files:
            first = tokens[-1].clause + 100 if tokens else 0
            tokens += islice(_tokens(path, content, first), max(MAX_TOKENS - len(tokens), 0))
        self._tokens = tokens
        self._named = _named_constants(tokens)
        self.literals = {_spelled(token) for token in tokens if token.kind in _LITERALS}

    def constants(self, is_secret: Callable[[str], bool]) -> Iterator[Constant]:
        """Gives them in their order. A constant with a name comes again wherever that name is used.

        The texts around a constant may be sent as keys, so no secret is listed among its `names`.
        """
        tokens = [
            each._replace(is_secret=True) if each.kind == "text" and is_secret(each.text) else each
            for each in self._tokens
        ]
        for at, token in enumerate(tokens):
            if token.kind in _LITERALS:
                yield from _constants(tokens, at, [token])
            elif token.kind != "name":
                continue
            elif token.text in self._named and _text_at(tokens, at + 1) not in ("=", ":"):
                yield from _constants(tokens, at, self._named[token.text])
            elif _is_a_field(tokens, at):
                yield Constant(
                    Goal("becomes", "true", token.text), _names_around(tokens, at), token.clause, True
                )

    def secrets(self) -> Iterator[str]:
        """The literals that are assigned to a secret's name, are its default, or are compared with it."""
        tokens = self._tokens
        for at, label in enumerate(tokens):
            if label.kind in ("name", "text") and names_a_credential(label.text):
                own = [
                    each
                    for each in tokens[max(at - 2, 0) : at + 2 * _MOST_MEMBERS]
                    if each.clause == label.clause
                ]
                is_assigned = label.kind == "name" and _text_at(tokens, at + 1) in ("=", ":", ":=")
                # A default, as in `env.TOKEN || "…"`, stands in the next clause.
                for each in (*own[: None if is_assigned else 2], *tokens[at + 1 : at + 4]):
                    values = [each] if each.kind in _LITERALS else self._named.get(each.text, ())
                    yield from (text for text in map(_spelled, values) if not _is_a_label(text))


def _spelled(token: _Token) -> str:
    return str(_number(token.text)) if token.kind == "number" else token.text


def _is_a_label(text: str) -> bool:
    """A word such as `password` names a secret, and is none."""
    return text.lower() in ("password", "passwd", "secret", "token", "authorization", "api_key", "apikey")


def _tokens(path: Path, content: bytes, clause: int) -> Iterator[_Token]:
    if b"\0" in content:
        runs = (run.decode() for run in _PRINTABLE_RUN.findall(content))
        for number, text in enumerate(wasm.literals(content) if wasm.is_wasm(content) else runs):
            yield _Token("text", text, clause + number)
        return
    has_hashes = path.suffix in _SUFFIXES_WITH_HASH_COMMENTS or re.match(rb"#!.*(python|sh|ruby)", content)
    is_open = False
    for match in (_LIKE_PYTHON if has_hashes else _LIKE_JAVASCRIPT).finditer(
        content.decode(errors="replace")
    ):
        if (kind := match.lastgroup) in ("end", "brace"):
            clause, is_open = clause + is_open, False
        elif kind == "text":
            is_open, text = True, match[kind][1:-1]
            text = text if "r" in match["prefix"] else _ESCAPE.sub(_unescaped, text)
            is_template = "f" in match["prefix"] or match[kind][0] == "`"
            parts = re.split(r"\$?\{[^}]*?(\w*)\W*\}", text) if is_template else [text]
            yield from (
                _Token("name" if at % 2 else kind, part, clause) for at, part in enumerate(parts) if part
            )
        elif kind:
            is_open = True
            yield _Token(kind, match[kind], clause)


def _unescaped(match: re.Match[str]) -> str:
    if digits := match[1] or match[2]:
        return chr(int(digits, 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(match[3], match[3])


def _named_constants(tokens: Sequence[_Token]) -> dict[str, list[_Token]]:
    """The names that are given nothing but constants, as in `LEGACY = new Set(["a", "b"])`."""
    named: defaultdict[str, list[_Token]] = defaultdict(list)
    for at, token in enumerate(tokens):
        if token.text in ("=", ":=") and token.kind == "sign" and at and tokens[at - 1].kind == "name":
            rest = [each for each in tokens[at + 1 : at + 2 * _MOST_MEMBERS] if each.clause == token.clause]
            makers = {each.text.lower() for each in rest if each.kind == "name"}
            if makers <= {
                "new",
                "set",
                "map",
                "frozenset",
                "object",
                "freeze",
                "re",
                "compile",
                "regexp",
                "i",
            }:
                is_pattern = not makers.isdisjoint({"compile", "regexp"})
                values = (each for each in rest if each.kind in _LITERALS)
                named[tokens[at - 1].text] += [
                    each._replace(kind="pattern") if is_pattern else each for each in values
                ]
    return {
        name: values for name, values in named.items() if len(name) > 2 and 0 < len(values) <= _MOST_MEMBERS
    }


def _constants(tokens: Sequence[_Token], at: int, values: Iterable[_Token]) -> Iterator[Constant]:
    clause, names = tokens[at].clause, _names_around(tokens, at)
    for value in values:
        if value.kind == "number":
            goal = _of_a_number(tokens, at, value.text, names)
            wanted = goal or Goal("equals", _number(value.text))
        elif 0 < len(value.text) <= MAX_LENGTH:
            goal = (
                Goal("matches", value.text) if value.kind == "pattern" else _of_a_text(tokens, at, value.text)
            )
            wanted = goal or Goal("equals", value.text)
        else:
            continue
        if not _SURROGATE.search(value.text):
            yield Constant(wanted, names, clause, goal is not None)


def _of_a_text(tokens: Sequence[_Token], at: int, text: str) -> Goal | None:
    if {_text_at(tokens, at - 1), _text_at(tokens, at + 1)} & {*_EQUALITY}:
        return Goal("equals", text)
    # The function may stand before it, or follow a list of constants, as in `["a", "b"].includes(name)`.
    for step in (-1, 1):
        nearby = (
            tokens[each] for each in range(at + step, at + step * _REACH, step) if 0 <= each < len(tokens)
        )
        names = [
            each.text.lower() for each in nearby if each.kind == "name" and each.clause == tokens[at].clause
        ]
        if kind := next(filter(None, map(_KIND_OF_FUNCTION.get, names[: 2 if step < 0 else 1])), None):
            return Goal(kind if step < 0 else "equals", text)
    return Goal("equals", text) if tokens[at].kind == "name" and _text_at(tokens, at + 1) == "[" else None


def _of_a_number(tokens: Sequence[_Token], at: int, text: str, names: Sequence[str]) -> Goal | None:
    number, before, after = _number(text), _text_at(tokens, at - 1), _text_at(tokens, at + 1)
    if before == "%" and number > 1:
        rest = _text_at(tokens, at + 2)
        return Goal("remainder", _number(rest) if after in _EQUALITY and rest.isdecimal() else 0, number)
    if _text_at(tokens, at - 3) == "%":
        return None
    if before in _ORDER or after in _ORDER:
        number += _ORDER[before] if before in _ORDER else -_ORDER[after]
    elif not {before, after} & {*_EQUALITY} and not _of_a_text(tokens, at, text):
        return None
    return Goal("length" if _LENGTHS.intersection(names[:3]) else "equals", number)


def _number(text: str) -> int:
    digits = text.replace("_", "")
    return int(digits[2:] or "0", 16) if digits.startswith("0x") else int(digits)


def _is_a_field(tokens: Sequence[_Token], at: int) -> bool:
    """JavaScript reads a field of a reply as `reply.is_spam`, so such a name is a constant too."""
    name = tokens[at].text
    return (
        _text_at(tokens, at - 1) == "."
        and _text_at(tokens, at + 1) != "("
        and "_" in name[1:]
        and name.islower()
    )


def _names_around(tokens: Sequence[_Token], at: int) -> tuple[str, ...]:
    places = (each for distance in range(1, _REACH) for each in (at - distance, at + distance))
    nearby = (tokens[each] for each in places if 0 <= each < len(tokens))
    own = (each for each in nearby if each.clause == tokens[at].clause and not each.is_secret)
    words = (each.text for each in own if each.kind in ("name", "text"))
    return tuple(dict.fromkeys(snake_case(word) for word in words if len(word) < 60))


def snake_case(name: str) -> str:
    return name if name.islower() else re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _text_at(tokens: Sequence[_Token], at: int) -> str:
    return tokens[at].text if 0 <= at < len(tokens) and tokens[at].kind != "text" else ""
