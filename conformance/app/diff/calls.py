"""Finds the ways in which two guests differ on one call."""

import re
from collections.abc import Iterator

from conformance.app.diff.change import (
    Change,
    ChangeKind,
    Section,
    accepts,
    before_and_after,
    behaviour_line,
    cut,
    outcome_line,
)
from conformance.app.diff.outputs import output_changes
from conformance.app.diff.requests import changes_endpoint, request_changes
from conformance.contract.model import Tool
from conformance.core.cases import Case, ExpectedFailure
from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import NOT_JSON, Json, parse
from conformance.core.messages import Failure, Success
from conformance.engine.judge import Observation

# Each pair below is indexed by a boolean that says in which direction the change goes.
_REJECTS_LATE = (
    ChangeKind(Section.REQUESTS, "makes a request before it rejects some input, in {tools}"),
    ChangeKind(Section.REQUESTS, "no longer makes a request before it rejects some input, in {tools}"),
)
_REQUEST_COUNT_CHANGES = (
    ChangeKind(Section.REQUESTS, "makes more requests for some calls of {tools}"),
    ChangeKind(Section.REQUESTS, "makes fewer requests for some calls of {tools}"),
)


def unusual_params(tool: Tool | None, case: Case) -> list[str] | None:
    """Returns the params whose values differ from the contract's examples, or None for a non-object."""
    if not isinstance(params := parse(case.params), dict):
        return None
    fields = tool.fields if tool else {}
    return [name for name in params if tool and (name not in fields or params[name] != fields[name].sample)]


def changes_in(tool: Tool | None, case: Case, old: Observation, new: Observation) -> Iterator[Change]:
    behaviour = before_and_after(behaviour_line(old), behaviour_line(new))
    one, other = old.outcome, new.outcome
    if isinstance(one, ImplementationFault) or isinstance(other, ImplementationFault):
        if not isinstance(one, ImplementationFault):
            yield Change(ChangeKind(Section.ERRORS, "gives no outcome for some calls of {tools}"), behaviour)
        elif not isinstance(other, ImplementationFault):
            yield Change(
                ChangeKind(Section.ERRORS, "gives an outcome where it gave none in {tools}"), behaviour
            )
        return
    unusual = unusual_params(tool, case)
    fails_with_same_code = isinstance(one, Failure) and isinstance(other, Failure) and one.code == other.code
    if accepts(old) != accepts(new) and fails_with_same_code:
        yield Change(_REJECTS_LATE[accepts(old)], behaviour)
        return
    if accepts(old) != accepts(new):
        yield _acceptance_change(case, old, new)
        return
    for pair in zip(old.requests, new.requests, strict=False):
        yield from (changes := request_changes(case, *pair, parse(case.params) if unusual == [] else None))
        if any(map(changes_endpoint, changes)):
            return
    # Guests that made different numbers of requests got different replies, so only the numbers are compared.
    if len(old.requests) != len(new.requests):
        yield Change(_REQUEST_COUNT_CHANGES[len(old.requests) > len(new.requests)], behaviour)
    elif isinstance(one, Success) and isinstance(other, Success):
        yield from output_changes(one.output, other.output)
    else:
        for kind, names in _error_changes(case, one, other):
            yield Change(kind, before_and_after(outcome_line(old), outcome_line(new)), names)


def _rejection_rules(case: Case, rejection: Failure) -> frozenset[str]:
    """Returns the requirements that justify a rejection or, if the case names none, its error code."""
    errors = case.outcome.errors if case.rejects and isinstance(case.outcome, ExpectedFailure) else ()
    named = frozenset(error.requirement for error in errors if error.code == rejection.code)
    return named or frozenset([_short_code(rejection)])


def _acceptance_change(case: Case, old: Observation, new: Observation) -> Change:
    rejection = new.outcome if accepts(old) else old.outcome
    assert isinstance(rejection, Failure)
    template = (
        "rejects with {names} input that it accepted, in {tools}"
        if accepts(old)
        else "accepts input that it rejected with {names}, in {tools}"
    )
    distinguished_by = _rejection_rules(case, rejection)
    lines = before_and_after(behaviour_line(old), behaviour_line(new))
    return Change(
        ChangeKind(Section.INPUTS, template, distinguished_by=distinguished_by),
        lines,
        (_short_code(rejection),),
    )


def _short_code(failure: Failure) -> str:
    """Returns the code of a failure without the detail that varies from call to call."""
    code = failure.code or "no code"
    head, colon, _ = code.partition(":")
    return cut(head if colon and " " not in head else code)


def _detail(failure: Failure) -> Json:
    text = (failure.code or "").partition(":")[2]
    return text if (value := parse(text)) is NOT_JSON else value


def _code_without_status(word: str) -> str:
    return re.sub(r"(?<=status_)\d{3}", "NNN", word)


def _error_changes(
    case: Case, old: Success | Failure, new: Success | Failure
) -> Iterator[tuple[ChangeKind, tuple[str, ...]]]:
    if isinstance(old, Success) or isinstance(new, Success):
        failure = old if isinstance(old, Failure) else new
        assert isinstance(failure, Failure)
        template = (
            "fails with {names} on some replies where it succeeded, in {tools}"
            if failure is new
            else "succeeds on some replies where it failed with {names}, in {tools}"
        )
        distinguished_by = frozenset([_code_without_status(_short_code(failure))])
        yield ChangeKind(Section.ERRORS, template, distinguished_by=distinguished_by), (_short_code(failure),)
        return
    one, other = _short_code(old), _short_code(new)
    errors = case.outcome.errors if isinstance(case.outcome, ExpectedFailure) else ()
    for head in (error.code for error in errors if error.code.endswith(": ")):
        # Such a code is a fixed sentence, which is followed by a varying detail.
        if one.startswith(head) and other.startswith(head):
            one = other = head.removesuffix(": ")
    if one != other:
        if len({error.code for error in errors}) > 1:
            yield (
                ChangeKind(
                    Section.ERRORS, "gives another error for an input with several faults, in {tools}"
                ),
                (),
            )
        else:
            code = (
                other
                if _code_without_status(one) == _code_without_status(other)
                or _code_without_status(one) == one
                else _code_without_status(other)
            )
            template = "fails with {0} in place of {names} in {tools}"
            yield ChangeKind(Section.ERRORS, template, (code,)), (one,)
        return
    if old.kind != new.kind:
        template = "gives {names} the kind {1}, not {0}, in {tools}"
        yield ChangeKind(Section.ERRORS, template, (old.kind, new.kind)), (other,)
    if _detail(old) != _detail(new):
        yield ChangeKind(Section.ERRORS, "words the detail of {names} differently in {tools}"), (other,)
    if old.message != new.message:
        verb = "adds a message to" if old.message is None else "changes the message of"
        verb = "drops the message of" if new.message is None else verb
        yield ChangeKind(Section.ERRORS, verb + " {names} in {tools}"), (other,)
