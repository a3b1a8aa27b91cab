"""Puts each input to both guests, and keeps what changed from the old one to the new."""

from dataclasses import dataclass

from conformance.app.diff.calls import changes_in, unusual_params
from conformance.app.diff.change import ChangeKind, Section, cut, has_no_outcome, works
from conformance.app.diff.changelog import CallOrigin, ChangeCollector, ExampleCall
from conformance.app.diff.guest import ComparedGuest
from conformance.app.diff.oracle import GuestOracle
from conformance.app.diff.tools import ToolChanges, whole_guest_changes
from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.core.jsonvalue import lookup, parse, show
from conformance.core.messages import Answer, Reply
from conformance.engine.checks import Check
from conformance.engine.judge import Observation
from conformance.engine.session import GuestSession

NO_TOOL = "dispatch"
REPEATS = 5
"""How often each guest repeats a call, to rule out its own randomness, before a change is listed."""


NEITHER_HAS_OUTCOME = Finding(req.ANSWERS, "neither guest gives an outcome")
"""This finding is no difference between the guests. It only lets the give-up policy count the fault."""


@dataclass
class SchemaCheck(Check):
    """Compares what both schemas say of one tool or, without a tool, of the guest as a whole."""

    id: str
    tool: str | None
    session: "DiffSession"

    @property
    def requirements(self) -> tuple[str, ...]:
        return (req.DESCRIBES,)

    def run(self, session: GuestSession) -> list[Finding]:
        """Returns no finding, because a changed schema breaks no requirement. It goes into the notes."""
        self.session.compare_schemas(self.tool)
        return []


