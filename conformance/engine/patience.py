"""When to stop asking an implementation that crashes or hangs."""

from collections import Counter
from enum import Enum, auto

HANGS_IN_A_TOOL = 2
CRASHES_IN_A_ROW = 10
HANGS_AT_THE_START = 3
CRASHES_AT_THE_START = 10
HANGS_IN_A_RUN = 20
CRASHES_IN_A_RUN = 1000


class Responsiveness(Enum):
    NOT_ASKED = auto()
    ANSWERED = auto()
    CRASHED = auto()
    """Any breach of RUN-01 that took less than the time limit."""
    HUNG = auto()


class ToolPatience:
    """Hangs cost time wherever they come. Crashes are cheap, so they count only until the tool answers."""

    def __init__(self) -> None:
        self._hangs = 0
        self._crashes = 0
        self._has_answered = False
        self.exhausted = ""

    def note(self, responsiveness: Responsiveness) -> None:
        self._hangs += responsiveness is Responsiveness.HUNG
        self._crashes += responsiveness is Responsiveness.CRASHED
        self._has_answered |= responsiveness is Responsiveness.ANSWERED
        if self._hangs >= HANGS_IN_A_TOOL:
            self.exhausted = "it ran out of time again and again"
        elif self._crashes >= CRASHES_IN_A_ROW and not self._has_answered:
            self.exhausted = f"{CRASHES_IN_A_ROW} checks in a row got no well-formed outcome"


class RunPatience:
    """Counts tools, not checks, so that one broken tool never ends the run for the others."""

    def __init__(self) -> None:
        self._seen: Counter[Responsiveness] = Counter()
        self._tools: dict[Responsiveness, set[str | None]] = {
            responsiveness: set() for responsiveness in Responsiveness
        }
        self.exhausted = ""

    def note(self, tool: str | None, responsiveness: Responsiveness) -> None:
        self._seen[responsiveness] += 1
        self._tools[responsiveness].add(tool)
        if self._seen[Responsiveness.HUNG] >= HANGS_IN_A_RUN:
            self.exhausted = f"the implementation ran out of time in {HANGS_IN_A_RUN} checks"
        elif self._seen[Responsiveness.CRASHED] >= CRASHES_IN_A_RUN:
            self.exhausted = f"{CRASHES_IN_A_RUN:,} checks got no well-formed outcome"
        elif not self._seen[Responsiveness.ANSWERED] and (
            len(self._tools[Responsiveness.HUNG]) >= HANGS_AT_THE_START
            or len(self._tools[Responsiveness.CRASHED]) >= CRASHES_AT_THE_START
        ):
            self.exhausted = "the implementation gave no well-formed outcome in any check"
