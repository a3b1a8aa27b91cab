"""Validates the suite's own replies against GitHub's GraphQL schema."""

import graphql

from conformance.core.jsonvalue import NOT_JSON, differences, parse
from conformance.descriptions.graphql_api import pinned_schema
from tests.spec.openapi import error_problems
from tests.spec.problem import Problem


def reply_problems(request, reply):
    """`request` must be valid."""
    if reply.status >= 400:
        return error_problems(reply)
    if reply.status != 200:
        return [Problem("status", "undescribed", reply.status)]
    match parse(reply.body):
        case dict(body) if body and body.keys() <= {"data", "errors"}:
            return [*_errors_problems(body), *_data_problems(request, body)]
        case other:
            return [Problem("body", "not JSON") if other is NOT_JSON else Problem("body", "type", other)]


def _errors_problems(body):
    if "errors" not in body:
        return
    errors = body["errors"]
    if not (errors and isinstance(errors, list) and all(map(_has_message, errors))):
        yield Problem("body.errors", "type", errors)


def _has_message(error):
    return isinstance(error, dict) and isinstance(error.get("message"), str)


def _data_problems(request, body):
    """Data of the right shape comes out unchanged when the document is executed over it."""
    data = body.get("data")
    if data is None and "errors" in body:
        return
    document = graphql.parse(request.body["query"])
    result = graphql.execute_sync(pinned_schema(), document, data, variable_values=request.body["variables"])
    for difference in differences(result.data, data, "body.data"):
        yield Problem(difference.where, "type", difference.actual)
