"""Draws examples from a Hypothesis strategy so that they depend on the seed alone.

The default backend mixes in constants from whatever source code is imported, and no setting stops that.
So the raw choices come from a backend of our own, through the interface that Hypothesis documents for it.
"""

import math
from collections.abc import Sequence
from contextvars import ContextVar
from random import Random
from typing import TypeVar

import hypothesis
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

T = TypeVar("T")

_BACKEND = "ghconform-seeded"
_UNBOUNDED = 2**128
_WIDE_RANGE = 2**24
_MAGNITUDES = (2**4, 2**8, 2**16, 2**32, 2**64, _UNBOUNDED)
"""An even draw from a wide range would almost never be small, so one of these bounds it first."""
_MOST_EXTRA_ITEMS = 16

_random: ContextVar[Random] = ContextVar("random")


def examples_of(strategy: hypothesis.strategies.SearchStrategy[T], seed: str, count: int) -> list[T]:
    """The first example is the simplest one, and the others are random."""
    examples: list[T] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        backend=_BACKEND,
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def collect(example: T) -> None:
        examples.append(example)

    _random.set(Random(seed))
    collect()
    return examples


class _SeededProvider(PrimitiveProvider):
    def draw_boolean(self, p: float = 0.5) -> bool:
        return _random.get().random() < p

    def draw_integer(
        self,
        min_value: int | None = None,
        max_value: int | None = None,
        *,
        weights: dict[int, float] | None = None,
        shrink_towards: int = 0,
    ) -> int:
        random = _random.get()
        if weights and random.random() < sum(weights.values()):
            return random.choices(list(weights), list(weights.values()))[0]
        least = -_UNBOUNDED if min_value is None else min_value
        most = _UNBOUNDED if max_value is None else max_value
        if most - least > _WIDE_RANGE:
            if random.random() < 0.1:
                return random.choice((least, least + 1, most - 1, most))
            smallest, magnitude = min(max(least, 0), most), random.choice(_MAGNITUDES)
            least, most = max(least, smallest - magnitude), min(most, smallest + magnitude)
        return random.randint(least, most)

    def draw_float(
        self,
        *,
        min_value: float = -math.inf,
        max_value: float = math.inf,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float,
    ) -> float:
        least, most = float(max(min_value, -_UNBOUNDED)), float(min(max_value, _UNBOUNDED))
        return _random.get().choice((least, most, _random.get().uniform(least, most)))

    def draw_string(self, intervals: Sequence[int], *, min_size: int = 0, max_size: int = _UNBOUNDED) -> str:  # type: ignore[override]
        return "".join(chr(_random.get().choice(intervals)) for _ in range(_size(min_size, max_size)))

    def draw_bytes(self, min_size: int = 0, max_size: int = _UNBOUNDED) -> bytes:
        return _random.get().randbytes(_size(min_size, max_size))


def _size(least: int, most: int) -> int:
    return _random.get().randint(least, min(most, least + _MOST_EXTRA_ITEMS))


AVAILABLE_PROVIDERS[_BACKEND] = _SeededProvider
