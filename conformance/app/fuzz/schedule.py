"""Shares a run's inputs equally among the rules, however many fields each rule has."""

import heapq
import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from conformance.app.fuzz.sweeps import Sweep
from conformance.suites.properties.check import Property
from conformance.suites.properties.explore import Explorer, Search

FIRST_ROUND = 3
LARGEST_ROUND = 100
SWEEP_SHARES = 5
"""A sweep's rule counts as so many, since each word is a guess of its own."""

Generated = Property | Sweep


def turns(
    sources: Sequence[Generated], seed: int, spent: Callable[[], int]
) -> Iterator[tuple[Generated, Explorer]]:
    """The rule that has had the fewest inputs goes next. By the clock, a seed would not repeat a run."""
    by_rule: defaultdict[str, list[Generated]] = defaultdict(list)
    for source in sources:
        by_rule[source.rule].append(source)
    rounds = [_rounds(group, f"{seed}/{rule}") for rule, group in by_rule.items()]
    random.Random(seed).shuffle(rounds)
    queue = [(0.0, index) for index in range(len(rounds))]
    while queue:
        had, index = queue[0]
        source, explorer = next(rounds[index])
        before = spent()
        yield source, explorer
        shares = SWEEP_SHARES if isinstance(source, Sweep) else 1
        heapq.heapreplace(queue, (had + max(spent() - before, 1) / shares, index))


def _rounds(sources: Sequence[Generated], seed: str) -> Iterator[tuple[Generated, Explorer]]:
    """Rounds start small, so that a small budget is spread over a rule's fields too."""
    order, size = random.Random(seed), FIRST_ROUND
    for number in itertools.count():
        for source in order.sample(sources, len(sources)):
            if isinstance(source, Sweep):
                yield source, source.batch(size)
            else:
                yield source, Search(source.trials, f"{seed}/{number}/{source.id}", size)
        size = min(size * 2, LARGEST_ROUND)
