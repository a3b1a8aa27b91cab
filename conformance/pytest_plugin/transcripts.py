"""What a tool sends and returns, spelling included, in a form that reads well in a snapshot."""

from collections.abc import Sequence

from msgspec.structs import asdict

from conformance.cases.model import Case
from conformance.engine.checks import Check
from conformance.engine.plan import Plan
from conformance.engine.session import Session
from conformance.errors import ImplementationFault
from conformance.jsonvalue import NOT_JSON, Json, parse
from conformance.messages import Failure, Outcome, Reply

UNCHANGED = "(the reply's body, unchanged)"

_NAMES = ("calls/{}/smallest", "calls/{}/fullest", "failures/{}/401")


def transcribed_checks(plan: Plan) -> dict[str, list[Check]]:
    """For each tool of the run. A filter picks tools, but never changes what a tool's snapshot holds."""
    suite = {check.id: check for check in plan.suite}
    tools = sorted({check.tool for check in plan.checks if check.tool})
    found = {tool: [suite[id] for name in _NAMES if (id := name.format(tool)) in suite] for tool in tools}
    return {tool: checks for tool, checks in found.items() if checks}


def transcribe(checks: Sequence[Check], session: Session) -> dict[str, Json]:
    transcript = {}
    for case in (case for check in checks for case in check.cases()):
        seen = session.observe(case)
        transcript[case.id] = {
            "params": case.params,
            "requests": [asdict(request) for request in seen.requests],
            "outcome": _outcome(case, seen.outcome),
        }
    return transcript


def _outcome(case: Case, outcome: Outcome | ImplementationFault) -> Json:
    if isinstance(outcome, ImplementationFault):
        raise outcome
    if isinstance(outcome, Failure):
        return {"failure": asdict(outcome)}
    replies = [exchange.answer for exchange in case.exchanges if isinstance(exchange.answer, Reply)]
    output = parse(outcome.output)
    if output is NOT_JSON:
        return {"output_text": outcome.output}
    return {"output": UNCHANGED if replies and parse(replies[-1].body) == output else output}
