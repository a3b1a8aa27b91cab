"""Chooses checks: by pattern, by tool and by shard."""

import fnmatch
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.errors import CannotRun, suggestion
from conformance.engine.checks import Check

T = TypeVar("T")

# An area is the first segment of a check's id. These areas are in the suite only with their flag.
FLAG_THAT_ADDS_AREA = {
    "recorded": "--recorded",
    "custom": "--cases DIR",
    "host": "--mcp COMMAND",
    "package": "--package DIR",
    "component": "--package DIR",
}


@cache
def glob(pattern: str) -> Callable[[str], object]:
    """Returns a function that matches whole ids. Only `*` and `?` are special, as ids may hold brackets."""
    return re.compile(fnmatch.translate(pattern.replace("[", "[[]"))).match


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def globbed(pattern: str, by_id: Mapping[str, T]) -> list[T]:
    """Returns the values whose id matches. A known-failures file has many plain ids, which need no scan."""
    if not is_glob(pattern):
        return [by_id[pattern]] if pattern in by_id else []
    return [by_id[check_id] for check_id in filter(glob(pattern), by_id)]


def select(suite: Sequence[Check], only: Sequence[str] = (), tools: Sequence[str] = ()) -> list[Check]:
    """Returns the checks that match any pattern and belong to any of the tools, in the suite's order."""
    chosen = list(suite)
    if tools:
        names = {_tool_name(suite, tool) for tool in tools}
        chosen = [check for check in chosen if check.tool in names]
    if only:
        wanted = {check.id for check in suite}.intersection(only)
        patterns = [pattern for pattern in only if pattern not in wanted]
        for pattern in patterns:
            # A check builds its cases to name its requirements, so ask those of the chosen tools first.
            found = _checks_of_requirement(chosen, pattern) if tools else []
            wanted |= {check.id for check in found or matching(suite, pattern)}
        chosen = [check for check in chosen if check.id in wanted]
    if not chosen:
        raise CannotRun("no check matches both --only and --tools")
    return chosen


def matching(suite: Sequence[Check], pattern: str) -> list[Check]:
    """Tries the pattern as an id, a requirement, a tool, a glob and a part of an id, in that order."""
    requirement, matches = pattern.upper(), glob(pattern)
    readings: list[Callable[[Check], object]] = [
        lambda check: check.id == pattern,
        lambda check: requirement in REQUIREMENTS and requirement in check.requirements,
        lambda check: check.tool == pattern,
        lambda check: check.tool == pattern.removeprefix("github."),
        lambda check: matches(check.id),
        lambda check: pattern in check.id,
    ]
    for reading in readings:
        if found := [check for check in suite if reading(check)]:
            return found
    raise CannotRun(f"no check matches `{pattern}`.{_hint(suite, pattern)}")


def shard(checks: Sequence[Check], index: int, count: int) -> list[Check]:
    """Returns shard `index` of `count`. Checks are dealt round robin, so each shard gets some slow ones."""
    return list(checks[index - 1 :: count])


def _checks_of_requirement(checks: Sequence[Check], word: str) -> list[Check]:
    requirement = word.upper()
    return [check for check in checks if requirement in REQUIREMENTS and requirement in check.requirements]


def _tool_name(suite: Sequence[Check], word: str) -> str:
    known = {check.tool for check in suite if check.tool}
    name = word if word in known else word.removeprefix("github.")
    if name not in known:
        fork = "If a fork adds it, pass its --contract."
        raise CannotRun(f"no check is about a tool `{word}`.{suggestion(name, known)} {fork}")
    return name


def _hint(suite: Sequence[Check], pattern: str) -> str:
    if pattern.upper() in REQUIREMENTS:
        return " That requirement is checked on another kind of target."
    area = pattern.partition("/")[0]
    if area in FLAG_THAT_ADDS_AREA and not any(check.id.startswith(f"{area}/") for check in suite):
        return f" Checks under {area}/ come with `certify {FLAG_THAT_ADDS_AREA[area]}`."
    if "/" in pattern:
        near = suggestion(pattern, (check.id for check in suite))
    else:
        near = suggestion(
            pattern, {*REQUIREMENTS, *(part for check in suite for part in check.id.split("/"))}
        )
    return near or " `ghconform list --cases`, with the same target and contract, shows the ids."
