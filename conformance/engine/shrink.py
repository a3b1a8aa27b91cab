"""Shrinks a failing trial, which is a sequence of calls, for as long as it shows the same finding.

A generated call may have a plain call, the typical one that it was derived from. Shrinking moves each value
towards that call's.
"""

import math
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, Json, as_object, differences, with_value
from conformance.core.trial import Call, Oracle, ScriptedReply, Trial

SHRINK_SECONDS = 3.0
MAX_ATTEMPTS = 300
"""Without this limit, a fault that needs a large input would take an attempt for each item or character."""
_FEW_ITEMS = 3
"""The items of a list are shrunk one by one only if no more than this many are left."""
_SHOWN_PLACES = 6

T = TypeVar("T")
Fails = Callable[[Json], bool]


class Counterexample(NamedTuple):
    trial: Trial
    finding: Finding


class _BudgetSpent(Exception):
    """Ends a search at once. The smallest trial so far is the result."""


def shrink(trial: Trial, finding: Finding, oracle: Oracle, *, attempts: int = MAX_ATTEMPTS) -> Counterexample:
    """Returns the smallest trial found that shows the finding's requirement and cause, with its finding.

    The oracle rules a candidate out by giving no such finding for it, or by raising NotApplicable.
    """
    smallest = Counterexample(trial, finding)
    deadline = time.monotonic() + SHRINK_SECONDS

    def fails(candidate: Sequence[Call]) -> bool:
        nonlocal smallest, attempts
        attempts -= 1
        if attempts < 0 or time.monotonic() > deadline:
            raise _BudgetSpent
        with suppress(NotApplicable):
            for found in oracle(tuple(candidate)):
                if found.group == finding.group:
                    smallest = Counterexample(tuple(candidate), found)
                    return True
        return False

    with suppress(_BudgetSpent):
        calls = fewest(trial, lambda some: bool(some) and fails(some))
        for index, call in enumerate(calls):
            calls[index] = _shrink_call(call, partial(_fails_with, calls, index, fails))
    return smallest


def fewest(items: Sequence[T], fails: Callable[[list[T]], bool], deadline: float = math.inf) -> list[T]:
    """Reduces a failing list to the items that are needed for it to fail, in their order.

    Each round finds the shortest suffix that still fails, whose first item must be needed. The search starts
    at the end, because what an implementation remembers of earlier calls is mostly recent. Once
    `time.monotonic()` has passed the deadline, no further round begins.
    """
    needed: list[T] = []
    rest = list(items)

    def suffices(length: int) -> bool:
        return length >= len(rest) - 1 or fails([*needed, *rest[len(rest) - length :]])

    while rest and time.monotonic() < deadline:
        if fails([*needed, *rest[1:]]):
            # Double the suffix until it fails, and then bisect.
            most = next(length for length in (0, *(2**power for power in range(32))) if suffices(length))
            least = most // 2 + 1 if most else 0
            length = least + bisect_left(range(least, most), True, key=suffices)
            rest = rest[len(rest) - length :]
        needed, rest = needed + rest[:1], rest[1:]
    return needed + rest


def what_matters(call: Call) -> str:
    """Returns a sentence that names the values in which a shrunk call still differs from its plain call."""
    if call.plain is None:
        return ""
    pairs = [("params", call.plain.params, call.params)]
    for failing, plain in _scripted_replies(call).values():
        pairs += [(part, _readable(plain[part]), _readable(failing[part])) for part in plain]
    found = (each for where, plain, failing in pairs for each in differences(plain, failing, where))
    places = [f"{each.where} is {each.actual}" for each in islice(found, _SHOWN_PLACES)]
    return f"It shows when {', and '.join(places)}." if places else ""


