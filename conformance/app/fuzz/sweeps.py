"""Sweeps through a dictionary, and narrows a failure to the words that cause it."""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from conformance.app.fuzz.dictionary import Dictionary
from conformance.app.fuzz.planting import Planter, Planting, Way
from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.engine.checks import Check
from conformance.engine.session import Session
from conformance.suites.properties import explore
from conformance.suites.properties.explore import Counterexample, EndSearch, Examine

SHOWN_PLANTS = 5
_INPUTS_IN_AN_EXAMPLE = 4
_WAYS: dict[str, Way] = {
    "params": Planter.in_params,
    "replies": Planter.in_reply,
    "headers": Planter.in_headers,
}


@dataclass
class Sweep(Check):
    """Takes one tool through every word, and then again in another order."""

    id: str
    tool: str
    rule: str
    subject: Tool
    way: Way
    dictionary: Dictionary
    seed: int

    @property
    def requirements(self) -> tuple[str, ...]:
        return (req.ANSWERS,)

    def run(self, session: Session) -> list[Finding]:
        raise NotApplicable("no verdict may depend on the target's own text")

    def batch(self, examples: int) -> "Batch":
        plantings = itertools.islice(self._plantings, examples * _INPUTS_IN_AN_EXAMPLE)
        return Batch(self.id, filter(None, plantings))

    @cached_property
    def _plantings(self) -> Iterator[Planting | None]:
        """None follows each word, so that a batch ends even if no word suits this way."""
        chance = random.Random(f"{self.seed}/{self.id}")
        planter = Planter(self.subject, self.dictionary, chance)
        orders = (self.dictionary.order_for(self.subject, chance) for _ in itertools.count())
        return (each for order in orders for word in order for each in (*self.way(planter, word), None))


def sweeps(contract: Contract, dictionary: Dictionary, seed: int) -> Iterator[Sweep]:
    for tool, (name, way) in itertools.product(contract.tools.values(), _WAYS.items()):
        if dictionary.words and (name == "params" or tool.access != "local"):
            yield Sweep(
                f"literals/{tool.name}/{name}", tool.name, f"literal_{name}", tool, way, dictionary, seed
            )


class Batch:
    def __init__(self, id: str, plantings: Iterator[Planting]) -> None:
        self._id = id
        self._plantings = plantings
        self._visited: list[tuple[Case, Planting]] = []

    def visit(self, visit: Callable[[Case], None]) -> None:
        with suppress(EndSearch):
            for planting in self._plantings:
                self._visited.append((case := planting.case(self._id), planting))
                visit(case)

    def shrink(self, first: Counterexample, examine: Examine) -> Counterexample:
        """Takes plants away, many at a time and then singly, while the finding stays."""
        planting = next(planting for case, planting in self._visited if case is first.case)
        smallest, deadline = first, time.monotonic() + explore.SHRINK_SECONDS

        def still_fails(candidate: Planting) -> bool:
            nonlocal smallest, planting
            with suppress(NotApplicable):
                if time.monotonic() < deadline and (
                    found := first.again_in(candidate.case(self._id), examine)
                ):
                    smallest, planting = found, candidate
                    return True
            return False

        still_fails(planting._replace(params=planting.tool.smallest))
        step = len(planting.plants)
        while step:
            for end in range(len(planting.plants), 0, -step):
                still_fails(
                    planting._replace(plants=[*planting.plants[: max(end - step, 0)], *planting.plants[end:]])
                )
            step //= 2
        lines = [f"It takes {plant}" for plant in planting.plants[:SHOWN_PLANTS]]
        if hidden := len(planting.plants[SHOWN_PLANTS:]):
            lines.append(f"… and {hidden:,} more, which the saved case holds")
        detail = "\n".join([*lines, smallest.finding.detail]).strip()
        return smallest._replace(finding=replace(smallest.finding, detail=detail))
