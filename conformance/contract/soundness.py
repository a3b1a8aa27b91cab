"""Validates a contract. It refuses one that contradicts itself, or could misdirect a request or the token."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from conformance.contract.failures import CallFails, FailureRule
from conformance.contract.model import MAX_TEXT, Contract, Field, Params, Tool
from conformance.contract.params import validate_params
from conformance.contract.replies import captured_values
from conformance.contract.requests import PLACEHOLDER, RequestTemplate, names_in
from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.rules import LOCATION_KEYS, RULES, segment_fault
from conformance.contract.steps import Step
from conformance.core.cases import CREDENTIAL_HEADER, GRAPHQL_PATH, REROUTING_HEADERS, Api
from conformance.core.errors import suggestion
from conformance.core.jsonvalue import Json, dump, show

Place = tuple[str, ...]

MAX_LIST_ITEMS = 1000
MAX_STEPS = 20
"""The limit exists because a session treats a call with a few more requests as an endless loop."""
_SCALARS = ("string", "integer", "boolean", "enum")
_ROOT = re.compile(r"https?://([a-z0-9-]+(\.[a-z0-9-]+)*|\[::1\])(:[0-9]{1,5})?(/[\w~-][\w.~-]*)*", re.ASCII)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TEMPLATE = re.compile(r"/[\w~-][\w.~-]*(/(?!\.\.?(/|\Z))([\w.~-]|\{\w+\})+)*", re.ASCII)


class ContractMistake(Exception):
    """A mistake in a contract file, with the keys that lead to it."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place


def _require(holds: object, place: Place, problem: str) -> None:
    if not holds:
        raise ContractMistake(place, problem)


def check_contract(contract: Contract) -> None:
    _check_api(contract.api)
    _require(contract.tools, ("tools",), "no tool is left")
    for name, tool in contract.tools.items():
        place = ("tools", name)
        for key, field in tool.fields.items():
            _check_field(field, (*place, "fields", key))
        _check_headers(tool.headers, (*place, "headers"))
        for rule in tool.failures:
            is_shared = all(rule in each.failures for each in contract.tools.values())
            _check_failure_rule(rule, ("failures",) if is_shared else (*place, "failures"))
        _check_behaviour(tool, place)
        _check_sent_names(tool.fields, tool.unplaced_fields, place)
        for step in tool.steps:
            _check_step(step, (*place, "steps", step.name) if tool.stated_steps else place)
        _check_tool(tool, place)
        _check_examples(tool, place)


def _check_api(api: Api) -> None:
    place = ("api_root",)
    _require(
        _ROOT.fullmatch(api.root), place, "expected https://HOST or https://HOST/PATH, the host in lower case"
    )
    _require(not api.origin.endswith(":443"), place, "leave out the default port")
    is_safe = api.root.startswith("https:") or urlsplit(api.root).hostname in _LOOPBACK
    _require(is_safe, place, "the token would travel in the clear; plain http is for loopback only")
    _check_headers(api.headers, ("headers",))
    _check_headers(api.extra_headers, ("extra_headers",))


def _check_headers(names: Iterable[str], place: Place) -> None:
    for name in map(str.lower, names):
        is_harmless = not CREDENTIAL_HEADER.search(name) and name not in REROUTING_HEADERS
        _require(is_harmless, (*place, name), "a guest may set no credential, and may not reroute a request")


def _check_field(field: Field, place: Place) -> None:
    wanted = RULES[field.rule].type
    _require(
        field.rule == "text" or field.type == wanted, (*place, "rule"), f"this rule needs `type: {wanted}`"
    )
    _require((field.type == "enum") == bool(field.values), place, "`type: enum` and `values` go together")
    has_fields = field.type in ("object", "objects", "comments")
    _require(has_fields == bool(field.fields), place, "`type: object` or `objects` and `fields` go together")
    _require(has_fields or not field.fixed, (*place, "fixed"), "this is for an object")
    for key in ("form", "pattern", "also_text", "encoding"):
        _require(field.type == "string" or not getattr(field, key), (*place, key), "this is for a string")
    if field.pattern:
        _check_pattern(field, (*place, "pattern"))
    is_numeric = field.type in ("integer", "number")
    least = -(2 ** (field.bits - 1)) if is_numeric and field.rule == "text" else 0
    _require(field.min >= least, (*place, "min"), f"the limit is {least:,}")
    most = field.integers[-1] if is_numeric else MAX_TEXT if field.type == "string" else MAX_LIST_ITEMS
    _require((field.max or 0) <= most, (*place, "max"), f"the limit is {most:,}")
    _require(field.min <= (field.max or most), (*place, "min"), "it is over `max`")
    is_guarded = not field.keeps_slashes or RULES[field.rule].guards_slashes
    _require(
        is_guarded, (*place, "encoding"), "only the rules `path` and `ref` keep a value with slashes in place"
    )
    if field.type == "comments":
        needed = {"path", "body", *LOCATION_KEYS}
        is_whole = field.fields.keys() >= needed and field.example
        _require(is_whole, place, f"it needs an `example`, and the fields {', '.join(sorted(needed))}")
    for key, inner in field.fields.items():
        here = (*place, "fields", key)
        _require(not inner.aliases, here, "an inner field has no `aliases`")
        _check_field(inner, here)
    _check_sent_names(field.fields, field.fields, place, field.fixed)


