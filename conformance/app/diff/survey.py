"""Puts each input to both guests, and keeps what changed from the old one to the new."""

from collections.abc import Collection
from dataclasses import dataclass

from conformance.app.diff.calls import changes_in, unusual_params
from conformance.app.diff.change import Section, Wording, cut, works
from conformance.app.diff.comparison import Comparison
from conformance.app.diff.ledger import Ledger, Occasion, Oddness
from conformance.app.diff.release import Release
from conformance.app.diff.surface import ToolSurface, whole_guest_changes
from conformance.app.fuzz.reach import Reach
from conformance.contract.model import Contract
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import ImplementationFault, NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import lookup, parse, show
from conformance.core.messages import Answer, Reply
from conformance.engine.checks import Check
from conformance.engine.judge import Observation
from conformance.engine.session import Session

NO_TOOL = "dispatch"
REPEATS = 5
"""How often each guest is asked again before a difference counts as a change."""


@dataclass
class DeclaredCheck(Check):
    """Stands for a tool's place in the two schemas, so that `--only` and `--tools` can choose it."""

    id: str
    tool: str | None

    @property
    def requirements(self) -> tuple[str, ...]:
        return (req.DESCRIBES,)

    def run(self, session: Session) -> list[Finding]:
        raise NotApplicable("it compares two guests")


class Survey:
    def __init__(self, contract: Contract, old: Session, new: Session, reach: Reach) -> None:
        self._reach = reach
        self._contract = contract
        self._sessions = old, new
        self._releases = Release(contract, old), Release(contract, new)
        self._surfaces: dict[str, ToolSurface] = {}
        self._listed: set[str] = set()
        self.comparison = Comparison()
        self.ledger = Ledger()
        self.unsteady: set[tuple[str, Wording, tuple[str, ...]]] = set()
        """Differences that one guest also shows against itself, such as a random header."""
        self.differ_beyond_contract = False
        """Whether only one guest has some tool or param, or they differ on a call outside the contract."""
        self.broke_down = False
        """Whether either guest gave no outcome for the last input."""

    @property
    def gave_up(self) -> bool:
        return any(release.gave_up for release in self._releases)

    @property
    def has_no_description(self) -> bool:
        return all(release.description is None for release in self._releases)

    def count_schema_calls(self, tools: set[str]) -> None:
        """Counts these tools as compared if either guest took a call that was built from the schemas."""
        for release in self._releases:
            self._reach.examined |= tools & release.working_tools
        # Both guests are right to lack a tool that the contract has taken away.
        self._reach.chosen -= set(self._contract.removed) - self._reach.examined

    def checks(self) -> list[Check]:
        declared = (name for release in self._releases for name in release.declared)
        names = dict.fromkeys([*self._contract.tools, *self._contract.removed, *declared])
        return [DeclaredCheck("declared", None), *(DeclaredCheck(f"declared/{name}", name) for name in names)]

    def read_schemas(self, tools: Collection[str | None]) -> None:
        """Compares what the schemas say of these tools. None stands for what belongs to no tool."""
        for name in filter(None, tools):
            self._list(name)
            for case in self._surface(name).calls:
                old, new = (release.observe(case) for release in self._releases)
                self.differ_beyond_contract |= self._note(case, old, new)
        for change in whole_guest_changes(*self._releases) if None in tools else ():
            self.ledger.add(Occasion(NO_TOOL), change)
            self.differ_beyond_contract |= change.wording.section is Section.TOOLS

    def examine(self, case: Case) -> list[Finding]:
        old, new = seen = [session.observe(case) for session in self._sessions]
        self.broke_down = any(isinstance(each.outcome, ImplementationFault) for each in seen)
        if works(old) or works(new):
            self._reach.examined.add(case.tool)
        self._note(case, old, new)
        return self.comparison.findings(case, seen)

    def _surface(self, name: str) -> ToolSurface:
        if name not in self._surfaces:
            self._surfaces[name] = ToolSurface(self._contract, name, *self._releases)
        return self._surfaces[name]

    def _list(self, name: str) -> None:
        for change in self._surface(name).changes if name not in self._listed else ():
            self.ledger.add(Occasion(name), change)
            self.differ_beyond_contract |= change.wording.section is not Section.SCHEMAS
        self._listed.add(name)

    def _note(self, case: Case, old: Observation, new: Observation) -> bool:
        """Whether the call shows a change."""
        if old == new:
            return False
        name = case.tool or self._named_in(case.context)
        if name != NO_TOOL and self._surface(name).explains(case):
            self._list(name)
            return False
        tool = self._contract.tools.get(name)
        changes = list(changes_in(tool, case, old, new))
        fresh = {
            (name, each.wording, each.names) for each in changes if not self.ledger.has(name, each.wording)
        }
        if fresh - self.unsteady and not self.broke_down:
            for session, first in [*zip(self._sessions, (old, new), strict=True)] * REPEATS:
                again = changes_in(tool, case, first, session.observe(case))
                self.unsteady |= fresh & {(name, each.wording, each.names) for each in again}
        changes = [each for each in changes if (name, each.wording, each.names) not in self.unsteady]
        for change in changes:
            self.ledger.add(self._occasion(name, case, change.wording.section, len(new.requests)), change)
        return bool(changes)

    def _named_in(self, context: str | None) -> str:
        """A tool that the contract took away may still be in a guest."""
        name = str(lookup(parse(context or ""), "capability_id")).removeprefix("github.")
        return name if name in self._contract.removed or name in self._surfaces else NO_TOOL

    def _occasion(self, name: str, case: Case, section: Section, requests: int) -> Occasion:
        tool = self._contract.tools.get(name)
        lines = [("context", show(case.context))] if name == NO_TOOL else []
        lines.append(("call", cut(case.params) if name == NO_TOOL else f"{name} {cut(case.params)}"))
        answers = case.answers[:requests] if section in (Section.OUTPUTS, Section.ERRORS) else ()
        lines += [("reply", _answer_line(answer)) for answer in answers[-1:]]
        replies = [answer for answer in case.answers if isinstance(answer, Reply)]
        unusual = unusual_params(tool, case)
        area = case.id.partition("/")[0]
        if area in ("properties", "literals") or any(reply.malformed for reply in replies if answers):
            oddness = Oddness.GENERATED
        else:
            oddness = Oddness.PLAIN if area in ("calls", "declared") and unusual == [] else Oddness.FIXED
        size = len(case.params) + sum(len(reply.body) for reply in replies if answers)
        is_small = tool and unusual and len(parse(case.params)) <= len(tool.smallest) + 1
        culprits = [each for each in unusual or () if tool and is_small and each in tool.fields]
        return Occasion(name, tuple(lines), oddness, size, tuple(culprits) if len(culprits) == 1 else ())


def _answer_line(answer: Answer) -> str:
    if not isinstance(answer, Reply):
        return f"the host fails the request as {answer.kind}" + (f", {answer.code}" if answer.code else "")
    headers = {name: value for name, value in answer.headers.items() if name != "content-type"}
    body = cut(answer.body.decode(errors="backslashreplace"))
    return " ".join(filter(None, [str(answer.status), body, f"with {show(headers)}" if headers else ""]))