class DiffSession(GuestSession):
    """A session whose oracle is another guest. Any check that runs on it compares the two."""

    def __init__(self, contract: Contract, old: GuestSession, new: GuestSession, timeout: float) -> None:
        super().__init__(new.guest)
        self._contract = contract
        self._sessions = old, new
        self._guests = ComparedGuest(contract, old, timeout), ComparedGuest(contract, new, timeout)
        self._by_tool: dict[str, ToolChanges] = {}
        self._listed: set[str] = set()
        self.oracle = GuestOracle()
        self.changelog = ChangeCollector()
        self.compared_tools: set[str | None] = set()
        """The tools in which either guest has finished a valid call."""
        self.nondeterministic: set[tuple[str, ChangeKind, tuple[str, ...]]] = set()
        """The differences that one guest also shows against itself, such as a random header."""
        self.differ_beyond_contract = False
        """Whether only one guest has some tool or param, or they differ on a call outside the contract."""
        self.inputs_are_random = False
        """The notes prefer a fixed input to a random one as the example of a change."""

    @property
    def gave_up(self) -> bool:
        return any(guest.gave_up for guest in self._guests)

    @property
    def has_no_description(self) -> bool:
        return all(guest.description is None for guest in self._guests)

    @property
    def tools_tried_by_schema(self) -> set[str | None]:
        """The tools in which either guest took a call that was built from the schemas."""
        return {tool for guest in self._guests for tool in guest.working_tools}

    def schema_checks(self) -> list[Check]:
        declared = (name for guest in self._guests for name in guest.declared)
        names = dict.fromkeys([*self._contract.tools, *self._contract.removed, *declared])
        return [
            *(SchemaCheck(f"declared/{name}", name, self) for name in names),
            SchemaCheck("declared", None, self),
        ]

    def compare_schemas(self, tool: str | None) -> None:
        if tool is None:
            for change in whole_guest_changes(*self._guests):
                self.changelog.add(ExampleCall(NO_TOOL), change)
                self.differ_beyond_contract |= change.kind.section is Section.TOOLS
            return
        self._record_declared_changes(tool)
        for case in self._changes_of(tool).calls:
            old, new = (guest.observe(case) for guest in self._guests)
            self.differ_beyond_contract |= self._record_call_changes(case, old, new)

    def judge(self, case: Case) -> list[Finding]:
        old, new = seen = [session.observe(case) for session in self._sessions]
        if works(old) or works(new):
            self.compared_tools.add(case.tool)
        self._record_call_changes(case, old, new)
        return self.oracle.findings(case, seen) or ([NEITHER_HAS_OUTCOME] if has_no_outcome(old) else [])

    def close(self) -> None:
        for session in self._sessions:
            session.close()

    def _changes_of(self, name: str) -> ToolChanges:
        if name not in self._by_tool:
            self._by_tool[name] = ToolChanges(self._contract, name, *self._guests)
        return self._by_tool[name]

    def _record_declared_changes(self, name: str) -> None:
        for change in self._changes_of(name).changes if name not in self._listed else ():
            self.changelog.add(ExampleCall(name), change)
            self.differ_beyond_contract |= change.kind.section is not Section.SCHEMAS
        self._listed.add(name)

    def _record_call_changes(self, case: Case, old: Observation, new: Observation) -> bool:
        """Adds the changes that one call shows to the notes, and returns whether there are any."""
        if old == new:
            return False
        name = case.tool or self._tool_named_in(case.context)
        if name != NO_TOOL and self._changes_of(name).explains(case):
            self._record_declared_changes(name)
            return False
        tool = self._contract.tools.get(name)
        changes = list(changes_in(tool, case, old, new))
        unseen = {
            (name, each.kind, each.names) for each in changes if not self.changelog.has(name, each.kind)
        }
        if unseen - self.nondeterministic and not (has_no_outcome(old) or has_no_outcome(new)):
            for session, first in [*zip(self._sessions, (old, new), strict=True)] * REPEATS:
                again = changes_in(tool, case, first, session.observe(case))
                self.nondeterministic |= unseen & {(name, each.kind, each.names) for each in again}
        changes = [each for each in changes if (name, each.kind, each.names) not in self.nondeterministic]
        for change in changes:
            self.changelog.add(self._example_call(name, case, change.kind.section, len(new.requests)), change)
        return bool(changes)

    def _tool_named_in(self, context: str | None) -> str:
        """Returns the tool that a call's context names.

        A guest may still have one that the contract removed.
        """
        name = str(lookup(parse(context or ""), "capability_id")).removeprefix("github.")
        return name if name in self._contract.removed or name in self._by_tool else NO_TOOL

    def _example_call(self, name: str, case: Case, section: Section, requests: int) -> ExampleCall:
        tool = self._contract.tools.get(name)
        lines = [("context", show(case.context))] if name == NO_TOOL else []
        lines.append(("call", cut(case.params) if name == NO_TOOL else f"{name} {cut(case.params)}"))
        answers = case.answers[:requests] if section in (Section.OUTPUTS, Section.ERRORS) else ()
        lines += [("reply", _answer_line(answer)) for answer in answers[-1:]]
        replies = [answer for answer in case.answers if isinstance(answer, Reply)]
        unusual = unusual_params(tool, case)
        if self.inputs_are_random or any(reply.malformed for reply in replies if answers):
            origin = CallOrigin.GENERATED
        else:
            origin = (
                CallOrigin.TYPICAL
                if unusual == [] and _has_usual_replies(tool, case)
                else CallOrigin.FIXED_CASE
            )
        size = len(case.params) + sum(len(reply.body) for reply in replies if answers)
        is_small = tool and unusual and len(parse(case.params)) <= len(tool.smallest) + 1
        culprits = [each for each in unusual or () if tool and is_small and each in tool.fields]
        return ExampleCall(name, tuple(lines), origin, size, tuple(culprits) if len(culprits) == 1 else ())


def _has_usual_replies(tool: Tool | None, case: Case) -> bool:
    usual = [*tool.brief_replies, *(step.usual_reply for step in tool.steps)] if tool else case.answers
    return all(answer in usual for answer in case.answers)


def _answer_line(answer: Answer) -> str:
    if not isinstance(answer, Reply):
        return f"the host fails the request as {answer.kind}" + (f", {answer.code}" if answer.code else "")
    headers = {name: value for name, value in answer.headers.items() if name != "content-type"}
    body = cut(answer.body.decode(errors="backslashreplace"))
    return " ".join(filter(None, [str(answer.status), body, f"with {show(headers)}" if headers else ""]))