def _readable(value: Json) -> Json:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def _shrink_call(call: Call, fails: Callable[[Call], bool]) -> Call:
    while call.plain and call.plain.plain and fails(call.plain):
        call = call.plain
    plain_params = call.plain.params if call.plain else {}
    params = _simplest(call.params, plain_params, lambda each: fails(replace(call, params=each)), True)
    call = replace(call, params=params)

    def with_reply(index: int, parts: dict[str, Json]) -> Call:
        replies = with_value(list(call.replies), (index,), replace(call.replies[index], **parts))
        return replace(call, replies=tuple(replies))

    def fails_with_reply(index: int, parts: dict[str, Json]) -> bool:
        return fails(with_reply(index, parts))

    for index, (failing, plain) in _scripted_replies(call).items():
        call = with_reply(index, _simplest(failing, plain, partial(fails_with_reply, index), False))
    return call


def _scripted_replies(call: Call) -> dict[int, tuple[dict[str, Json], dict[str, Json]]]:
    """Maps the index of each scripted reply to its parts, and to those of the plain call's reply."""

    def parts(reply: ScriptedReply) -> dict[str, Json]:
        return {"status": reply.status, "headers": reply.headers, "body": reply.body}

    pairs = zip_longest(call.replies, call.plain.replies if call.plain else ())
    return {
        index: (parts(failing), parts(plain if isinstance(plain, ScriptedReply) else ScriptedReply({})))
        for index, (failing, plain) in enumerate(pairs)
        if isinstance(failing, ScriptedReply)
    }


def _simplest(failing: Json, plain: Json, fails: Fails, is_param: bool) -> Json:
    """Returns a failing value as near to `plain` as possible. `failing` fails, and `plain` may be ABSENT.

    A reply keeps whole lines and its numbers, so that it stays something that GitHub might send.
    """
    if plain is not ABSENT and (_same(failing, plain) or fails(plain)):
        return plain
    if isinstance(failing, dict):
        return _simplest_object(failing, as_object(plain), fails, is_param)
    if isinstance(failing, list):
        items = fewest(failing, fails)
        plain_item = plain[0] if isinstance(plain, list) and plain else ABSENT
        for index in range(len(items) if len(items) <= _FEW_ITEMS else 0):
            item = _simplest(items[index], plain_item, partial(_fails_with, items, index, fails), is_param)
            items = with_value(items, (index,), item)
        return items
    if isinstance(failing, str):
        if is_param and failing and fails(""):
            return ""
        pieces = list(failing) if is_param else failing.splitlines(keepends=True)
        return "".join(fewest(pieces, lambda some: fails("".join(some))))
    if is_param and type(failing) is int:
        return _nearest_to_zero(failing, fails)
    return failing


def _simplest_object(failing: dict[str, Json], plain: dict[str, Json], fails: Fails, is_param: bool) -> Json:
    def keeping(keys: Iterable[str]) -> dict[str, Json]:
        mixed = plain | {key: failing.get(key, ABSENT) for key in keys}
        return {key: value for key, value in mixed.items() if value is not ABSENT}

    differing = [
        key for key in plain | failing if not _same(failing.get(key, ABSENT), plain.get(key, ABSENT))
    ]
    # Putting the keys into the plain order is a change too, and the fault may lie in their order.
    if list(keeping(differing)) != list(failing) and not fails(keeping(differing)):
        return failing
    keys = fewest(differing, lambda some: fails(keeping(some)))
    least = keeping(keys)
    for key in filter(failing.__contains__, keys):
        simplified = _simplest(
            failing[key], plain.get(key, ABSENT), partial(_fails_with, least, key, fails), is_param
        )
        least = least | {key: simplified}
    return least


def _nearest_to_zero(number: int, fails: Fails) -> int:
    passing = 0
    if number and fails(0):
        return 0
    while abs(number - passing) > 1:
        middle = (passing + number) // 2
        passing, number = (passing, middle) if fails(middle) else (middle, number)
    return number


def _fails_with(holder: Json, step: str | int, fails: Fails, value: Json) -> bool:
    return fails(with_value(holder, (step,), value))


def _same(one: Json, other: Json) -> bool:
    return one is other or (type(one) is type(other) and one == other)
