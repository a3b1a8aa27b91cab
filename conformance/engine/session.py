"""A session is a running implementation, together with the mock GitHub that answers its requests."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from msgspec.structs import replace

from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import ImplementationFault, NotApplicable
from conformance.core.feedback import Feedback, Probes
from conformance.core.findings import Finding, Gap
from conformance.core.fingerprints import with_call_fingerprint, with_group_fingerprints
from conformance.core.guest import Guest, Pipeline
from conformance.core.messages import NOT_FOUND, Answer, Provenance, Reply, Request
from conformance.engine.judge import TWIN_REFUSED, Observation, judge

MAX_REQUESTS = 25
"""A call that makes more requests counts as an endless loop, since no tool needs over ten."""


class Listener:
    """Observes a session's calls. Subclasses, such as a trace or a guided fuzzer, override what they need."""

    wants_feedback = False
    """If this is true and the target has probes, `fed_back` receives what they recorded in each call."""

    def fed_back(self, case: Case, feedback: Feedback) -> None:
        """A call has ended, and has not yet been judged."""

    def call(self, case: Case, seen: Observation) -> None:
        """A call has ended."""

    def judged(self, case: Case, findings: list[Finding]) -> None:
        """A call has been judged. Its twin, the same call with valid params, may have run in between."""

    def refused(self, case: Case, refusal: NotApplicable) -> None:
        """A call could not be made, because this kind of target cannot take it."""

    def wants_more(self) -> bool:
        """Whether the check should go on. A listener that keeps a budget can end it between calls."""
        return True


class Session(ABC):
    """One running implementation, as the executor sees it. Subclasses add what their checks need."""

    def __init__(self) -> None:
        self.probes: Probes | None = None
        self.replies_served: defaultdict[Provenance, int] = defaultdict(int)
        self.shrunk: set[tuple[str, str]] = set()
        """The groups of findings that were shrunk. Once is enough, as one fault may fail many properties."""
        self.listeners: list[Listener] = []
        self.is_known: Callable[[Finding], bool] = lambda finding: False
        """Says whether the known-failures file lists a finding for the check that is running."""
        self.gaps: list[Gap] = []
        """What the running check could not examine."""

    @contextmanager
    def heard_by(self, listener: Listener) -> Iterator[None]:
        probes = self.probes if listener.wants_feedback else None
        self.listeners.append(listener)
        try:
            if probes:
                probes.set_feedback(True)
            yield
        finally:
            if probes:
                probes.set_feedback(False)
            self.listeners.remove(listener)

    @abstractmethod
    def close(self) -> None:
        """Ends the implementation."""


class GuestSession(Session):
    """Makes the calls of cases to a guest, and judges them by the contract."""

    def __init__(self, guest: Guest, probes: Probes | None = None, pipeline: Pipeline | None = None) -> None:
        super().__init__()
        self.probes = probes
        self.guest = guest
        self._pipeline = pipeline
        self._twin_findings: dict[tuple[str | None, str], list[Finding]] = {}

    def observe(self, case: Case) -> Observation:
        """Makes the call, and answers its requests in order from the case."""
        requests: list[Request] = []
        answers = case.answers

        def provider(request: Request) -> Answer:
            if len(requests) == MAX_REQUESTS:
                raise ImplementationFault("endless request loop", f"over {MAX_REQUESTS} requests in one call")
            requests.append(request)
            if len(requests) > len(answers):
                return NOT_FOUND
            answer = answers[len(requests) - 1]
            if isinstance(answer, Reply):
                self.replies_served[answer.provenance] += 1
            return answer

        try:
            seen = Observation(requests, self.guest.execute(case.params, case.context, provider))
        except ImplementationFault as fault:
            seen = Observation(requests, fault)
        feedback = self.probes.take_feedback() if self.probes else None
        for listener in self.listeners:
            listener.call(case, seen)
            if feedback:
                listener.fed_back(case, feedback)
        return seen

    def judge(self, case: Case) -> list[Finding]:
        findings = judge(case, self.observe(case))
        if case.twin is not None and not any(finding.level == "MUST" for finding in findings):
            findings += self._judge_twin(case.twin)
        return findings

    def examine(self, case: Case) -> list[Finding]:
        """Judges the call and tells the listeners. Checks call this; a subclass overrides `judge`."""
        findings = self.judge(case)
        for listener in self.listeners:
            listener.judged(case, findings)
        return findings

    def judge_all(self, cases: Iterable[Case]) -> list[Finding]:
        """Runs the cases, and returns the first finding of each cause.

        It stops at a crash or a hang that is not a known failure, or when a listener wants no more calls.
        """
        found: dict[tuple[str, str], Finding] = {}
        calls_by_group: Counter[tuple[str, str]] = Counter()
        occurrences: list[Finding] = []
        refusal: NotApplicable | None = None
        judged = 0
        for index, case in enumerate(cases):
            if self._pipeline is None or self._pipeline.is_empty:
                if index and not all(listener.wants_more() for listener in self.listeners):
                    break
                if self._pipeline:
                    # Only a list is queued whole. A generator may need each result to make its next case.
                    coming = islice(cases, index, None) if isinstance(cases, list) else [case]
                    self._pipeline.queue(self._safe_to_queue(coming))
            try:
                findings = self.examine(case)
            except NotApplicable as error:
                refusal = error
                for listener in self.listeners:
                    listener.refused(case, error)
                continue
            judged += 1
            if not findings:
                continue
            calls_by_group.update({finding.group for finding in findings})
            occurrences += [with_call_fingerprint(finding, case) for finding in findings]
            for finding in findings:
                found.setdefault(finding.group, replace(finding, first_call=index))
            if any(map(self.ends_its_check, findings)):
                break
        if refusal is not None and not judged:
            raise refusal
        if not found:
            return []
        firsts = with_group_fingerprints(found.values(), occurrences)
        return [replace(each, calls=calls_by_group[each.group]) if judged > 1 else each for each in firsts]

    def ends_its_check(self, finding: Finding) -> bool:
        """A crash ends its check, unless it is a known failure, which must not hide what other calls find."""
        return finding.requirement == req.ANSWERS and not self.is_known(finding)

    def start_afresh(self) -> None:
        """Stops the implementation, so that the next call starts a new process."""
        self.guest.close()

    def close(self) -> None:
        self.guest.close()

    def _safe_to_queue(self, cases: Iterable[Case]) -> Iterator[Case]:
        """Stops after a case whose twin has not passed yet. That twin must run next, or may end the check."""
        for case in cases:
            yield case
            if case.twin and self._twin_findings.get((case.twin.context, case.twin.params)) != []:
                return

    def _judge_twin(self, twin: Case) -> list[Finding]:
        """Runs the valid twin of an invalid call. If it is rejected too, the rejection proves nothing."""
        key = twin.context, twin.params
        if key not in self._twin_findings:
            # Only a refusal matters here. The twin's other faults have cases of their own.
            rejections = {req.ANSWERS, req.ACCEPTS, twin.acceptance}
            self._twin_findings[key] = [
                replace(
                    finding,
                    detail=f"{TWIN_REFUSED}, because the same call fails with these valid params "
                    f"in place of the invalid ones. {finding.detail}",
                )
                for finding in self.examine(twin)
                if finding.requirement in rejections
            ]
        return self._twin_findings[key]
