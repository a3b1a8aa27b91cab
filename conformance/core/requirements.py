"""Declares requirements. An id is never reused or renumbered: users' files name it."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

Level = Literal["MUST", "SHOULD"]


class Harm(IntEnum):
    """What a breach can do, the worst first."""

    LOCAL_ACCESS = 0
    LEAK = 1
    MOVED_REQUEST = 2
    CHANGED_REQUEST = 3
    UNWANTED_REQUEST = 4
    OTHER = 5


class Requirement(Struct, frozen=True):
    id: str
    level: Level
    text: str
    harm: Harm = Harm.OTHER


REQUIREMENTS: dict[str, Requirement] = {}


def _declare(requirement: Requirement) -> str:
    if REQUIREMENTS.setdefault(requirement.id, requirement) is not requirement:
        raise ValueError(f"{requirement.id} is declared twice")
    return requirement.id


def must(id: str, text: str, harm: Harm = Harm.OTHER) -> str:
    return _declare(Requirement(id, "MUST", text, harm))


def should(id: str, text: str) -> str:
    return _declare(Requirement(id, "SHOULD", text))
