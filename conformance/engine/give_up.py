"""Decides when to stop calling an implementation that keeps crashing or hanging."""

from collections import Counter, defaultdict
from enum import IntEnum, auto

HANGS_IN_A_TOOL = 2
CRASHES_IN_A_ROW = 10
HANGS_AT_THE_START = 3
CRASHES_AT_THE_START = 10
HANGS_IN_A_RUN = 20
CRASHES_IN_A_RUN = 1000


class Responsiveness(IntEnum):
    NOT_ASKED = auto()
    ANSWERED = auto()
    CRASHED = auto()
    """The call gave no well-formed outcome (requirement RUN-01), but ended within the time limit."""
    HUNG = auto()


class GiveUpPolicy:
    """Counts crashes and hangs, and says when to skip a tool or to stop the whole run."""

    def __init__(self) -> None:
        self._by_tool: defaultdict[Responsiveness, Counter[str | None]] = defaultdict(Counter)
        self._totals: Counter[Responsiveness] = Counter()

    def note(self, tool: str | None, responsiveness: Responsiveness) -> None:
        self._by_tool[responsiveness][tool] += 1
        self._totals[responsiveness] += 1

    def reason_to_skip(self, tool: str | None) -> str:
        """Says why to skip this tool, or returns "".

        Hangs are slow, so they always count. Crashes count only until the tool has answered once.
        """
        if self._by_tool[Responsiveness.HUNG][tool] >= HANGS_IN_A_TOOL:
            return "it ran out of time again and again"
        has_answered = self._by_tool[Responsiveness.ANSWERED][tool]
        if self._by_tool[Responsiveness.CRASHED][tool] >= CRASHES_IN_A_ROW and not has_answered:
            return f"{CRASHES_IN_A_ROW} checks in a row got no well-formed outcome"
        return ""

    def reason_to_stop(self) -> str:
        """Says why to stop the run, or returns "".

        Until the first answer it counts tools and not checks, so that one broken tool never ends the run for
        the others.
        """
        if self._totals[Responsiveness.HUNG] >= HANGS_IN_A_RUN:
            return f"the implementation ran out of time in {HANGS_IN_A_RUN} checks"
        if self._totals[Responsiveness.CRASHED] >= CRASHES_IN_A_RUN:
            return f"{CRASHES_IN_A_RUN:,} checks got no well-formed outcome"
        if not self._totals[Responsiveness.ANSWERED] and (
            len(self._by_tool[Responsiveness.HUNG]) >= HANGS_AT_THE_START
            or len(self._by_tool[Responsiveness.CRASHED]) >= CRASHES_AT_THE_START
        ):
            return "the implementation gave no well-formed outcome in any check"
        return ""
