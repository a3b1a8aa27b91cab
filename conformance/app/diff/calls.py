"""Finds the ways in which two guests differ on one call."""

import re
from collections.abc import Iterator

from conformance.app.diff.change import (
    Change,
    Section,
    Wording,
    accepts,
    before_and_after,
    conduct_line,
    cut,
    outcome_line,
)
from conformance.app.diff.outputs import output_changes
from conformance.app.diff.requests import leaves_the_endpoint, request_changes
from conformance.contract.model import Tool
from conformance.core.cases import Case, ExpectedFailure
from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import NOT_JSON, Json, parse
from conformance.core.messages import Failure, Success
from conformance.engine.judge import Observation

_REJECTS_LATE = (
    Wording(Section.REQUESTS, "makes a request before it rejects some input, in {tools}"),
    Wording(Section.REQUESTS, "no longer makes a request before it rejects some input, in {tools}"),
)
_RECOUNTS = (
    Wording(Section.REQUESTS, "makes more requests for some calls of {tools}"),
    Wording(Section.REQUESTS, "makes fewer requests for some calls of {tools}"),
)


def unusual_params(tool: Tool | None, case: Case) -> list[str] | None:
    """The params whose values are not the contract's examples, or None if the params are no object."""
    if not isinstance(params := parse(case.params), dict):
        return None
    fields = tool.fields if tool else {}
    return [name for name in params if tool and (name not in fields or params[name] != fields[name].sample)]


def changes_in(tool: Tool | None, case: Case, old: Observation, new: Observation) -> Iterator[Change]:
    conduct = before_and_after(conduct_line(old), conduct_line(new))
    one, other = old.outcome, new.outcome
    if isinstance(one, ImplementationFault) or isinstance(other, ImplementationFault):
        if not isinstance(one, ImplementationFault):
            yield Change(Wording(Section.ERRORS, "gives no outcome for some calls of {tools}"), conduct)
        elif not isinstance(other, ImplementationFault):
            yield Change(Wording(Section.ERRORS, "gives an outcome where it gave none in {tools}"), conduct)
        return
    unusual = unusual_params(tool, case)
    ends_alike = isinstance(one, Failure) and isinstance(other, Failure) and one.code == other.code
    if accepts(old) != accepts(new) and ends_alike:
        yield Change(_REJECTS_LATE[accepts(old)], conduct)
        return
    if accepts(old) != accepts(new):
        yield _acceptance_change(case, old, new)
        return
    for pair in zip(old.requests, new.requests, strict=False):
        yield from (changes := request_changes(case, *pair, parse(case.params) if unusual == [] else None))
        if any(map(leaves_the_endpoint, changes)):
            return
    if len(old.requests) != len(new.requests):  # the outcomes then rest on other replies
        yield Change(_RECOUNTS[len(old.requests) > len(new.requests)], conduct)
    elif isinstance(one, Success) and isinstance(other, Success):
        yield from output_changes(one.output, other.output)
    else:
        for wording, names in _error_changes(case, one, other):
            yield Change(wording, before_and_after(outcome_line(old), outcome_line(new)), names)


def _grounds(case: Case, rejection: Failure) -> frozenset[str]:
    errors = case.outcome.errors if case.rejects and isinstance(case.outcome, ExpectedFailure) else ()
    named = frozenset(error.requirement for error in errors if error.code == rejection.code)
    return named or frozenset([_word(rejection)])


def _acceptance_change(case: Case, old: Observation, new: Observation) -> Change:
    rejection = new.outcome if accepts(old) else old.outcome
    assert isinstance(rejection, Failure)
    template = (
        "rejects with {names} input that it accepted, in {tools}"
        if accepts(old)
        else "accepts input that it rejected with {names}, in {tools}"
    )
    grounds = _grounds(case, rejection)
    lines = before_and_after(conduct_line(old), conduct_line(new))
    return Change(Wording(Section.INPUTS, template, grounds=grounds), lines, (_word(rejection),))


def _word(failure: Failure) -> str:
    """The code of a failure, without the detail that varies from call to call."""
    code = failure.code or "no code"
    head, colon, _ = code.partition(":")
    return cut(head if colon and " " not in head else code)


def _detail(failure: Failure) -> Json:
    text = (failure.code or "").partition(":")[2]
    return text if (value := parse(text)) is NOT_JSON else value


def _family(word: str) -> str:
    return re.sub(r"(?<=status_)\d{3}", "NNN", word)


def _error_changes(
    case: Case, old: Success | Failure, new: Success | Failure
) -> Iterator[tuple[Wording, tuple[str, ...]]]:
    if isinstance(old, Success) or isinstance(new, Success):
        failure = old if isinstance(old, Failure) else new
        assert isinstance(failure, Failure)
        template = (
            "fails with {names} on some replies where it succeeded, in {tools}"
            if failure is new
            else "succeeds on some replies where it failed with {names}, in {tools}"
        )
        grounds = frozenset([_family(_word(failure))])
        yield Wording(Section.ERRORS, template, grounds=grounds), (_word(failure),)
        return
    one, other = _word(old), _word(new)
    errors = case.outcome.errors if isinstance(case.outcome, ExpectedFailure) else ()
    for head in (error.code for error in errors if error.code.endswith(": ")):
        if one.startswith(head) and other.startswith(head):  # a sentence, and then a detail
            one = other = head.removesuffix(": ")
    if one != other:
        if len({error.code for error in errors}) > 1:
            yield Wording(Section.ERRORS, "names another fault of an input that has several, in {tools}"), ()
        else:
            code = other if _family(one) == _family(other) or _family(one) == one else _family(other)
            template = "fails with {0} in place of {names} in {tools}"
            yield Wording(Section.ERRORS, template, (code,)), (one,)
        return
    if old.kind != new.kind:
        template = "gives {names} the kind {1}, not {0}, in {tools}"
        yield Wording(Section.ERRORS, template, (old.kind, new.kind)), (other,)
    if _detail(old) != _detail(new):
        yield Wording(Section.ERRORS, "words the detail of {names} differently in {tools}"), (other,)
    if old.message != new.message:
        verb = "adds a message to" if old.message is None else "changes the message of"
        verb = "drops the message of" if new.message is None else verb
        yield Wording(Section.ERRORS, verb + " {names} in {tools}"), (other,)
