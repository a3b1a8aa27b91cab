"""The harness's exceptions. The type of each says whose fault it is."""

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
        """`cause` holds no varying value, so that equal faults are grouped. `log` is the log's end."""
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
    """A case does not apply to this kind of target. It is skipped, and does not count against the target."""


class Obstructed(NotApplicable):
    """A flaw of the target, such as a missing component, keeps a check from running. The run cannot pass."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """Returns a "Did you mean" sentence to append to an error, or an empty string if no word is close."""
    near = difflib.get_close_matches(word, list(known), n=3)
    return f" Did you mean {' or '.join(near)}?" if near else ""
