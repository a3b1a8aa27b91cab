"""Changes a value just enough to meet a condition, so that the conditions that it meets stay met."""

import re
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Literal, NamedTuple

from conformance.core.feedback import Scalar
from conformance.core.jsonvalue import Json, parse
from conformance.suites.patterns import text_matching

MAX_LENGTH = 1_200_000
MAX_ITEMS = 300

_POOLS = (
    ascii_lowercase, ascii_uppercase, digits, "-_./:@#+= ",
    "".join(map(chr, range(1, 128))), "éжא中\u200b\u202e😀",
)  # fmt: skip
_ANCHORS = re.compile(r"\(\?[aiLmsux]+\)|(?<!\\)\\[AZz]")

GoalKind = Literal[
    "equals", "starts", "ends", "contains", "matches", "length", "count", "remainder", "becomes"
]  # fmt: skip


class Goal(NamedTuple):
    kind: GoalKind
    wanted: Scalar
    """For `becomes`, this is the JSON text of a value of any type."""
    by: Scalar = None
    """What is counted, or the divisor. For a pattern, it is the seed that chooses among the alternatives."""


def values_meeting(goal: Goal, now: Json) -> list[Json]:
    """The likeliest value comes first. The others are for places whose rules refuse that one."""
    kind, wanted, by = goal
    if kind == "becomes":
        return [parse(str(wanted))]
    if kind == "equals":
        return _of_the_same_type(wanted, now)
    if type(wanted) is int:
        return _measuring(kind, wanted, by, now)
    if not isinstance(wanted, str):
        return []
    if type(now) is int:
        return [int(text) for text in values_meeting(goal, str(now)) if re.fullmatch("[0-9]{1,18}", text)]
    return _texts(kind, wanted, by, now or "x") if isinstance(now, str | None) else []


def _of_the_same_type(wanted: Scalar, now: Json) -> list[Json]:
    if now is None or type(now) is type(wanted) or {type(now), type(wanted)} == {int, float}:
        return [int(wanted) if type(now) is int and isinstance(wanted, float) else wanted]
    if isinstance(now, str) and type(wanted) is int:
        return [str(wanted)]
    if type(now) is int and re.fullmatch("[0-9]{1,18}", str(wanted)):
        return [int(str(wanted))]
    return [[*now, wanted]] if isinstance(now, list) and isinstance(wanted, str) else []


def _texts(kind: GoalKind, wanted: str, by: Scalar, now: str) -> list[Json]:
    if kind == "starts":
        return [wanted + now, wanted + "x", wanted]
    if kind == "ends":
        return [now + wanted, "x" + wanted, wanted]
    if kind == "contains":
        return [f"{now} {wanted} x", f"{now}{wanted}x", now + wanted, wanted]
    if kind != "matches":
        return []
    plain = _ANCHORS.sub("", wanted)
    text = text_matching(plain, f"{by}", 2, _characters_for, any_alternative=True)
    opens, closes = re.search(r"(?<!\[)\^|\\A", wanted), re.search(r"(?<!\\)\$|\\Z", wanted)
    around = [f"{text} {now}", text + now] if opens else [f"{now} {text}", now + text]
    return [text] if opens and closes else [*around, text]


def _measuring(kind: GoalKind, number: int, by: Scalar, now: Json) -> list[Json]:
    if kind == "remainder" and type(now) is int and type(by) is int:
        return [above := now + (number - now) % by, above - by]
    if kind == "count" and isinstance(now, str) and isinstance(by, str) and number < MAX_LENGTH // 100:
        return [now + f"{by}x" * (number - now.count(by))]
    if kind == "length" and isinstance(now, str) and 0 <= number <= MAX_LENGTH:
        return [now[:number].ljust(number, "7" if now.isdigit() else "x")]
    if kind == "length" and isinstance(now, list) and now and 0 <= number <= MAX_ITEMS:
        more = (f"{now[-1]}{at}" if isinstance(now[-1], str) else now[-1] for at in range(len(now), number))
        return [[*now[:number], *more]]
    return []


@lru_cache(maxsize=512)
def _characters_for(token: str) -> str:
    """The most ordinary characters that one character of a pattern, or a class of them, stands for."""
    if len(token) == 1 and token != ".":
        return token
    if "[[" in token or re.search(r"--|&&|~~|\|\|", token):  # Python warns of these.
        return "a"
    try:
        test = re.compile(token).fullmatch
    except re.error:
        return "a"
    own = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), token).encode(errors="ignore")
    return next(filter(None, ("".join(filter(test, pool)) for pool in (*_POOLS, own.decode()))), "a")


def neighbours_of(bound: Scalar, seen: Scalar) -> list[Scalar]:
    """A bound and the first value beyond it. One of them turns any test of order, strict or not."""
    if isinstance(bound, int | float) and isinstance(seen, int | float):
        return [bound + 1, bound - 1] if seen == bound else [bound, bound + (1 if seen < bound else -1)]
    if not (isinstance(bound, str) and isinstance(seen, str)):
        return []
    whole, step = bound + seen[len(bound) :], 1 if seen <= bound else -1
    moved = re.sub("[0-9]{1,9}", lambda first: str(int(first[0]) + step).zfill(len(first[0])), whole, count=1)
    return [whole, moved]
