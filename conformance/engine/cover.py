"""Names many checks with a few globs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from conformance.engine.selection import glob

LISTED_IDS = 200
"""Up to so many stay plain ids, each of which goes stale as soon as its own check passes."""
MAX_PATTERNS = 50

_SEPARATOR = re.compile(r"[-/.:=]")


def cover(wanted: Collection[str], spared: Collection[str]) -> list[str]:
    """Globs that match every wanted id and no spared one; where that takes too many, whole tools."""
    if len(wanted) <= LISTED_IDS:
        return sorted(wanted)
    exact = _exact_cover(set(wanted), spared)
    if len(exact) <= MAX_PATTERNS:
        return sorted(exact)
    by_area = {re.sub(r"^([^/]+/[^/]+)/.+", r"\1/*", check_id) for check_id in wanted}
    by_tool = {re.sub(r"^[^/]+(/[^/]+/)", r"*\1", pattern) for pattern in by_area}
    return sorted(by_area if len(by_area) <= MAX_PATTERNS else by_tool)


def _exact_cover(wanted: set[str], spared: Collection[str]) -> list[str]:
    reach: defaultdict[str, set[str]] = defaultdict(set)
    for check_id in wanted:
        for pattern in _globs_for(check_id):
            reach[pattern].add(check_id)
    for check_id in spared:
        for pattern in _globs_for(check_id):
            reach.pop(pattern, None)
    chosen: list[str] = []
    while len(chosen) <= MAX_PATTERNS:
        useful = (
            (len(ids & wanted), len(pattern), pattern) for pattern, ids in reach.items() if len(ids) > 1
        )
        gain, _, best = max(useful, default=(0, 0, ""))
        if gain < 2:
            break
        ids = reach.pop(best)
        if not any(map(glob(best), spared)):
            chosen.append(best)
            wanted = wanted - ids
    return [*chosen, *wanted]


def _globs_for(check_id: str) -> Iterator[str]:
    """Each keeps the area, and cuts the rest at a separator."""
    area, _, rest = check_id.partition("/")
    name_start = rest.find("/")
    if rest:
        yield f"{area}/*"
    for cut in _SEPARATOR.finditer(rest):
        yield f"{area}/{rest[: cut.end()]}*"
        yield f"{area}/*{rest[cut.start() :]}"
        if 0 <= name_start < cut.start():
            yield f"{area}/*{rest[name_start : cut.end()]}*"
