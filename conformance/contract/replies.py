"""Contract section 4: what an answer means."""

from conformance.contract.characters import WHITESPACE
from conformance.contract.compaction import Compaction, WrongShape
from conformance.contract.failures import failure, host_failure
from conformance.contract.model import Tool
from conformance.contract.reply_shapes import endpoints_of, shapes_of
from conformance.contract.requirements import guest as req
from conformance.core.cases import ExpectedError, ExpectedFailure, ExpectedSuccess
from conformance.core.jsonvalue import NOT_JSON, Json, dump, lookup, parse
from conformance.core.messages import Answer, HostFailure, Reply

MAX_MESSAGE = 512


class CallFails(Exception):
    def __init__(
        self, error: ExpectedError, message: str | None = None, *, may_succeed: bool = False
    ) -> None:
        self.expected = ExpectedFailure((error,), message, may_succeed)


def body_of(answer: Answer) -> str:
    """The text that a tool goes on with."""
    if isinstance(answer, HostFailure):
        raise CallFails(host_failure(answer))
    if not 200 <= answer.status < 300:
        raise _status_failure(answer)
    try:
        return answer.body.decode() or dump({"status": answer.status})
    except UnicodeDecodeError:
        raise CallFails(failure(req.UTF8, "github_api_invalid_utf8")) from None


def _status_failure(reply: Reply) -> CallFails:
    code = f"github_api_error_status_{reply.status}"
    body = parse(reply.body)
    message = lookup(body, "message")
    if not isinstance(message, str):
        message = ""
    if reply.status == 401:
        return CallFails(failure(req.STATUS, code), message.strip(WHITESPACE)[:MAX_MESSAGE] or None)
    if reply.status != 422:
        return CallFails(failure(req.STATUS, code))
    errors = lookup(body, "errors")
    if message.isascii() and message.lower() == "validation failed" and isinstance(errors, list) and errors:
        code += "_validation"
    return CallFails(failure(req.VALIDATION_422, code))


def output_of(tool: Tool, answer: Answer) -> ExpectedSuccess:
    """The outcome that follows from a call's last answer."""
    body = body_of(answer)
    was_empty = isinstance(answer, Reply) and not answer.body
    if tool.compaction:
        requirement = req.COMPACT_SEARCH if tool.envelope else req.COMPACT_PULLS
        try:
            return ExpectedSuccess(dump(tool.compaction.apply(parse(body))), requirement)
        except WrongShape:
            error = failure(req.COMPACT_SHAPE, "github_api_invalid_response")
            raise CallFails(error, may_succeed=_github_may_send(tool, tool.compaction, parse(body))) from None
    if tool.reply == "text":
        return ExpectedSuccess(dump(body), req.EMPTY_BODY if was_empty else req.JOB_LOGS)
    if tool.graphql:
        _check_graphql(body)
    return ExpectedSuccess(body, req.EMPTY_BODY if was_empty else req.PASS_THROUGH)


def _github_may_send(tool: Tool, compaction: Compaction, body: Json) -> bool:
    """Whether GitHub's description allows each of the values that keep this reply from being compacted."""
    return compaction.is_a_page(body) and any(
        all(shape.allows_at(place, value) for place, value in compaction.whole.misfits(body))
        for shape in shapes_of(endpoints_of(tool)[-1]).values()
    )


def _check_graphql(body: str) -> None:
    reply = parse(body)
    if reply is NOT_JSON:
        raise CallFails(failure(req.GRAPHQL_REPLY, "github_api_invalid_json: "))
    if isinstance(errors := lookup(reply, "errors"), list) and errors:
        raise CallFails(failure(req.GRAPHQL_REPLY, f"github_graphql_errors: {dump(errors)}"))


def source_sha(answer: Answer) -> str:
    """The commit that create_branch's look-up names."""
    reply = parse(body_of(answer))
    if reply is NOT_JSON:
        raise CallFails(failure(req.SOURCE_LOOKUP, "Invalid GitHub response for source ref: "))
    if not isinstance(sha := lookup(reply, "object.sha"), str):
        raise CallFails(failure(req.SOURCE_LOOKUP, "Source ref response missing object.sha"))
    return sha
