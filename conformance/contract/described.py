"""Looks up the reply to a step in GitHub's API descriptions, which are its OpenAPI and GraphQL schemas."""

from itertools import islice
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from conformance.contract.compaction import WrongShape
from conformance.contract.fixtures import Fixture
from conformance.contract.requests import PLACEHOLDER, RequestTemplate
from conformance.core.jsonvalue import ABSENT, Json, with_value
from conformance.core.messages import Reply
from conformance.core.shape import Parts, Shape

if TYPE_CHECKING:
    from conformance.contract.steps import Step
    from conformance.descriptions.rest import Operation

SOURCE = "GitHub's description"
_MAP_ENTRIES = 3


def operation_of(step: "Step", request: RequestTemplate) -> "Operation | None":
    """Finds the REST operation that this request reaches when the call has only its required params."""
    if step.external or step.graphql:
        return None
    # Imported here because most commands need no description.
    from conformance.descriptions.rest import pinned

    fields, given = step.tool.fields, step.tool.defaults | step.tool.params_for(request)
    enums = {name: given[name] for name in request.path_fields if name in given and fields[name].values}
    path = PLACEHOLDER.sub(lambda name: enums.get(name[1], name[0]), request.path)
    return pinned().for_headers(step.tool.api.headers).find(request.method, path)


def reply_shapes(step: "Step", request: RequestTemplate) -> dict[int, Shape]:
    """Returns the shape of each successful JSON reply by status, or nothing for an undescribed request."""
    if step.graphql:
        from conformance.descriptions import graphql_api

        schema = graphql_api.schema_for(step.graphql, step.tool.api.graphql_schema)
        return {200: graphql_api.reply_shape(schema, step.graphql)} if schema else {}
    operation = None if step.is_text else operation_of(step, request)
    if operation is None:
        return {}
    example = msgspec.json.decode(operation.entry.example)
    return {status: _with_entries(shape, example) for status, shape in operation.replies.items()}


def _with_entries(shape: Shape, example: Json) -> Shape:
    """Gives each map in a shape, such as a gist's files, the keys of GitHub's example as its fields."""

    def read_parts() -> Parts:
        if isinstance(example, list):
            return Parts(members=(_with_entries(shape.item, example[0]),))
        fields = shape.fields
        if (entry := shape.parts.map_entry) and isinstance(shape.keywords.get("additionalProperties"), dict):
            fields = dict.fromkeys(islice(example, _MAP_ENTRIES), replace(entry[1], optional=True))
        return Parts({key: _with_entries(inner, example.get(key)) for key, inner in fields.items()})

    has_parts = example and shape.kind in ("array", "object") and shape.has_type_of(example)
    return replace(shape, read_parts=read_parts) if has_parts else shape


def typical_reply(step: "Step", request: RequestTemplate) -> Reply | None:
    """Returns GitHub's example reply, fitted to its schema, or None if the tool could not succeed with it."""
    operation, compaction = operation_of(step, request), step.tool.compaction if step.is_last else None
    if not (shapes := reply_shapes(step, request)):
        is_empty = operation and operation.entry.replies and not any(operation.entry.replies.values())
        if operation and is_empty and not (compaction or step.takes or step.is_text):
            return Reply(min(operation.entry.replies), source=SOURCE)
        return None
    status, shape = next(iter(shapes.items()))
    example = msgspec.json.decode(operation.entry.example) if operation else None
    # A null or an empty list would hide the fields that the tool reads.
    is_maximal = example is None or bool(compaction or step.takes)
    body: Json = shape.example(ABSENT if example is None else example, maximal=is_maximal)
    for capture in step.takes.values():
        if capture.value_in(body) is ABSENT:
            return None
        body = with_value(body, capture.place, capture.value_in(step.reply_body_with({})))
    try:
        if compaction:
            compaction.apply(body)
    except WrongShape:
        return None
    return Fixture(status, json=body).as_reply(SOURCE)
