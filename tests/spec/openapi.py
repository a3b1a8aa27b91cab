"""GitHub's OpenAPI description at API version 2026-03-10, as a judge of requests and replies."""

import json
import re
from functools import cache
from urllib.parse import unquote

import json_merge_patch
import jsonpatch
import jsonpointer
from jsonschema import Draft7Validator, FormatChecker
from msgspec import UNSET

from conformance.core.jsonvalue import NOT_JSON, parse
from conformance.suites.recordings.archives import members
from conformance.suites.recordings.pins import pins
from tests.built_in import CONTRACT
from tests.spec.problem import Problem

API_VERSION = CONTRACT.api.headers["x-github-api-version"]
JOB_LOGS = "actions/download-job-logs-for-workflow-run"

# Naming the formats fails at once where the library that checks one is not installed.
FORMATS = FormatChecker(["date-time", "uri"])
FORMATS.checks("int64")(lambda value: type(value) is not int or -(2**63) <= value < 2**63)


@cache
def description():
    [(_, data)] = members(pins().specs["openapi"], r"generated/(api\.github\.com)\.json")
    return json.loads(data, object_hook=_at_api_version)


def _at_api_version(node):
    for change in node.pop("x-github-breaking-changes", ()):
        if change["version"] <= API_VERSION:
            apply = jsonpatch.apply_patch if isinstance(change["patch"], list) else json_merge_patch.merge
            node = apply(node, change["patch"])
    return node


def resolve(node):
    while "$ref" in node:
        node = jsonpointer.resolve_pointer(description(), node["$ref"].removeprefix("#"))
    return node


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
    return {"if": {"type": "null"}, "else": schema} if node.get("nullable") is True else schema


def _schema_problems(schema, value, where):
    for error in Draft7Validator(_json_schema(schema), format_checker=FORMATS).iter_errors(value):
        yield Problem(where + error.json_path[1:], error.validator, error.instance)


@cache
def _routes(method):
    """The most literal first, so that `/commits/{ref}/status` wins over `/commits/{ref}`."""
    routes = []
    for template, item in description()["paths"].items():
        if operation := item.get(method.lower()):
            parameters = [resolve(parameter) for parameter in operation.get("parameters", ())]
            slashed = {parameter["name"] for parameter in parameters if parameter.get("x-multi-segment")}
            pattern = "".join(
                f"({'.+' if piece in slashed else '[^/]+'})" if index % 2 else re.escape(piece)
                for index, piece in enumerate(re.split("[{}]", template))
            )
            routes.append((template, re.compile(pattern), operation | {"parameters": parameters}))
    return sorted(routes, key=lambda route: route[0].count("{") - route[0].count("/"))


@cache
def operation_for(method, path):
    """The operation and its decoded path values, or None."""
    for template, pattern, operation in _routes(method):
        if match := pattern.fullmatch(path):
            names = re.findall("{(.+?)}", template)
            return operation, dict(zip(names, map(unquote, match.groups()), strict=True))
    return None


def request_problems(request):
    found = operation_for(request.method, request.path)
    if found is None:
        return [Problem("endpoint", "undescribed", f"{request.method} {request.path}")]
    operation, path_values = found
    return [
        *([Problem("endpoint", "deprecated", request.path)] if operation.get("deprecated") else []),
        *_parameter_problems(operation, "path", path_values),
        *_parameter_problems(operation, "query", request.query),
        *_body_problems(operation, request.body),
    ]


def _parameter_problems(operation, place, sent):
    described = {each["name"]: each for each in operation["parameters"] if each["in"] == place}
    for name, parameter in described.items():
        if parameter.get("required") and name not in sent:
            yield Problem(f"{place}.{name}", "required")
    for name, text in sent.items():
        if name not in described:
            yield Problem(f"{place}.{name}", "undescribed", text)
            continue
        schema = resolve(described[name]["schema"])
        typed = schema.get("type") in ("integer", "boolean") and parse(text) is not NOT_JSON
        yield from _schema_problems(schema, parse(text) if typed else text, f"{place}.{name}")


def _body_problems(operation, body):
    described = resolve(operation.get("requestBody", {}))
    if body is UNSET:
        if described.get("required"):
            yield Problem("body", "required")
    elif not described:
        yield Problem("body", "undescribed", body)
    else:
        schema = described["content"]["application/json"]["schema"]
        yield from _schema_problems(schema, body, "body")
        yield from _undescribed_fields([schema], body, "body")


def _undescribed_fields(schemas, value, where):
    """GitHub's schemas are open, so a misspelt field would pass them."""
    branches = [branch for schema in schemas for branch in _branches(schema)]
    if isinstance(value, list):
        items = [branch["items"] for branch in branches if "items" in branch]
        for index, item in enumerate(value):
            yield from _undescribed_fields(items, item, f"{where}[{index}]")
    elif isinstance(value, dict) and not any(branch.get("additionalProperties") for branch in branches):
        for key, item in value.items():
            if known := [each["properties"][key] for each in branches if key in each.get("properties", ())]:
                yield from _undescribed_fields(known, item, f"{where}.{key}")
            else:
                yield Problem(f"{where}.{key}", "undescribed", item)


def _branches(schema):
    schema = resolve(schema)
    yield schema
    for keyword in ("oneOf", "anyOf", "allOf"):
        for branch in schema.get(keyword, ()):
            yield from _branches(branch)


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
    return list(_schema_problems(content["application/json"]["schema"], value, "body"))
