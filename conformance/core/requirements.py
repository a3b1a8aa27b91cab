"""Declares requirements. An id is never reused or renumbered: users' files name it."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

Level = Literal["MUST", "SHOULD"]
Profile = Literal["guest", "host", "package", "audit"]
"""What a target is checked as.

guest: the tools' logic alone, which hands each request to the harness.
host: an MCP server that holds a token and sends its own requests.
package: a folder with a manifest, schemas and a WebAssembly guest.
audit: any server or package, searched for security faults without a contract.
"""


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
    harm: Harm
    profiles: tuple[Profile, ...]
    """The kinds of target that can break it."""


REQUIREMENTS: dict[str, Requirement] = {}


class Section:
    """Declares the requirements that apply to some kinds of target. Each method returns the id."""

    def __init__(self, *profiles: Profile) -> None:
        self._profiles = profiles

    def must(self, id: str, text: str, harm: Harm = Harm.OTHER) -> str:
        return self._declare(Requirement(id, "MUST", text, harm, self._profiles))

    def should(self, id: str, text: str) -> str:
        return self._declare(Requirement(id, "SHOULD", text, Harm.OTHER, self._profiles))

    def _declare(self, requirement: Requirement) -> str:
        if REQUIREMENTS.setdefault(requirement.id, requirement) is not requirement:
            raise ValueError(f"{requirement.id} is declared twice")
        return requirement.id
