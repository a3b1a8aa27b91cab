"""A target's constants: which of them the contract does not know, and which stand near each other."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from operator import attrgetter
from pathlib import Path

from conformance import contract as contract_package
from conformance.contract.model import Contract
from conformance.core.feedback import Scalar
from conformance.core.jsonvalue import dump, parse, places_in
from conformance.suites.literals.secrets import SecretFilter
from conformance.suites.literals.source import Constant, Source

MAX_CONSTANTS = 20_000
_REACH_OF_A_TOOL = 40
"""A constant belongs to the tool that was last named within so many clauses."""
_CLAUSE = attrgetter("clause")
_ORDINARY_NUMBERS = {-1, 0, 1, 2, 10, 11, 30, 100, 101, 255, 512, 65_535, 65_536, 65_537}
_ORDINARY_NUMBERS |= {2**bits + step for bits in (31, 32, 53, 63, 64) for step in (-1, 0, 1)}


class Dictionary:
    def __init__(self, contract: Contract, files: Mapping[Path, bytes]) -> None:
        self.files = list(files)
        self._ordinary = _words_of_the_model() | _words_of(contract)
        self._contract = contract
        self._source = Source(files.items())
        named = (each for each in self._source.secrets() if not self.is_ordinary(each))
        self.secrets = SecretFilter(named, self.has, self.files)
        self.tools_near = cache(self._tools_near)

    @cached_property
    def constants(self) -> list[Constant]:
        """They are slow to read, and a search with feedback needs only the literals."""
        return self._usable[:MAX_CONSTANTS]

    @property
    def left_out(self) -> int:
        return len(self._usable) - len(self.constants)

    @cached_property
    def worth_trying(self) -> list[Constant]:
        return [each for each in self.constants if each.is_tested or not self.is_ordinary(value_of(each))]

    @cached_property
    def _usable(self) -> list[Constant]:
        is_secret = cache(lambda text: not (self.is_ordinary(text) or self.secrets.allows(text)))
        return list(filter(self._may_use, self._source.constants(is_secret)))

    @cached_property
    def _tools(self) -> list[tuple[int, str]]:
        """Each clause that names a tool, with that tool."""
        words = (
            (each.clause, word) for each in self.constants for word in (str(each.goal.wanted), *each.names)
        )
        named = ((clause, word.removeprefix("github.")) for clause, word in words)
        return [(clause, name) for clause, name in named if name in self._contract.tools]

    def has(self, value: object) -> bool:
        return str(value) in self._source.literals

    def is_ordinary(self, value: object) -> bool:
        """What the contract itself says has cases already."""
        if isinstance(value, str):
            return value.lower().removeprefix("github.") in self._ordinary
        return not isinstance(value, int | float) or value in _ORDINARY_NUMBERS

    def near(self, constant: Constant, clauses: int) -> list[Constant]:
        """The others within so many clauses, with the nearest first."""
        start = bisect_left(self.constants, constant.clause - clauses, key=_CLAUSE)
        others = self.constants[start : bisect_right(self.constants, constant.clause + clauses, key=_CLAUSE)]
        others = [each for each in others if each is not constant]
        return sorted(others, key=lambda each: abs(each.clause - constant.clause - 0.1))

    def _tools_near(self, clause: int) -> set[str]:
        """The tools that are named last before this clause, or just after it."""
        end = bisect_right(self._tools, (clause + 3,))
        named = self._tools[max(end - 12, 0) : end]
        last = max((at for at, _ in named if at <= clause), default=clause)
        return {tool for at, tool in named if at >= max(last - 2, clause - _REACH_OF_A_TOOL)}

    def _may_use(self, constant: Constant) -> bool:
        value = value_of(constant)
        return self.is_ordinary(value) or self.secrets.allows(
            value, [*filter(_names_a_field, constant.names)]
        )


def value_of(constant: Constant) -> Scalar:
    goal = constant.goal
    return goal.by if goal.kind in ("becomes", "remainder") else goal.wanted


def _names_a_field(name: str) -> bool:
    return name.endswith(("sha", "ref", "commit", "id"))


@cache
def _words_of_the_model() -> frozenset[str]:
    """The codes, keys and prefixes that the contract's text fixes are constants of its model."""
    files = sorted(Path(contract_package.__file__).parent.glob("*.py"))
    return frozenset(
        word for file in files for word in re.findall(r'"([^"\n]*)"', file.read_text("utf-8").lower())
    )


def _words_of(contract: Contract) -> set[str]:
    def words() -> Iterator[str]:
        for place, value in places_in(parse(dump(contract.document()))):
            if place and "example" not in place:
                yield from (each.lower() for each in (place[-1], value) if isinstance(each, str))

    return set(words())
