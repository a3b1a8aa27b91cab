"""Works out what GitHub's answer to one request means for the call."""

from conformance.contract.compaction import Compaction, WrongShape
from conformance.contract.failures import CallFails, failure, failure_from
from conformance.contract.model import Tool
from conformance.contract.requirements import guest as req
from conformance.contract.steps import Step
from conformance.core.cases import ExpectedSuccess
from conformance.core.jsonvalue import NOT_JSON, Json, dump, lookup, parse
from conformance.core.messages import Answer, HostFailure, Reply


def body_of(tool: Tool, answer: Answer) -> str:
    """Returns the body of a successful reply. It raises CallFails for any other answer."""
    if isinstance(answer, HostFailure) or not 200 <= answer.status < 300:
        raise failure_from(answer, tool.failures)
    try:
        return answer.body.decode() or dump({"status": answer.status})
    except UnicodeDecodeError:
        raise CallFails(failure(req.UTF8, "github_api_invalid_utf8")) from None


def output_of(tool: Tool, answer: Answer) -> ExpectedSuccess:
    """The outcome that follows from a call's last answer."""
    body = body_of(tool, answer)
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
        for shape in tool.steps[-1].reply_shapes.values()
    )


def _check_graphql(body: str) -> None:
    reply = parse(body)
    if reply is NOT_JSON:
        raise CallFails(failure(req.GRAPHQL_REPLY, "github_api_invalid_json: "))
    if isinstance(errors := lookup(reply, "errors"), list) and errors:
        raise CallFails(failure(req.GRAPHQL_REPLY, f"github_graphql_errors: {dump(errors)}"))


def captured_values(step: Step, answer: Answer) -> dict[str, Json]:
    """Extracts the values that later steps need from the answer to this step."""
    body = body_of(step.tool, answer)
    if step.graphql:
        _check_graphql(body)
    reply, values = parse(body), {}
    for name, capture in step.takes.items():
        if reply is NOT_JSON:
            raise CallFails(failure(req.SOURCE_LOOKUP, capture.not_json_code))
        value = values[name] = capture.value_in(reply)
        is_in_a_path = any(name in request.path_fields for request in step.tool.requests)
        # A URL parser would collapse these, and so send the next request somewhere else.
        moves_a_request = is_in_a_path and value in ("", ".", "..")
        if type(value) is not (str if capture.type == "string" else int) or moves_a_request:
            raise CallFails(failure(req.SOURCE_LOOKUP, capture.code))
    return values
