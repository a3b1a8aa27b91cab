"""Replies on both sides of each rule in a contract's `failures`. The model says what must come of each."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from msgspec.structs import replace

from conformance.contract.failures import ANY_VALUE, MAX_MESSAGE, FailureRule
from conformance.contract.model import Tool
from conformance.contract.steps import Stage
from conformance.core.cases import Case
from conformance.core.messages import Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.answers import answered, error_reply

_COMMON_STATUSES = (403, 401, 404, 409, 422, 429, 500)
_OTHER_MESSAGE = "Something went wrong"


def failure_rule_checks(tool: Tool) -> Iterator[Check]:
    """A rule about the host needs no check of its own, because every tool meets each failure of the host."""
    rules = [rule for rule in tool.failures if not rule.host]
    for stage in tool.stages if rules else ():
        id = f"failures/{tool.name}/stated-rules{stage.suffix}"
        yield CaseCheck(id, tool.name, partial(_cases, id, stage, rules))


def _cases(id: str, stage: Stage, rules: list[FailureRule]) -> Iterator[Case]:
    replies = [reply for rule in rules for reply in _around(rule)]
    # A reply that meets two rules shows whether the guest tries them in order.
    replies += [_meeting(*pair) for pair in combinations(rules, 2)]
    # No rule makes a failure of a success, such as the last one before a rate limit.
    usual = stage.step.usual_reply
    replies += [replace(usual, headers=usual.headers | _headers(rule)) for rule in rules if rule.headers]
    return (answered(id, stage, reply) for reply in replies)


def _around(rule: FailureRule) -> Iterator[Reply]:
    """The reply that meets the rule, and replies that differ from it in one respect."""
    for status in dict.fromkeys((rule.status, *_COMMON_STATUSES)):
        if status:
            yield _meeting(replace(rule, status=status))
    for name, value in _headers(rule).items():
        others = {key: held for key, held in _headers(rule).items() if key != name}
        yield _meeting(replace(rule, headers=others))
        yield _meeting(replace(rule, headers=others | {name: f"1{value}"}))
    text = rule.message or _OTHER_MESSAGE
    for message in (f" Sorry: {text}. ", "x" * MAX_MESSAGE + text, text[:-1], text.swapcase(), None):
        yield _meeting(replace(rule, message=message))
    yield replace(_meeting(rule), body=text.encode())  # The words count only in the JSON key `message`.


def _meeting(*rules: FailureRule) -> Reply:
    """An error reply that meets these rules. Where they contradict each other, it meets the first."""
    status = next((rule.status for rule in rules if rule.status), _COMMON_STATUSES[0])
    message = "; ".join(rule.message for rule in rules if rule.message)
    reply = error_reply(status, message or _OTHER_MESSAGE)
    headers = {name: value for rule in reversed(rules) for name, value in _headers(rule).items()}
    # GitHub's descriptions need not list this status for the endpoint, so the reply counts as malformed.
    return replace(reply, headers=reply.headers | headers, malformed=True)


def _headers(rule: FailureRule) -> dict[str, str]:
    return {name.lower(): "1" if value == ANY_VALUE else value for name, value in rule.headers.items()}
