"""GitHub's GraphQL schema, as a judge of documents, variables and replies."""

from functools import cache

import graphql

from conformance.core.jsonvalue import NOT_JSON, differences, parse
from conformance.suites.recordings.archives import members
from conformance.suites.recordings.pins import pins
from tests.spec.openapi import error_problems
from tests.spec.problem import Problem

RULES = (*graphql.specified_rules, graphql.NoDeprecatedCustomRule)


@cache
def schema():
    [(_, data)] = members(pins().specs["graphql"], r"(schema)\.graphql")
    return graphql.build_schema(data.decode(), assume_valid=True, no_location=True)


@cache
def _document(text):
    document = graphql.parse(text)
    errors = graphql.validate(schema(), document, RULES)
    return document, [Problem("query", "invalid", error.message) for error in errors]


def request_problems(request):
    document, problems = _document(request.body["query"])
    if problems:
        return problems
    sent = request.body["variables"]
    declared = {each.variable.name.value: each for each in document.definitions[0].variable_definitions}
    problems = [Problem(f"variables.{name}", "undescribed", sent[name]) for name in sent.keys() - declared]
    for name, definition in declared.items():
        if isinstance(graphql.get_variable_values(schema(), [definition], sent), list):
            problems.append(Problem(f"variables.{name}", "type", sent.get(name)))
    return problems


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
    document, _ = _document(request.body["query"])
    result = graphql.execute_sync(schema(), document, data, variable_values=request.body["variables"])
    for difference in differences(result.data, data, "body.data"):
        yield Problem(difference.where, "type", difference.actual)
