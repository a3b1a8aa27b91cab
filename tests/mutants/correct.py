"""Correct guests that are spelled unlike the reference. Together they use all that section 9 leaves free."""

import json
import re

import msgspec
from jsonschema import Draft202012Validator

from reference_impl.guest.declaration import PARAMETER_ALIASES
from reference_impl.guest.failures import CallFailed
from reference_impl.guest.schema import input_schema
from reference_impl.guest.shapes import Choice, ListOf, Record
from reference_impl.guest.tools import TOOLS
from tests.mutants.wrappers import Wrapped, edit_at, failure, on, reference

_FREE_DETAIL = re.compile(r"(github_api_invalid_json|Invalid GitHub response for source ref): .*", re.DOTALL)
_THREAD_FRAGMENT = " fragment Thread on PullRequestReviewThread { isResolved, id }"


def _reordered(text, end="", **style):
    """The same JSON value with its keys backwards and other white space. Any other text stays as it is."""
    try:
        msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text
    backwards = json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(dict(pairs).items())))
    return json.dumps(backwards, **style) + end


def _respelled_url(url):
    path, mark, query = re.sub("%[0-9A-F]{2}", lambda escape: escape[0].lower(), url).partition("?")
    query = "&".join(reversed(query.replace("%20", "+").split("&")))
    return (path + mark + query).replace("%7e", "~")


def _respelled_graphql(body):
    sent = json.loads(body)
    query = re.sub(r"^(query|mutation)", r"# a comment\n\1 Named", sent["query"]).replace("$", "$the_")
    query = query.replace("{ id isResolved }", "{ ...Thread }") + _THREAD_FRAGMENT
    variables = {name: sent["variables"].get(name) for name in re.findall(r"\$the_(\w+):", query)}
    renamed = {f"the_{name}": value for name, value in variables.items()}
    return json.dumps({"operationName": "Named", "variables": renamed, "query": query})


def _respelled_request(request):
    is_graphql = request["url"] == "https://api.github.com/graphql"
    body = _respelled_graphql(request["body"]) if is_graphql else request["body"]
    headers = {name.lower(): value for name, value in request["headers"].items()}
    headers |= {"user-agent": "respelled/2.0 (test)", "content-type": "application/json; charset=utf-8"}
    if body is None:
        del headers["content-type"]
    changes = {"url": _respelled_url(request["url"]), "body": body and _reordered(body, indent=1)}
    return request | changes | {"headers": headers}


def _respell(call):
    outcome = call.run(http=lambda request: call.http(_respelled_request(request)))
    if outcome["type"] == "success":
        return outcome | {"output": _reordered(outcome["output"], end="\n")}
    head, colon, errors = outcome["code"].partition(": ")
    if head == "github_graphql_errors":
        return outcome | {"code": head + colon + _reordered(errors)}
    return outcome | {"code": _FREE_DETAIL.sub(r"\1: unexpected token", outcome["code"])}


def _schema_in_other_words():
    tools = json.loads(reference.schema())["oneOf"]
    reworded = [{**tool, "description": "A tool."} for tool in reversed(tools)]
    return json.dumps({"oneOf": reworded, "type": "object"}, indent=2)


respelled = Wrapped(_respell, schema=_schema_in_other_words, description=lambda: "GitHub")
"""Other order, escapes, white space, GraphQL variables, details, user agent and descriptions."""


_VALIDATORS = {name: Draft202012Validator(input_schema(tool)) for name, tool in TOOLS.items()}
_REF_FIELDS = {
    "get_combined_status": ["ref"],
    "create_branch": ["branch", "from_ref"],
    "get_file_content": ["ref"],
    "create_or_update_file": ["branch"],
    "delete_file": ["branch"],
    "create_release": ["tag_name", "target_commitish"],
    "trigger_workflow": ["ref"],
}
_ONLY_GIT_FORBIDS = re.compile(r"\*|/\.|\.lock/|\A@\Z")


def _without_nulls(value, shape):
    """Without the nulls that stand for absent fields."""
    if isinstance(shape, ListOf) and isinstance(value, list):
        return [_without_nulls(item, shape.item) for item in value]
    if not isinstance(shape, Record):
        return value
    fields = {field.name: field for field in shape.fields}
    return {
        name: _without_nulls(item, fields[name].shape) if name in fields and item is not None else item
        for name, item in value.items()
        if item is not None or name not in fields or fields[name].nullable
    }


def _reject_all_that_it_may(call):
    if not call.is_valid:
        return call.run() | {"kind": "input"}
    values = {PARAMETER_ALIASES.get(name, name): value for name, value in call.values.items()}
    values = _without_nulls(values, Record({}, fields=TOOLS[call.tool].fields))
    if not _VALIDATORS[call.tool].is_valid(values):
        return failure("invalid_parameters")
    for name in _REF_FIELDS.get(call.tool, ()):
        if _ONLY_GIT_FORBIDS.search(values.get(name, "")):
            return failure(f"Invalid {name}: must be a valid branch, tag, or ref name")
    return call.run()


strict = Wrapped(_reject_all_that_it_may)
"""Rejects what only the schema or git forbids, and gives every rejection the kind `input`."""


def _as_serde_reads(value, shape):
    """An object may come as the array of its fields, and an enum as an object whose one key names it."""
    if isinstance(shape, Choice) and isinstance(value, dict) and list(value.values()) == [None]:
        return next(iter(value))
    if isinstance(shape, ListOf) and isinstance(value, list):
        return [_as_serde_reads(item, shape.item) for item in value]
    if isinstance(shape, Record) and isinstance(value, list) and len(value) == len(shape.fields):
        value = dict(zip((field.name for field in shape.fields), value, strict=True))
    if isinstance(shape, Record) and isinstance(value, dict):
        shapes = {field.name: field.shape for field in shape.fields}
        return {name: _as_serde_reads(item, shapes.get(name)) for name, item in value.items()}
    return value


def _last_fault(call):
    """The reference reports the first field's first fault; this is the last field's last."""
    for field in reversed(TOOLS[call.tool].fields):
        if (given := call.values.get(field.name)) is not None:
            try:
                value = field.shape.parse(given)
                backwards = msgspec.structs.replace(field.shape, rules=field.shape.rules[::-1])
                backwards.check(field.label or field.name, value)
            except CallFailed as failed:
                return failed.outcome()
    return None


def _is_readable(call):
    try:
        return isinstance(msgspec.json.decode(call.params), dict)
    except (ValueError, RecursionError):
        return False


def _first_of_like_names(headers):
    if not all(isinstance(value, str) for value in headers.values()):
        return headers
    return {name.lower(): value for name, value in reversed(headers.items())}


def _take_the_other_choice(call):
    if call.tool not in TOOLS or not _is_readable(call):
        return call.run()
    values = edit_at(
        call.values, "", lambda given: _as_serde_reads(given, Record({}, fields=TOOLS[call.tool].fields))
    )
    values = edit_at(values, "webhook.headers", on(dict, _first_of_like_names))
    call = call if values is call.values else call.with_values(values)
    outcome = call.run()
    if call.is_valid or outcome["code"] in ("invalid_invocation_context", "unsupported_github_capability"):
        return outcome
    return _last_fault(call) or outcome


permissive = Wrapped(_take_the_other_choice)
"""Takes arrays for objects and objects for enums; the other of two faults, and of two like-named headers."""
