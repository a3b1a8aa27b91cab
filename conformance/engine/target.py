"""What a run certifies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal

from conformance.engine.session import Session

Profile = Literal["guest", "host", "package", "audit"]
Copies = Literal["side by side", "side by side until one fails", "one at a time"]


class Target(ABC):
    """It holds only picklable settings. `open` starts the implementation, once in each worker."""

    profile: Profile = "guest"
    may_remember = True
    """Whether one call can leave a trace for the next."""

    @property
    def copies(self) -> Copies:
        """How a run without --jobs uses copies of it. Copies that fight would raise a false alarm."""
        return "side by side"

    @property
    @abstractmethod
    def label(self) -> str:
        """How reports name it."""

    @abstractmethod
    def digest(self) -> str:
        """`sha256:…` of the files that make up the implementation, as far as they can be known."""

    @abstractmethod
    def open(self) -> Session:
        """Raises CannotRun where there is nothing to start, such as a missing file or module."""

    def open_copy(self) -> Session:
        """Starts a second copy beside the one that is running, with none of its memory."""
        return self.open()

    def skipped_requirements(self) -> Mapping[str, str]:
        """Requirements that cannot be checked on this target, each with the reason."""
        return {}

    def facts(self) -> Mapping[str, str]:
        """Further facts for the report, each under a short name."""
        return {}
