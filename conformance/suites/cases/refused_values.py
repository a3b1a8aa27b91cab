"""Checks calls with realistic values that GitHub refuses.

After a 404 for `v1.2.0` or `ci.yaml`, a guest must not try again with a guess at another name.
"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice

from msgspec.structs import replace

from conformance.contract import Tool
from conformance.contract.model import Params
from conformance.core.cases import Case
from conformance.core.jsonvalue import dump
from conformance.core.messages import Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.answers import case_with_answer, endpoint_errors, error_reply
from conformance.suites.cases.real_values import FREE_TEXT_POOLS, pool_named, subjects_of, with_valid_changes

_CALLS_WITH_EVERY_ERROR = 3
"""The number of calls that get every error. Each later call gets one, a 404 if the tool looks up a name."""


def refused_value_checks(tool: Tool) -> Iterator[Check]:
    if tool.access != "local" and tool.fields:
        id = f"failures/{tool.name}/real-values"
        yield CaseCheck(id, tool.name, partial(_refused_cases, id, tool))


def _refused_cases(id: str, tool: Tool) -> Iterator[Case]:
    missing, own, points = error_reply(404, "Not Found"), endpoint_errors(tool), tool.reply_points
    field_errors = [
        _validation_error_for(name)
        for name in tool.maximal
        if tool.access == "write" and not _in_path(tool, name)
    ]
    looks_up_a_name = len(points) > 1 or any(_in_path(tool, name) for name in _naming_params(tool))
    in_turn = cycle([*own, *field_errors] or [missing])
    for number, params in enumerate(islice(_calls(tool), _CALLS_WITH_EVERY_ERROR if tool.alias_of else None)):
        if number < _CALLS_WITH_EVERY_ERROR:
            errors = [missing, *own, *(() if number else field_errors)]
        else:
            errors = [missing if looks_up_a_name else next(in_turn)]
        for error in errors:
            point = points[0] if error is missing or tool.access == "read" else points[-1]
            yield case_with_answer(id, point, _quoting_params(error, tool, params), params)


def _naming_params(tool: Tool) -> list[str]:
    """The params that hold the name of something other than the repository."""
    names = (
        name for name, subject in subjects_of(tool).items() if subject not in (*FREE_TEXT_POOLS, "number")
    )
    return [name for name in names if tool.fields[name].form != "name"]


def _calls(tool: Tool) -> Iterator[Params]:
    """Yields calls in which all params step through their pools. `owner` and `repo` get only a few values."""
    subjects = {name: each for name, each in subjects_of(tool).items() if each != "number"}
    pools = {name: pool_named(subject) for name, subject in subjects.items()}
    own = _naming_params(tool)
    seen = set()
    for number in range(max((len(pools[name]) for name in own), default=1)):
        changes: Params = {}
        for place, (name, pool) in enumerate(pools.items()):
            if name in own or number < _CALLS_WITH_EVERY_ERROR:
                # Two params with one subject, such as a head and a base, get different values.
                value = pool[(number + [*subjects.values()][:place].count(subjects[name])) % len(pool)]
                changes[name] = [value] if tool.fields[name].type == "names" else value
        if (text := dump(params := with_valid_changes(tool, tool.maximal, changes))) not in seen:
            seen.add(text)
            yield params


def _in_path(tool: Tool, name: str) -> bool:
    return tool.graphql is not None or any(name in each.path_fields for each in tool.steps[-1].requests)


def _validation_error_for(name: str) -> Reply:
    return error_reply(422, "Validation Failed", [{"resource": "Item", "code": "invalid", "field": name}])


def _quoting_params(error: Reply, tool: Tool, params: Params) -> Reply:
    """Returns the error with the call's own refs and paths in place of the examples that its text quotes."""
    body = error.body
    for name, subject in subjects_of(tool).items():
        if subject in ("ref", "path"):
            sample, given = (dump(each[name])[1:-1].encode() for each in (tool.maximal, params))
            body = body.replace(b" " + sample, b" " + given)
    return replace(error, body=body)
