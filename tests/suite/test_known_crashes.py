"""A known crash hides nothing that its own check would find."""

from conformance.core.errors import ImplementationFault
from conformance.core.messages import Failure, Request
from conformance.engine.session import GuestSession
from tests.built_in import fixed_checks


class CrashesOnce:
    """After a request. Then it fails every call."""

    has_crashed = False

    def execute(self, params, context, provider):
        if self.has_crashed:
            return Failure("executor", "broken")
        self.has_crashed = True
        provider(Request("GET", "https://api.github.com/user"))
        raise ImplementationFault("raises ValueError")


def test_neither_its_own_request_nor_the_calls_after_it():
    ids = "rules/get_repo/owner/dot", "calls/get_repo/smallest"
    cases = [case for id in ids for check in fixed_checks() if check.id == id for case in check.cases()]
    for is_known, expected in [(False, ["RUN-01", "VAL-01"]), (True, ["RUN-01", "VAL-01", "VAL-02"])]:
        session = GuestSession(CrashesOnce())
        session.is_known = lambda finding, answer=is_known: answer
        assert [finding.requirement for finding in session.judge_all(cases)] == expected
