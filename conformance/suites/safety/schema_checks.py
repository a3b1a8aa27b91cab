"""Checks that a host enforces the input schema.

It sends params that the schema forbids but a guest would accept, so only the host can reject them.
"""

from collections.abc import Iterator
from functools import partial

from conformance.contract.model import Contract, Field, Tool
from conformance.contract.params import validate_params
from conformance.contract.predict import predict
from conformance.contract.requirements import guest
from conformance.contract.requirements import host as req
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json, dump
from conformance.core.messages import Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.providers.traffic import NOT_FOUND


class _SchemaSweep(CaseCheck):
    requirements = (req.SCHEMA_FIRST, guest.NO_REQUEST, guest.ANSWERS)


def schema_checks(contract: Contract) -> Iterator[Check]:
    for name, tool in contract.tools.items():
        if next(_cases(tool), None):
            yield _SchemaSweep(f"host/{name}/schema-first", name, partial(_cases, tool))


def _cases(tool: Tool) -> Iterator[Case]:
    for name, field in tool.fields.items():
        for value in _outside_the_schema(field):
            params = dump(tool.smallest | {name: value})
            validation = validate_params(tool, params)
            if validation.schema == "forbids" and not validation.errors:
                reply = Reply(NOT_FOUND.status, NOT_FOUND.body)
                yield predict(f"host/{tool.name}/schema-first", tool, params, [reply] * 10)


def _outside_the_schema(field: Field) -> list[Json]:
    match field.type:
        case "integer":
            return [0]
        case "string":
            return ["", "a" * ((field.max or 0) + 1)]
        case "object":
            return [field.sample | {"unknown": 1}]
        case "any":
            return ["text"]
        case _:
            return []
