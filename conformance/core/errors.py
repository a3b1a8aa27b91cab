"""An exception's type says whose fault it is."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conformance.core.messages import Outcome


class CannotRun(Exception):
    """The user's input or machine keeps a run from starting. Commands print it and exit with 2."""


class ImplementationFault(Exception):
    """The implementation crashed, hung or broke its protocol. It fails one case, never the run."""

    def __init__(self, cause: str, detail: str = "", log: str = "") -> None:
        """`cause` holds no varying value, so that like faults group; `log` is the end of its log."""
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.detail = detail
        self.log = log


class OwnConnection(ImplementationFault):
    """A guest tried to reach the network by itself. `outcome` is how its call ended, if that is known."""

    def __init__(self, attempt: str, outcome: "Outcome | ImplementationFault | None" = None) -> None:
        super().__init__("uses the network by itself", f"It tried {attempt}.")
        self.outcome = outcome


class NotApplicable(Exception):
    """A case cannot be put to this kind of target. It is not run, and does not count against it."""


class Obstructed(NotApplicable):
    """A flaw of the target, such as a missing component, keeps a check from running. The run cannot pass."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to end an error with, or nothing."""
    near = difflib.get_close_matches(word, list(known), n=3)
    return f" Did you mean {' or '.join(near)}?" if near else ""