def _check_pattern(field: Field, place: Place) -> None:
    _require(field.form in (None, "unbounded", "date-time"), place, "this `form` is a pattern already")
    try:
        re.compile(field.pattern or "", re.ASCII)
    except (re.error, ValueError, OverflowError) as error:
        raise ContractMistake(place, f"this is no regular expression: {error}") from None


def _check_sent_names(
    fields: dict[str, Field], names: Iterable[str], place: Place, taken: Iterable[str] = ()
) -> None:
    """Refuses two values that are sent under one key, or one inside the other."""
    keys = list(taken)
    for name in names:
        key, here = fields[name].sent_as or name, (*place, "fields", name)
        _require(all(key.split(".")), (*here, "sent_as"), "expected names with single dots between them")
        for other in keys:
            is_apart = not (f"{key}.".startswith(f"{other}.") or other.startswith(f"{key}."))
            _require(is_apart, here, f"another value is sent as `{other}` too")
        keys.append(key)


def _check_failure_rule(rule: FailureRule, place: Place) -> None:
    is_about_a_reply = bool(rule.status or rule.headers or rule.message)
    problem = "a rule is about a reply (`status`, `headers`, `message`) or else about the `host`"
    _require(is_about_a_reply != bool(rule.host), place, problem)
    has_effect = rule.code or rule.kind or rule.shows_message is not None
    _require(has_effect, place, "a rule needs a `code`, a `kind` or `shows_message`")
    _require(not (rule.host and rule.shows_message), place, "only a reply has a message to show")


def _check_behaviour(tool: Tool, place: Place) -> None:
    logic = tool.logic
    problem = "`access: local` and `behaviour: webhook` go together"
    _require((tool.access == "local") == logic.is_local, place, problem)
    _require(
        not (tool.behaviour and tool.stated_steps), place, "a tool has `steps` or a `behaviour`, not both"
    )
    for name, needed in logic.needed_fields.items():
        field = tool.fields.get(name, Field())
        problem = f"the behaviour {tool.behaviour} needs this field with its built-in `rule`"
        _require(needed in (field.rule, field.type), (*place, "fields", name), problem)
    for problem in logic.mistakes(tool):
        raise ContractMistake(place, problem)
    for name, field in tool.fields.items():
        is_joined = name in logic.consumed_fields and field.type != "enum"
        problem = "the rule `search` is for just those strings that an issue search joins into its query"
        _require((field.rule == "search") == is_joined, (*place, "fields", name), problem)


def _check_tool(tool: Tool, place: Place) -> None:
    for name in tool.needs_one_of:
        _require(name in tool.fields, (*place, "needs_one_of"), f"there is no field `{name}`")
    for name, field in tool.fields.items():
        is_free = name != "action" and tool.fields.keys().isdisjoint(field.aliases)
        _require(is_free, (*place, "fields", name), "that name is taken")
    is_json = tool.reply != "text" and not tool.graphql and not tool.logic.output_requirement
    _require(is_json or not tool.keeps, (*place, "keeps"), "only a plain REST reply in JSON can be compacted")
    writes = any(request.method != "GET" for request in tool.requests)
    _require(writes or tool.access != "write", place, "a write needs its `method`, such as POST")
    names = [step.name for step in tool.steps]
    _require(len(names) <= MAX_STEPS, (*place, "steps"), f"the limit is {MAX_STEPS} steps")
    _require(len(set(names)) == len(names), (*place, "steps"), "two steps have the same name")


