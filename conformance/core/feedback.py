"""What an instrumented implementation tells of itself: the code that ran, and the values that it compared."""

from collections.abc import Iterable
from typing import Final, Literal, Protocol

from msgspec import Struct

MAX_TEXT: Final = 2000
"""A longer text is cut to this length before it is reported."""

SUBJECT, OTHER, NEITHER = "<", ">", "="

Scalar = str | int | float | bool | None
Value = Scalar | tuple[Scalar | tuple[Scalar, ...], ...]
Relation = Literal[
    "equals", "order", "in", "key", "starts", "ends", "matches", "length", "count", "remainder"
]  # fmt: skip


class Comparison(Struct, frozen=True, array_like=True):
    """One test that the implementation made. Either of its two values may have come from the call."""

    site: str
    """Its constant side and place in the source and then, after spaces, the names that it mentions."""
    relation: Relation
    subject: Value
    other: Value
    """For `key`, these are an object's keys. For a length, a count or a remainder, it is the bound."""
    held: bool
    last_key: str = ""
    """The key that was last looked up in an object. It tells apart the fields that hold equal values."""
    by: Scalar = None
    """For `count` this is what was counted, and for `remainder` the divisor."""

    @property
    def names(self) -> list[str]:
        return self.site.split()[1:]

    @property
    def constant_side(self) -> str:
        """It is SUBJECT or OTHER if the source shows that this side is a constant."""
        return self.site[0]


class Feedback(Struct, frozen=True, omit_defaults=True):
    """What one call did inside the implementation."""

    reached: tuple[str, ...] = ()
    """The probes that it passed, except those that were passed since the feedback was turned on."""
    comparisons: tuple[Comparison, ...] = ()
    opened: tuple[str, ...] = ()
    """The files that the implementation has opened since it started. They may hold secrets."""


class Progress(Struct, frozen=True, omit_defaults=True):
    """The part of an implementation's coverage that is new."""

    modules: dict[str, tuple[str, tuple[str, ...]]] = {}
    """Each module that was loaded, with its file and all its probes."""
    reached: tuple[str, ...] = ()


class Probe(Struct, frozen=True):
    """A point in the code that notes when it is passed. It stands for a statement, a branch, or both."""

    module: str
    line: int
    """The line of its statement, or 0."""
    decision: int = 0
    """The line of the `if`, loop, `match` or `try` that its branch belongs to, or 0."""
    arm: int = 0

    def encoded(self) -> str:
        return f"{self.module} {self.line} {self.decision} {self.arm}"

    @classmethod
    def decoded(cls, text: str) -> "Probe":
        module, *numbers = text.rsplit(" ", 3)
        return cls(module, *map(int, numbers))


class Probes(Protocol):
    """The probes in one running implementation."""

    def set_feedback(self, is_on: bool) -> None:
        """Noting comparisons is slow, so it is done only while a listener wants them."""

    def take_feedback(self) -> Feedback | None:
        """Gives what the last call did, if feedback is on."""

    def take_progress(self) -> Iterable[Progress]:
        """Gives the coverage that was gained since this was last asked."""
