"""The interface to the implementation under test, which is called the target."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal

from conformance.core.requirements import Profile
from conformance.engine.session import GuestSession, Session

Copies = Literal["side by side", "side by side until one fails", "one at a time"]


class Target(ABC):
    """The implementation under test.

    A target holds only picklable settings. `open` starts the implementation, once in each worker.
    """

    profile: Profile = "guest"
    may_keep_state = False
    """Whether the run must allow for one call affecting the next."""

    @property
    def copies(self) -> Copies:
        """Whether copies may run in parallel without --jobs. Copies that interfere cause false alarms."""
        return "side by side"

    @property
    @abstractmethod
    def label(self) -> str:
        """The target's name in reports."""

    @abstractmethod
    def digest(self) -> str:
        """Returns `sha256:…` of the files that make up the implementation, as far as they are known."""

    @abstractmethod
    def open(self) -> Session:
        """Starts the implementation. Raises CannotRun if there is nothing to start, as for a missing file."""

    def skipped_requirements(self) -> Mapping[str, str]:
        """Requirements that cannot be checked on this target, each with the reason."""
        return {}

    def facts(self) -> Mapping[str, str]:
        """Further facts for the report, each under a short name."""
        return {}


class GuestTarget(Target):
    """A target that takes the calls of cases, which is every target but an audit's."""

    may_keep_state = True

    @abstractmethod
    def open(self) -> GuestSession: ...

    def open_copy(self) -> GuestSession:
        """Starts a second copy beside the one that is running, with none of its state."""
        return self.open()
