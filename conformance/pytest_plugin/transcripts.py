"""What a tool sends and returns, spelling included, in a form that reads well in a snapshot."""

from collections.abc import Sequence

from msgspec.structs import asdict

from conformance.core.cases import Case
from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import NOT_JSON, Json, parse
from conformance.core.messages import Failure, Outcome, Reply, Request
from conformance.engine.checks import Check
from conformance.engine.session import Session

UNCHANGED = "(the reply's body, unchanged)"

_NAMES = ("calls/{}/smallest", "calls/{}/fullest", "failures/{}/401")


def transcribe(tool: str, suite: Sequence[Check], session: Session) -> dict[str, Json]:
    wanted = {name.format(tool) for name in _NAMES}
    checks = [check for check in suite if check.id in wanted]
    transcript = {}
    for case in (case for check in checks for case in check.cases()):
        seen = session.observe(case)
        transcript[case.id] = {
            "params": case.params,
            "requests": list(map(_request, seen.requests)),
            "outcome": _outcome(case, seen.outcome),
        }
    return transcript


def _request(request: Request) -> Json:
    return {
        request.method: request.url,
        "headers": " | ".join(f"{name}: {value}" for name, value in sorted(request.headers.items())),
        "timeout_ms": request.timeout_ms,
    } | ({} if request.body is None else {"body": request.body})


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
