"""Has GitHub refuse real values. After a 404 for `v1.2.0` or `ci.yaml`, a guest must not try a guess."""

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
from conformance.suites.cases.answers import answered, error_reply, own_errors
from conformance.suites.cases.real_values import WRITTEN, pool_named, subjects_of, with_valid

_COMMONEST = 3
"""So many values of a pool get every error. Each later one gets one, which is a 404 if it is in the path."""


def refused_value_checks(tool: Tool) -> Iterator[Check]:
    if tool.access != "local" and tool.fields:
        id = f"failures/{tool.name}/real-values"
        yield CaseCheck(id, tool.name, partial(_refused, id, tool))


def _refused(id: str, tool: Tool) -> Iterator[Case]:
    missing, own, stages = error_reply(404, "Not Found"), own_errors(tool), tool.stages
    blames = [_blaming(name) for name in tool.maximal if tool.access == "write" and not _in_path(tool, name)]
    is_sought = len(stages) > 1 or any(_in_path(tool, name) for name in _own_names(tool))
    in_turn = cycle([*own, *blames] or [missing])
    for number, params in enumerate(islice(_calls(tool), _COMMONEST if tool.alias_of else None)):
        if number < _COMMONEST:
            errors = [missing, *own, *(() if number else blames)]
        else:
            errors = [missing if is_sought else next(in_turn)]
        for error in errors:
            stage = stages[0] if error is missing or tool.access == "read" else stages[-1]
            yield answered(id, stage, _naming(error, tool, params), params)


def _own_names(tool: Tool) -> list[str]:
    """The params that hold the name of something other than the repository."""
    names = (name for name, subject in subjects_of(tool).items() if subject not in (*WRITTEN, "number"))
    return [name for name in names if tool.fields[name].form != "name"]


def _calls(tool: Tool) -> Iterator[Params]:
    """All params step through their pools together. `owner` and `repo` get only their first few values."""
    subjects = {name: each for name, each in subjects_of(tool).items() if each != "number"}
    pools = {name: pool_named(subject) for name, subject in subjects.items()}
    own = _own_names(tool)
    seen = set()
    for number in range(max((len(pools[name]) for name in own), default=1)):
        changes: Params = {}
        for place, (name, pool) in enumerate(pools.items()):
            if name in own or number < _COMMONEST:
                # Two params of one subject, such as a head and a base, differ.
                value = pool[(number + [*subjects.values()][:place].count(subjects[name])) % len(pool)]
                changes[name] = [value] if tool.fields[name].type == "names" else value
        if (text := dump(params := with_valid(tool, tool.maximal, changes))) not in seen:
            seen.add(text)
            yield params


def _in_path(tool: Tool, name: str) -> bool:
    return tool.graphql is not None or any(name in each.path_fields for each in tool.steps[-1].requests)


def _blaming(name: str) -> Reply:
    return error_reply(422, "Validation Failed", [{"resource": "Item", "code": "invalid", "field": name}])


def _naming(error: Reply, tool: Tool, params: Params) -> Reply:
    """Where the error's text holds a param's example, this puts the call's own value in its place."""
    body = error.body
    for name, subject in subjects_of(tool).items():
        if subject in ("ref", "path"):
            sample, given = (dump(each[name])[1:-1].encode() for each in (tool.maximal, params))
            body = body.replace(b" " + sample, b" " + given)
    return replace(error, body=body)
