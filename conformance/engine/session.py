"""A running implementation, and the provider that the harness plays for it."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from conformance.adapters.guest import Guest
from conformance.cases.model import Case, Exchange
from conformance.cases.stock import smallest_case
from conformance.contract.requirements import guest as req
from conformance.engine.findings import Finding
from conformance.engine.judge import Observation, judge
from conformance.errors import ImplementationFault, NotApplicable
from conformance.messages import Answer, Provenance, Reply, Request

MAX_REQUESTS = 25
"""A call that asks for more is an endless loop: no tool needs over ten."""

_UNEXPECTED = Reply(404, b'{"message":"Not Found"}')


def script_of(case: Case) -> tuple[Exchange, ...]:
    """A guest that wrongly goes on gets a valid call's answers, which shows whether it rejects later."""
    if not case.rejects or case.tool is None:
        return case.exchanges
    return (case.twin or smallest_case(case.tool)).exchanges


class Session:
    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.replies_served: Counter[Provenance] = Counter()
        self.shrunk: set[tuple[str, str]] = set()
        """Root causes that have a smallest input already. One fault may fail hundreds of properties."""
        self._twin_findings: dict[tuple[str | None, str], list[Finding]] = {}

    def observe(self, case: Case) -> Observation:
        """Makes the call, and answers its requests in order from the case."""
        requests: list[Request] = []
        exchanges = script_of(case)

        def provider(request: Request) -> Answer:
            if len(requests) == MAX_REQUESTS:
                raise ImplementationFault("endless request loop", f"over {MAX_REQUESTS} requests in one call")
            requests.append(request)
            if len(requests) > len(exchanges):
                return _UNEXPECTED
            answer = exchanges[len(requests) - 1].answer
            if isinstance(answer, Reply):
                self.replies_served[answer.provenance] += 1
            return answer

        try:
            return Observation(requests, self.guest.execute(case.params, case.context, provider))
        except ImplementationFault as fault:
            return Observation(requests, fault)

    def judge(self, case: Case) -> list[Finding]:
        findings = judge(case, self.observe(case))
        if case.twin is not None and not any(finding.level == "MUST" for finding in findings):
            findings += self._judge_twin(case.twin)
        return findings

    def judge_all(self, cases: Iterable[Case]) -> list[Finding]:
        """The first finding of each cause. It goes on after a failure, but not after a crash or a hang."""
        found: dict[tuple[str, str], Finding] = {}
        refusal: NotApplicable | None = None
        judged = False
        for case in cases:
            try:
                findings = self.judge(case)
            except NotApplicable as error:
                refusal = error
                continue
            judged = True
            for finding in findings:
                found.setdefault(finding.root_cause, finding)
            if any(finding.requirement == req.ANSWERS for finding in findings):
                break
        if refusal is not None and not judged:
            raise refusal
        return list(found.values())

    def close(self) -> None:
        self.guest.close()

    def _judge_twin(self, twin: Case) -> list[Finding]:
        key = twin.context, twin.params
        if key not in self._twin_findings:
            # Only a refusal spoils the rejection; the twin's other faults have cases of their own.
            refusals = {req.ANSWERS, req.ACCEPTS, twin.acceptance}
            self._twin_findings[key] = [
                replace(
                    finding,
                    detail=f"The rejection does not count: its valid twin failed too. {finding.detail}",
                )
                for finding in self.judge(twin)
                if finding.requirement in refusals
            ]
        return self._twin_findings[key]
