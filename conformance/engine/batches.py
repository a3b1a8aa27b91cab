"""Divides a run's checks into batches, so that its results are the same with any number of workers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

from conformance.contract.requirements import guest as req
from conformance.engine.checks import Check
from conformance.engine.plan import Plan

LANES = 8
"""A lane is a batch of several tools' checks, which run in order on one fresh process."""


def batches_of(plan: Plan) -> list[list[Check]]:
    return in_lanes(plan.checks, plan.suite) if plan.target.may_keep_state else in_batches(plan.checks)


def in_batches(checks: Sequence[Check]) -> list[list[Check]]:
    """Makes batches for a stateless target: one for each tool's first call, then one for each tool's rest.

    The first calls quickly tell a dead implementation from one broken tool. A tool's checks stay together and
    in order, so giving up on it comes out the same with any number of workers. Long batches come first, so
    that the workers end together. Checks of the target as a whole come last. The huge replies of all tools
    share one batch, so that only one worker needs the memory for them.
    """
    openers = openers_of(checks)
    rest: defaultdict[str | None, list[Check]] = defaultdict(list)
    huge: list[Check] = []
    for check in checks:
        if check is not openers.get(check.tool):
            (huge if check.has_a_huge_reply else rest[check.tool]).append(check)
    ordered = sorted(rest, key=lambda tool: (tool is None, -len(rest[tool])))
    batches = [*([check] for check in openers.values()), huge, *(rest[tool] for tool in ordered)]
    return [batch for batch in batches if batch]


def in_lanes(checks: Sequence[Check], suite: Sequence[Check]) -> list[list[Check]]:
    """Makes batches for a target that may keep state. It restarts for each batch, so there are few.

    A check's batch, and its position there, follow from the suite alone. So each check comes after the same
    calls with any number of workers, and checks that ran together do so again under a filter.
    """
    tools = {check.tool for check in checks}
    openers = {check.id for check in openers_of(each for each in suite if each.tool in tools).values()}
    lanes: defaultdict[int, list[Check]] = defaultdict(list)
    for check in checks:
        # Lane -1 holds each tool's first call, and the last lane holds the checks that have no tool.
        lanes[-1 if check.id in openers else _lane_of(check)].append(check)

    # After the first calls the longest lanes start first, so that the workers end together. The checks that
    # have no tool are few, but they are long sequences, so their lane counts as an average one.
    lengths = Counter(_lane_of(check) for check in suite)
    lengths[-1], lengths[LANES] = len(suite) + 1, len(suite) // LANES
    return [lanes[lane] for lane, _ in lengths.most_common() if lane in lanes]


def _lane_of(check: Check) -> int:
    return LANES if check.tool is None else crc32(check.tool.encode()) % LANES


def openers_of(checks: Iterable[Check]) -> dict[str | None, Check]:
    """Returns each tool's opener, which is its first check that makes a call."""
    openers: dict[str | None, Check] = {}
    for check in checks:
        if check.tool not in openers and req.ANSWERS in check.requirements:
            openers[check.tool] = check
    return openers
