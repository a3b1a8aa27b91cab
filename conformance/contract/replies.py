"""Contract section 4: what an answer means."""

from conformance.cases.model import ExpectedFailure, ExpectedSuccess, Fault
from conformance.contract.catalogue import Tool
from conformance.contract.characters import WHITESPACE
from conformance.contract.compaction import WrongShape, compact_pull_requests, compact_search
from conformance.contract.failures import failure, host_failure
from conformance.contract.requirements import guest as req
from conformance.jsonvalue import NOT_JSON, dump, lookup, parse
from conformance.messages import Answer, HostFailure, Reply

MAX_MESSAGE = 512

_COMPACTIONS = {
    "list_pull_requests": (compact_pull_requests, req.COMPACT_PULLS),
    "search_issues_pull_requests": (compact_search, req.COMPACT_SEARCH),
}


class CallFails(Exception):
    def __init__(self, fault: Fault, message: str | None = None) -> None:
        self.expected = ExpectedFailure((fault,), message)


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
    if tool.canonical in _COMPACTIONS:
        compact, requirement = _COMPACTIONS[tool.canonical]
        try:
            return ExpectedSuccess(dump(compact(parse(body))), requirement)
        except WrongShape:
            raise CallFails(failure(req.COMPACT_SHAPE, "github_api_invalid_response")) from None
    if tool.name == "get_job_logs":
        return ExpectedSuccess(dump(body), req.EMPTY_BODY if was_empty else req.JOB_LOGS)
    if tool.graphql:
        _check_graphql(body)
    return ExpectedSuccess(body, req.EMPTY_BODY if was_empty else req.PASS_THROUGH)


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
