"""Makes each call once. However the run ends, what it has recorded is saved."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from msgspec import structs

from conformance.app.record.calls import PlannedCall, require_grants, require_no_secret
from conformance.app.record.github import GitHub, NoReply
from conformance.app.record.login import Login
from conformance.app.record.output import RecordingFile
from conformance.contract import Contract
from conformance.contract.predict import predict
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.errors import CannotRun
from conformance.core.messages import Reply


def record(
    contract: Contract,
    calls: Sequence[PlannedCall],
    login: Login,
    path: Path,
    allowed: Sequence[str],
    replace: bool,
    on_saved: Callable[[Case], None],
) -> None:
    """Makes the calls and saves them as cases. A mistake in any call is raised before the first is made."""
    require_grants(calls, allowed)
    with closing(GitHub(login.token(), structs.replace(contract.api, root=login.root))) as github:
        require_no_secret(calls, github.redactor)
        output = RecordingFile(contract, path, [call.id for call in calls], replace)
        try:
            for call in calls:
                output.add(_record_call(call, github))
                # A write is saved at once, because it cannot be repeated.
                if call.tool.access == "write" or output.is_due:
                    output.save(on_saved)
        finally:
            output.save(on_saved)


def _record_call(call: PlannedCall, github: GitHub) -> Case:
    def respond(request: ExpectedRequest) -> Reply:
        try:
            return github.reply_to(request, call.tool)
        except NoReply as error:
            is_write = call.tool.access == "write" and request.method != "GET"
            warning = " GitHub may have carried out the write: look before you repeat it." if is_write else ""
            raise CannotRun(f"{call.id!r} was not recorded: {str(error).rstrip('.')}.{warning}") from None

    return predict(call.id, call.tool, call.params, respond)