def _check_step(step: Step, place: Place) -> None:
    tool, entry = step.tool, step.entry
    _check_choices(step, place)
    _require(step.requests, (*place, "paths"), "a request needs `paths`, or `graphql`")
    has_body = any(request.body is not None for request in step.requests)
    _require(has_body or not entry.body, (*place, "body"), "a GET, or `sends_body: false`, has no body")
    known = {*tool.fields, *(name for earlier in tool.steps[: step.index] for name in earlier.takes)}
    for request in step.requests:
        for key, template in (("paths", request.path), ("query", request.query), ("body", request.body)):
            for name in names_in(template):
                problem = (
                    f"there is no field `{name}` in its `fields` or `groups`, and no earlier step takes it."
                )
                _require(name in known, (*place, key), problem + suggestion(name, known))
        if request.graphql:
            _check_graphql(tool, request, place)
        else:
            _check_path(tool, request, place)
        _check_query(tool, request)
    for query, body in [(entry.query, entry.body), *((c.query, c.body) for c in entry.choices.values())]:
        fixed = [*(query or ()), *_places_in(body or {})]
        _check_sent_names(tool.fields, tool.unplaced_fields if step.is_last else (), place[:2], fixed)
    for name in () if entry.chosen_by else step.requests[-1].path_fields:
        is_given = name not in tool.fields or tool.fields[name].required or name in tool.defaults
        problem = "the last of `paths` needs it, so it must be `required: true`"
        _require(is_given, (*place[:2], "fields", name), problem)
    _require(step.usual_reply.status < 300, (*place, "fixture"), "the usual reply is a success")
    _check_takes(step, known, (*place, "takes"))


def _places_in(body: Params) -> list[str]:
    return [
        place
        for key, value in body.items()
        for place in ([f"{key}.{inner}" for inner in _places_in(value)] if isinstance(value, dict) else [key])
    ]


def _check_choices(step: Step, place: Place) -> None:
    entry, here = step.entry, (*place, "choices")
    _require(bool(entry.chosen_by) == bool(entry.choices), here, "`chosen_by` and `choices` go together")
    if not entry.chosen_by:
        return
    field = step.tool.fields.get(entry.chosen_by, Field())
    is_given = (field.required or field.default is not None) and not field.sends_null
    problem = "expected a field of `type: enum` that is required or has a default"
    _require(field.type == "enum" and is_given, (*place, "chosen_by"), problem)
    _require(
        entry.choices.keys() == set(field.values), here, f"expected one for each of {', '.join(field.values)}"
    )
    _require(not entry.graphql, here, "a GraphQL request has no choices")
    for value, choice in entry.choices.items():
        requests = [request for request in step.requests if value in request.when.values()]
        _require(requests, (*here, value), "a request needs `paths`")
        problem = "a GET, or `sends_body: false`, has no body"
        _require(not choice.body or requests[0].body is not None, (*here, value), problem)


def _check_takes(step: Step, known: set[str], place: Place) -> None:
    later = {name for each in step.tool.steps[step.index + 1 :] for name in each.placed_names}
    for name in step.takes:
        _require(name in later, (*place, name), "no later step uses this value")
        _require(name not in known, (*place, name), "a field or an earlier value has this name")
    try:
        if not step.is_last:
            captured_values(step, step.usual_reply)
    except CallFails:
        raise ContractMistake(place, "the step's usual reply lacks one of these values") from None


def _check_path(tool: Tool, request: RequestTemplate, place: Place) -> None:
    here, path = (*place, "paths"), request.path
    is_allowed = request.method == "GET" or tool.access == "write"
    _require(is_allowed, place, f"a {request.method} needs `access: write`")
    problem = f"`{path}` is no plain path. It starts with /NAME, and has no query and no empty or dot segment"
    _require(_TEMPLATE.fullmatch(path) and path != GRAPHQL_PATH, here, problem)
    _require(len(set(request.path_fields)) == len(request.path_fields), here, f"`{path}` names a field twice")
    rules = ", ".join(name for name, rule in RULES.items() if rule.guards_a_path)
    problem = (
        f"its value goes into the path, and no rule keeps it there. Give it one of the rules {rules}, "
        "with no base64 and no null"
    )
    for name in request.path_fields:
        is_safe = name not in tool.fields or _is_safe_in_a_path(tool.fields[name])
        _require(is_safe, (*place[:2], "fields", name), problem)


