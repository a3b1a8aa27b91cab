"""Validates the suite's own replies against GitHub's OpenAPI description, as it was published."""

from functools import cache

from jsonschema_rs import Draft7Validator, ValidationError

from conformance.core.jsonvalue import NOT_JSON, dump, parse
from conformance.descriptions.index import resolved
from conformance.descriptions.rest import pinned
from tests.built_in import CONTRACT
from tests.spec import write_index
from tests.spec.problem import Problem

API_VERSION = CONTRACT.api.headers["x-github-api-version"]
JOB_LOGS = "actions/download-job-logs-for-workflow-run"

# GitHub's own addresses break the format `email`, as in 49699333+dependabot[bot]@users.noreply.github.com.
FORMATS = {"email": lambda text: True}


def description():
    return write_index.description(API_VERSION)


def resolve(node):
    return resolved(description(), node)


@cache
def _referenced_schema(reference):
    return _json_schema(resolve({"$ref": reference}))


def _json_schema(node):
    """Inlines references. `nullable` admits null beside `enum` and `allOf` too, as GitHub means it."""
    if isinstance(node, list):
        return [_json_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        schema = _referenced_schema(node["$ref"])
    else:
        schema = {key: _json_schema(value) for key, value in node.items()}
    if node.get("format") == "int64":
        schema = schema | {"minimum": -(2**63), "maximum": 2**63 - 1}
    return {"if": {"type": "null"}, "else": schema} if node.get("nullable") is True else schema


@cache
def _validator(schema_text):
    return Draft7Validator(_json_schema(parse(schema_text)), formats=FORMATS, validate_formats=True)


def _first_problem(schema, body):
    """Listing every problem of a long malformed page would take most of these tests' time."""
    try:
        _validator(dump(schema)).validate(body)
    except ValidationError as error:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.instance_path)
        return [Problem("body" + "".join(steps), error.schema_path[-1], error.instance)]
    return []


@cache
def operation_for(method, path):
    entry = pinned().for_headers(CONTRACT.api.headers).find(method, path).entry
    return description()["paths"][entry.path][method.lower()]


def success_schemas(operation):
    """By status, for the default media type."""
    contents = {status: resolve(each).get("content", {}) for status, each in operation["responses"].items()}
    return {
        status: content["application/json"]["schema"]
        for status, content in contents.items()
        if status.startswith("2") and content
    }


def reply_problems(operation, reply):
    if operation["operationId"] == JOB_LOGS and reply.status == 200:
        return []  # the API answers 302, and storage then sends any text
    own = operation["responses"].get(str(reply.status))
    if reply.status >= 400:
        return error_problems(reply, *([own] if own else []))
    return _content_problems(own, reply.body) if own else [Problem("status", "undescribed", reply.status)]


def error_problems(reply, *own):
    """An operation lists few of its errors (most omit even 401), so the shared shapes count for all."""
    names = ("validation_failed", "validation_failed_simple") if reply.status == 422 else ("not_found",)
    shared = [description()["components"]["responses"][name] for name in names]
    return min((_content_problems(response, reply.body) for response in (*shared, *own)), key=len)


def _content_problems(response, body):
    content = resolve(response).get("content", {})
    if "application/json" not in content:
        return [Problem("body", "undescribed", len(body))] if body else []
    value = parse(body)
    if value is NOT_JSON:
        return [Problem("body", "not JSON", body[:80].decode(errors="replace"))]
    return _first_problem(content["application/json"]["schema"], value)
