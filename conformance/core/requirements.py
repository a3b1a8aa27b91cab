"""Declares requirements. An id is never reused or renumbered: users' files name it."""

from typing import Literal

from msgspec import Struct

Level = Literal["MUST", "SHOULD"]


class Requirement(Struct, frozen=True):
    id: str
    level: Level
    text: str


REQUIREMENTS: dict[str, Requirement] = {}


def _declare(requirement: Requirement) -> str:
    if REQUIREMENTS.setdefault(requirement.id, requirement) is not requirement:
        raise ValueError(f"{requirement.id} is declared twice")
    return requirement.id


def must(id: str, text: str) -> str:
    return _declare(Requirement(id, "MUST", text))


def should(id: str, text: str) -> str:
    return _declare(Requirement(id, "SHOULD", text))
