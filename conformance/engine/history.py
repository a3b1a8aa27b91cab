"""Finds out whether a finding depends on earlier calls, by repeating calls on fresh copies of the target."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import chain, groupby

from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.case_documents import case_file
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.findings import Finding
from conformance.core.fingerprints import digest
from conformance.core.jsonvalue import SHOWN_CHARACTERS
from conformance.core.messages import Reply
from conformance.core.requirements import REQUIREMENTS
from conformance.engine.judge import NOT_IMPLEMENTED
from conformance.engine.session import GuestSession
from conformance.engine.shrink import fewest

Group = tuple[str, str]

DEPENDS = "depends on earlier calls"
SHRINK_SECONDS = 20.0
MAX_REMEMBERED_BYTES = 1 << 20
MAX_REMEMBERED_CALLS = 20_000
MAX_NAMED_CHECKS = 20
MAX_SAVED_STEPS = 200
SHOWN_STEPS = 4


class _PastCall(Struct, frozen=True):
    check_id: str
    check_tool: str | None
    case: Case


class History:
    """Remembers the calls that a running implementation has had, to explain findings that they cause."""

    def __init__(self, open_copy: Callable[[], GuestSession]) -> None:
        self._open_copy = open_copy
        self._past: deque[_PastCall] = deque(maxlen=MAX_REMEMBERED_CALLS)
        self._explained: dict[Group, Finding | None] = {}
        self._shrunk: Finding | None = None

    def forget(self) -> None:
        self._past.clear()

    def review(self, id: str, tool: str | None, cases: list[Case], findings: list[Finding]) -> list[Finding]:
        """Returns a check's findings, with RUN-02 in place of any that shows only after earlier calls."""
        calls = [_PastCall(id, tool, case) for case in cases]
        reviewed: dict[Group, Finding] = {}
        for finding in findings:
            if calls and _may_depend(finding) and finding.group not in self._explained:
                self._explained[finding.group] = self._explain(finding, calls)
            shown = self._explained.get(finding.group) or finding
            reviewed.setdefault(shown.group, self._as_seen_in(id, shown) if shown is not finding else shown)
        self._past += filter(_is_small, calls)
        return list(reviewed.values())

    def _as_seen_in(self, id: str, finding: Finding) -> Finding:
        """Adapts the shrunk finding to one check. All the other checks with that fault point to the first."""
        *after, shrunk_in = finding.after
        if id == shrunk_in:
            return replace(finding, after=tuple(after))
        return replace(
            finding, case=None, detail=f"{finding.detail}\nThat is from {shrunk_in}, which fails alike."
        )

    def _explain(self, finding: Finding, calls: list[_PastCall]) -> Finding | None:
        """Returns the RUN-02 finding, or None if the call also fails alone or a copy does not fail at all."""
        group = finding.group
        with suppress(CannotRun):
            past: list[_PastCall] = []
            if (index := self._first_call_with_finding(group, calls)) is None:
                past = list(self._past)
                index = self._first_call_with_finding(group, [*past, *calls], len(past)) if past else None
            if (
                index is None
                or not (past or index)
                or self._first_call_with_finding(group, [calls[index]]) is not None
            ):
                return None
            self._shrunk = self._shrunk or self._shrink(finding, past, calls[:index], calls[index])
            return self._shrunk
        return None

    def _shrink(
        self, finding: Finding, past: list[_PastCall], own: list[_PastCall], last: _PastCall
    ) -> Finding:
        """Finds which earlier checks are needed for the finding, and then which of their calls."""
        deadline = time.monotonic() + SHRINK_SECONDS

        def shows(calls: list[_PastCall]) -> bool:
            return self._first_call_with_finding(finding.group, [*calls, last], len(calls)) is not None

        checks = [list(calls) for _, calls in groupby(past, key=lambda call: call.check_id)]
        checks = fewest(checks, lambda some: shows([*chain(*some), *own]), deadline)
        steps = [call.case for call in fewest([*chain(*checks), *own], shows, deadline)]

        after = [calls[0].check_id for calls in checks]
        if len(after) > MAX_NAMED_CHECKS:
            after = list(dict.fromkeys(calls[0].check_tool or calls[0].check_id for calls in checks))
        breach = f"{finding.requirement} ({finding.cause})"
        lines = [f"This call of {last.case.tool} is right on its own. It breaks {breach} after:"]
        lines += [f"  {_describe_call(step)}" for step in steps[:SHOWN_STEPS]]
        lines += [f"  and {len(steps) - SHOWN_STEPS:,} more calls"] if len(steps) > SHOWN_STEPS else []
        whole = replace(last.case, before=tuple(steps))
        return replace(
            finding,
            requirement=req.STATELESS,
            cause=DEPENDS,
            detail="\n".join([*lines, finding.detail]).rstrip(),
            case=case_file([whole]) if len(steps) <= MAX_SAVED_STEPS else None,
            after=(*after, last.check_id),
            calls=0,
            # The calls that show the fault vary with the checks that ran before, so they are left out.
            fingerprint=digest(DEPENDS),
        )

    def _first_call_with_finding(self, group: Group, calls: list[_PastCall], start: int = 0) -> int | None:
        """Makes the calls on a fresh copy, and returns the index of the first that shows the finding.

        The calls before `start` are made but not judged, and the index counts from `start`.
        """
        with closing(self._open_copy()) as copy:
            for index, call in enumerate(calls):
                with suppress(NotApplicable):
                    if index < start:
                        copy.observe(call.case)
                    elif any(found.group == group for found in copy.judge(replace(call.case, twin=None))):
                        return index - start
        return None


def _may_depend(finding: Finding) -> bool:
    if finding.requirement == req.NO_CONNECTION:  # Opening a connection is a breach, whatever led to it.
        return False
    return (
        "guest" in REQUIREMENTS[finding.requirement].profiles
        and finding.level == "MUST"
        and finding.cause != NOT_IMPLEMENTED
    )


def _is_small(call: _PastCall) -> bool:
    size = 0
    for exchange in call.case.exchanges:
        size += len(exchange.answer.body) if isinstance(exchange.answer, Reply) else 0
    return size < MAX_REMEMBERED_BYTES


def _describe_call(case: Case) -> str:
    served = (exchange.answer for exchange in case.exchanges)
    answers = ", ".join(str(each.status if isinstance(each, Reply) else each.kind) for each in served)
    params = case.params if len(case.params) <= SHOWN_CHARACTERS else f"{case.params[:SHOWN_CHARACTERS]}…"
    return f"{case.tool} {params}, {f'answered {answers}' if answers else 'with no request'}"
