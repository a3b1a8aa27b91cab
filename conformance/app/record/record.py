"""Makes each call once, and saves it before the next."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from conformance.app.record.calls import PlannedCall, require_grants, require_no_secret
from conformance.app.record.github import GitHub, NoReply, token_from_environment
from conformance.app.record.output import add_case, check_output
from conformance.contract import Contract
from conformance.contract.predict import predict
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.errors import CannotRun
from conformance.core.messages import Reply


def record(
    contract: Contract, calls: Sequence[PlannedCall], output: Path, allowed: Sequence[str], replace: bool
) -> Iterator[Case]:
    """Yields each case once it is saved. A mistake in any call is raised before the first is made."""
    require_grants(calls, allowed)
    with closing(GitHub(token_from_environment())) as github:
        require_no_secret(calls, github.redactor)
        check_output(contract, output, [call.id for call in calls], replace)
        for call in calls:
            case = _make(call, github)
            add_case(output, case)
            yield case


def _make(call: PlannedCall, github: GitHub) -> Case:
    def respond(request: ExpectedRequest) -> Reply:
        try:
            return github.reply_to(request, call.tool)
        except NoReply as error:
            is_write = call.tool.access == "write" and request.method != "GET"
            warning = " GitHub may have carried out the write: look before you repeat it." if is_write else ""
            raise CannotRun(f"{call.id!r} was not recorded: {str(error).rstrip('.')}.{warning}") from None

    return predict(call.id, call.tool, call.params, respond)
