"""Strategies draw random values, which depend on the seed alone. The names are those of Hypothesis.

The harness judges, shrinks and saves its inputs itself, so it needs only the drawing. Hypothesis offers that
only inside a run of its engine, which costs more than the calls do, and mixes in constants of imported code.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_CHANCE_OF_ANOTHER_ITEM = 0.75
_WIDE_RANGE = 2**24
_MAGNITUDES = (2**4, 2**8, 2**16, 2**32, 2**64, 2**128)
"""Bounds on the size of an integer. A uniform draw from a wide range would almost never be small."""


@dataclass(frozen=True)
class Strategy(Generic[T_co]):
    draw: Callable[[Random], T_co]
    branches: "tuple[Strategy[T_co], ...]" = ()
    """The strategies that it chooses among. They are flattened, so `a | b | c` are equally likely."""

    def map(self, change: Callable[[T_co], T]) -> "Strategy[T]":
        return Strategy(lambda random: change(self.draw(random)))

    def __or__(self, other: "Strategy[T]") -> "Strategy[T_co | T]":
        return one_of(self, other)

    def examples(self, seed: str, count: int) -> list[T_co]:
        random = Random(seed)
        return [self.draw(random) for _ in range(count)]


def just(value: T) -> Strategy[T]:
    return Strategy(lambda random: value)


def sampled_from(values: Sequence[T]) -> Strategy[T]:
    return Strategy(lambda random: random.choice(values))


def one_of(*strategies: Strategy[Any]) -> Strategy[Any]:
    branches = tuple(branch for each in strategies for branch in each.branches or (each,))
    return Strategy(lambda random: random.choice(branches).draw(random), branches)


def booleans() -> Strategy[bool]:
    return sampled_from((False, True))


def integers(least: int, most: int) -> Strategy[int]:
    def draw(random: Random) -> int:
        if most - least <= _WIDE_RANGE:
            return random.randint(least, most)
        if random.random() < 0.1:
            return random.choice((least, least + 1, most - 1, most))
        smallest, magnitude = min(max(least, 0), most), random.choice(_MAGNITUDES)
        return random.randint(max(least, smallest - magnitude), min(most, smallest + magnitude))

    return Strategy(draw)


def floats(least: float, most: float) -> Strategy[float]:
    return Strategy(lambda random: float(random.choice((least, most, random.uniform(least, most)))))


def binary(*, min_size: int = 0, max_size: int) -> Strategy[bytes]:
    return Strategy(lambda random: random.randbytes(random.randint(min_size, max_size)))


def lists(item: Strategy[T], *, min_size: int = 0, max_size: int) -> Strategy[list[T]]:
    """Short lists are likelier than long ones."""

    def draw(random: Random) -> list[T]:
        size = min_size
        while size < max_size and random.random() < _CHANCE_OF_ANOTHER_ITEM:
            size += 1
        return [item.draw(random) for _ in range(size)]

    return Strategy(draw)


def tuples(*parts: Strategy[Any]) -> Strategy[Any]:
    return Strategy(lambda random: tuple(part.draw(random) for part in parts))


def builds(make: Callable[..., T], *arguments: Strategy[Any]) -> Strategy[T]:
    return tuples(*arguments).map(lambda drawn: make(*drawn))


def fixed_dictionaries(
    required: Mapping[str, Strategy[Any]], optional: Mapping[str, Strategy[Any]] | None = None
) -> Strategy[dict[str, Any]]:
    """Each optional key is there half of the time. The keys come in any order."""

    def draw(random: Random) -> dict[str, Any]:
        entries = [*required.items(), *(each for each in (optional or {}).items() if random.random() < 0.5)]
        random.shuffle(entries)
        return {key: value.draw(random) for key, value in entries}

    return Strategy(draw)
