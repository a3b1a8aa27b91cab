"""Reads the pins: the release and hash of each third-party archive that the project uses."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from msgspec import Struct

from conformance.contract.fixtures import FOLDER
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun


class Pin(Struct, frozen=True, forbid_unknown_fields=True):
    client: Literal["pip", "npm"]
    package: str
    release: str
    file: str
    """The archive's name in the cache."""
    megabytes: float
    sha256: str

    def __str__(self) -> str:
        return f"{self.package} {self.release}"


class Pins(Struct, frozen=True):
    recordings: dict[str, Pin]
    specs: dict[str, Pin]
    audited: dict[str, Pin] = {}

    @property
    def for_tests(self) -> list[Pin]:
        """The archives that only the project's own tests read."""
        return [*self.specs.values(), *self.audited.values()]


@cache
def pins() -> Pins:
    return read_document(FOLDER / "pins.toml", Pins, version=1)


def pins_of(sources: Sequence[str]) -> dict[str, Pin]:
    """Returns the pins of these sources in the file's order, so the order of checks is always the same."""
    known = pins().recordings
    choices = f"choose from {', '.join(known)}"
    if not sources:
        raise CannotRun(f"no source of recordings is named; {choices}")
    for source in sources:
        if source not in known:
            raise CannotRun(f"{source!r} is not a source of recordings; {choices}")
    return {source: pin for source, pin in known.items() if source in sources}
