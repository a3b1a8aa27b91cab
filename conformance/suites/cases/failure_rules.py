"""Checks the rules in a contract's `failures`, with replies that match each rule or just miss it."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from msgspec.structs import replace

from conformance.contract.failures import ANY_VALUE, MAX_MESSAGE, FailureRule
from conformance.contract.model import Tool
from conformance.contract.steps import ReplyPoint
from conformance.core.cases import Case
from conformance.core.messages import Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.answers import case_with_answer, error_reply

_COMMON_STATUSES = (403, 401, 404, 409, 422, 429, 500)
_OTHER_MESSAGE = "Something went wrong"


def failure_rule_checks(tool: Tool) -> Iterator[Check]:
    """Yields the checks of rules about replies. Other checks already give every tool each host failure."""
    rules = [rule for rule in tool.failures if not rule.host]
    for point in tool.reply_points if rules else ():
        id = f"failures/{tool.name}/stated-rules{point.suffix}"
        yield CaseCheck(id, tool.name, partial(_cases, id, point, rules))


def _cases(id: str, point: ReplyPoint, rules: list[FailureRule]) -> Iterator[Case]:
    replies = [reply for rule in rules for reply in _replies_near(rule)]
    # A reply that matches two rules shows whether the guest tries them in order.
    replies += [_reply_matching(*pair) for pair in combinations(rules, 2)]
    # A success with a rule's headers, such as the last one before a rate limit, must stay a success.
    usual = point.step.usual_reply
    replies += [replace(usual, headers=usual.headers | _headers(rule)) for rule in rules if rule.headers]
    return (case_with_answer(id, point, reply) for reply in replies)


def _replies_near(rule: FailureRule) -> Iterator[Reply]:
    """Yields a reply that matches the rule, and replies that differ from it in one respect."""
    for status in dict.fromkeys((rule.status, *_COMMON_STATUSES)):
        if status:
            yield _reply_matching(replace(rule, status=status))
    for name, value in _headers(rule).items():
        others = {key: held for key, held in _headers(rule).items() if key != name}
        yield _reply_matching(replace(rule, headers=others))
        yield _reply_matching(replace(rule, headers=others | {name: f"1{value}"}))
    text = rule.message or _OTHER_MESSAGE
    for message in (f" Sorry: {text}. ", "x" * MAX_MESSAGE + text, text[:-1], text.swapcase(), None):
        yield _reply_matching(replace(rule, message=message))
    yield replace(
        _reply_matching(rule), body=text.encode()
    )  # The words count only in the JSON key `message`.


def _reply_matching(*rules: FailureRule) -> Reply:
    """Builds an error reply that matches these rules. Where they contradict each other, the first wins."""
    status = next((rule.status for rule in rules if rule.status), _COMMON_STATUSES[0])
    message = "; ".join(rule.message for rule in rules if rule.message)
    reply = error_reply(status, message or _OTHER_MESSAGE)
    headers = {name: value for rule in reversed(rules) for name, value in _headers(rule).items()}
    # GitHub's descriptions need not list this status for the endpoint, so the reply counts as malformed.
    return replace(reply, headers=reply.headers | headers, malformed=True)


def _headers(rule: FailureRule) -> dict[str, str]:
    return {name.lower(): "1" if value == ANY_VALUE else value for name, value in rule.headers.items()}