def _is_safe_in_a_path(field: Field) -> bool:
    if field.sends_null or field.encoding == "base64":
        return False
    if field.type == "enum":
        return not any(map(segment_fault, field.values))
    return field.type in ("integer", "boolean") or RULES[field.rule].guards_a_path


def _check_query(tool: Tool, request: RequestTemplate) -> None:
    for name in (*names_in(request.query), *_names_within_texts(request.body)):
        field = tool.fields.get(name, Field())
        fits = field.type in (*_SCALARS, "names") and not field.sends_null
        problem = "a query or a text cannot carry an object, a fraction or a null"
        _require(fits, ("tools", tool.name, "fields", name), problem)


def _names_within_texts(template: Json) -> list[str]:
    if isinstance(template, dict | list):
        parts = template.values() if isinstance(template, dict) else template
        return [name for part in parts for name in _names_within_texts(part)]
    return [] if PLACEHOLDER.fullmatch(str(template)) else names_in(template)


def _check_graphql(tool: Tool, request: RequestTemplate, place: Place) -> None:
    import graphql

    from conformance.descriptions.graphql_api import schema_of

    _require(
        request.path == GRAPHQL_PATH, (*place, "paths"), "a GraphQL tool has no other path than /graphql"
    )
    try:
        schema_of(tool.api.graphql_schema)
    except (graphql.GraphQLError, TypeError, RecursionError) as error:
        raise ContractMistake(("graphql_schema",), str(error).partition("\n")[0]) from None
    place = (*place, "graphql")
    try:
        document = graphql.parse(request.graphql or "", max_tokens=2000)
    except (graphql.GraphQLError, RecursionError) as error:
        raise ContractMistake(place, str(error).partition("\n")[0]) from None
    operation = graphql.get_operation_ast(document)
    if operation is None:
        raise ContractMistake(place, "expected one operation")
    is_allowed = operation.operation.value == "query" or tool.access == "write"
    _require(is_allowed, place, "a mutation needs `access: write`")
    declared = {each.variable.name.value: each for each in operation.variable_definitions or ()}
    sent, used = request.body or {}, set(re.findall(r"\$(\w+)", request.graphql or ""))
    _require(
        declared.keys() == sent.keys() == used, place, f"its variables must be the fields: {', '.join(sent)}"
    )
    optional = {name for name, field in tool.fields.items() if not field.required} - tool.defaults.keys()
    for name, each in declared.items():
        may_lack = not isinstance(each.type, graphql.NonNullTypeNode) or each.default_value
        sources = set(names_in(sent[name]))
        is_given = not sources or not sources <= optional
        _require(may_lack or is_given, place, f"${name} may not be null, so its field must be required")


def _check_examples(tool: Tool, place: Place) -> None:
    """Checks that examples and defaults are valid. A guest sends a default without validating it."""
    _check_call(tool, tool.smallest, place, "the examples of its required fields make no valid call")
    for name in tool.maximal:
        for here, value, problem in _stated_values(tool.fields[name], (*place, "fields", name)):
            _check_call(tool, tool.params_that_send(name, tool.smallest | {name: value}), here, problem)
    _check_call(tool, tool.maximal, place, "its examples together make no valid call")


def _stated_values(field: Field, place: Place) -> Iterator[tuple[Place, Json, str]]:
    """Yields each example and default as a whole value of this field, with a message in case it is bad."""
    yield place, field.sample, "it needs a valid `example`"
    if field.default is not None:
        yield place, field.default, f"its `default` is not valid: {show(field.default)}"
    if field.type == "objects":
        _require(field.sample, place, "it needs an `example` with an item")
    for key, inner in field.fields.items() if field.type != "comments" else ():
        for here, value, problem in _stated_values(inner, (*place, "fields", key)):
            if field.type == "object":
                yield here, field.sample | {key: value}, problem
            else:
                yield here, [field.sample[0] | {key: value}, *field.sample[1:]], problem


def _check_call(tool: Tool, params: Params, place: Place, problem: str) -> None:
    try:
        validation = validate_params(tool, dump(params))
    except (TypeError, UnicodeError):
        raise ContractMistake(place, f"{problem}: it is not JSON") from None
    if validation.errors:
        raise ContractMistake(place, f"{problem}. {REQUIREMENTS[validation.errors[0].requirement].text}")
    _require(
        not validation.may_reject and not validation.over_in_bytes,
        place,
        f"{problem}: it is outside the limits",
    )
