"""What a contract file may not say: what contradicts itself, and what would undo the guarantees on egress."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from conformance.contract.model import MAX_TEXT, Contract, Field, Params, Tool
from conformance.contract.params import rule_on
from conformance.contract.requests import PLACEHOLDER
from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.rules import PLACE_KEYS, segment_fault
from conformance.contract.search import JOINED_FIELDS
from conformance.core.cases import CREDENTIAL_HEADER, GRAPHQL_PATH, REROUTING_HEADERS, Api
from conformance.core.errors import suggestion
from conformance.core.jsonvalue import dump, show

Place = tuple[str, ...]

MAX_LIST_ITEMS = 1000
_REF_RULES = ("ref", "source_ref", "new_branch")
_PATH_RULES = ("segment", "path", "label", "workflow", *_REF_RULES)
"""Each rejects what a URL parser would collapse."""
_TYPE_OF_RULE = {"page": "integer", "limit": "integer", "milestone": "integer", "inputs": "any"}
_ROOT = re.compile(r"https?://([a-z0-9-]+(\.[a-z0-9-]+)*|\[::1\])(:[0-9]{1,5})?(/[\w~-][\w.~-]*)*", re.ASCII)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TEMPLATE = re.compile(r"/[\w~-][\w.~-]*(/(?!\.\.?(/|\Z))([\w.~-]|\{\w+\})+)*", re.ASCII)
# The fields that each behaviour reads, with the rule or type that it counts on.
_NEEDED = {
    "issue_scan": {"page": "page", "limit": "limit"},
    "branch_from_ref": {
        "owner": "segment",
        "repo": "segment",
        "branch": "new_branch",
        "from_ref": "source_ref",
    },
    "issue_search": {"query": "search"},
    "webhook": {"webhook": "object"},
}


class Mistake(Exception):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place


def _demand(holds: object, place: Place, problem: str) -> None:
    if not holds:
        raise Mistake(place, problem)


def check_contract(contract: Contract) -> None:
    _check_api(contract.api)
    _demand(contract.tools, ("tools",), "no tool is left")
    for name, tool in contract.tools.items():
        place = ("tools", name)
        for key, field in tool.fields.items():
            _check_field(field, (*place, "fields", key))
        _check_headers(tool.headers, (*place, "headers"))
        _check_behaviour(tool, place)
        if tool.access != "local":
            (_check_graphql if tool.graphql else _check_paths)(tool, place)
            _check_request(tool, place)
        _check_examples(tool, place)


def _check_api(api: Api) -> None:
    place = ("api_root",)
    _demand(
        _ROOT.fullmatch(api.root), place, "expected https://HOST or https://HOST/PATH, the host in lower case"
    )
    _demand(not api.origin.endswith(":443"), place, "leave out the default port")
    is_safe = api.root.startswith("https:") or urlsplit(api.root).hostname in _LOOPBACK
    _demand(is_safe, place, "the token would travel in the clear; plain http is for loopback only")
    _check_headers(api.headers, ("headers",))
    _check_headers(api.extra_headers, ("extra_headers",))


def _check_headers(names: Iterable[str], place: Place) -> None:
    for name in map(str.lower, names):
        is_harmless = not CREDENTIAL_HEADER.search(name) and name not in REROUTING_HEADERS
        _demand(is_harmless, (*place, name), "a guest may set no credential, and may not reroute a request")


def _check_field(field: Field, place: Place) -> None:
    wanted = _TYPE_OF_RULE.get(field.rule, "string")
    _demand(
        field.rule == "text" or field.type == wanted, (*place, "rule"), f"this rule needs `type: {wanted}`"
    )
    _demand((field.type == "enum") == bool(field.values), place, "`type: enum` and `values` go together")
    has_fields = field.type in ("object", "comments")
    _demand(has_fields == bool(field.fields), place, "`type: object` and `fields` go together")
    for key in ("form", "also_text", "encoding"):
        _demand(field.type == "string" or not getattr(field, key), (*place, key), "this is for a string")
    most = {"string": MAX_TEXT, "integer": 2**field.bits - 1}.get(field.type, MAX_LIST_ITEMS)
    _demand((field.max or 0) <= most, (*place, "max"), f"the limit is {most:,}")
    _demand(field.min <= (field.max or most), (*place, "min"), "it is over `max`")
    is_guarded = field.encoding != "slashes" or field.rule in ("path", *_REF_RULES)
    _demand(
        is_guarded, (*place, "encoding"), "only the rules `path` and `ref` keep a value with slashes in place"
    )
    if field.type == "comments":
        needed = {"path", "body", *PLACE_KEYS}
        is_whole = field.fields.keys() >= needed and field.example
        _demand(is_whole, place, f"it needs an `example`, and the fields {', '.join(sorted(needed))}")
    for key, inner in field.fields.items():
        here = (*place, "fields", key)
        is_plain = not (inner.aliases or inner.sent_as or inner.encoding) and inner.default is None
        _demand(is_plain, here, "an inner field has no `aliases`, `sent_as`, `encoding` or `default`")
        _check_field(inner, here)


def _check_behaviour(tool: Tool, place: Place) -> None:
    is_local = tool.access == "local"
    _demand(
        is_local == (tool.behaviour == "webhook"),
        place,
        "`access: local` and `behaviour: webhook` go together",
    )
    for name, needed in _NEEDED.get(tool.behaviour or "", {}).items():
        field = tool.fields.get(name, Field())
        is_given = tool.behaviour != "branch_from_ref" or field.required
        problem = f"the behaviour {tool.behaviour} needs this field with its built-in `rule` and `required`"
        _demand(needed in (field.rule, field.type) and is_given, (*place, "fields", name), problem)
    if tool.behaviour == "issue_scan":
        page, limit = tool.fields["page"], tool.fields["limit"]
        is_paged = (
            tool.method == "GET" and limit.default and (page.sent_as, limit.sent_as) == (None, "per_page")
        )
        _demand(
            is_paged, place, "a scan is a GET that sends `page`, and `limit` with a default as `per_page`"
        )
    for name, field in tool.fields.items():
        is_joined = tool.is_issue_search and name in JOINED_FIELDS and field.type != "enum"
        problem = "the rule `search` is for just those strings that an issue search joins into its query"
        _demand((field.rule == "search") == is_joined, (*place, "fields", name), problem)
    for name in tool.needs_one_of:
        _demand(name in tool.fields, (*place, "needs_one_of"), f"there is no field `{name}`")
    is_json = tool.reply != "text" and not tool.graphql and tool.behaviour not in ("issue_scan", "webhook")
    _demand(is_json or not tool.keeps, (*place, "keeps"), "only a plain REST reply in JSON can be compacted")


def _check_paths(tool: Tool, place: Place) -> None:
    here = (*place, "paths")
    _demand(tool.paths, here, "a tool needs `paths`, or `graphql`")
    _demand(tool.method != "GET" or tool.access != "write", place, "a write needs its `method`, such as POST")
    _demand(tool.method == "GET" or tool.access == "write", place, f"a {tool.method} needs `access: write`")
    for path in tool.paths:
        problem = (
            f"`{path}` is no plain path. It starts with /NAME, and has no query and no empty or dot segment"
        )
        _demand(_TEMPLATE.fullmatch(path) and path != GRAPHQL_PATH, here, problem)
        names = PLACEHOLDER.findall(path)
        _demand(len(set(names)) == len(names), here, f"`{path}` names a field twice")
        for name in names:
            _demand(
                name in tool.fields,
                here,
                f"there is no field `{name}` in its `fields` or `groups`.{suggestion(name, tool.fields)}",
            )
            problem = (
                f"its value goes into the path, and no rule keeps it there. Give it one of the rules "
                f"{', '.join(_PATH_RULES)}, with no base64 and no null"
            )
            _demand(_stays_in_place(tool.fields[name]), (*place, "fields", name), problem)
    for name in PLACEHOLDER.findall(tool.paths[-1]):
        is_given = tool.fields[name].required or tool.fields[name].default is not None
        _demand(
            is_given, (*place, "fields", name), "the last of `paths` needs it, so it must be `required: true`"
        )


def _stays_in_place(field: Field) -> bool:
    if field.sends_null or field.encoding == "base64":
        return False
    if field.type == "enum":
        return not any(map(segment_fault, field.values))
    return field.type in ("integer", "boolean") or field.rule in _PATH_RULES


def _check_graphql(tool: Tool, place: Place) -> None:
    import graphql

    _demand(
        tool.paths == (GRAPHQL_PATH,), (*place, "paths"), "a GraphQL tool has no other path than /graphql"
    )
    place = (*place, "graphql")
    try:
        document = graphql.parse(tool.graphql or "", max_tokens=2000)
        graphql.validate_schema(graphql.build_schema(tool.api.graphql_schema))
    except (graphql.GraphQLError, TypeError, RecursionError) as error:
        raise Mistake(place, str(error).partition("\n")[0]) from None
    operation = graphql.get_operation_ast(document)
    if operation is None:
        raise Mistake(place, "expected one operation")
    _demand(
        operation.operation.value == "query" or tool.access == "write",
        place,
        "a mutation needs `access: write`",
    )
    declared = {each.variable.name.value: each for each in operation.variable_definitions or ()}
    sent = {field.sent_as or name: field for name, field in tool.fields.items()}
    used = set(re.findall(r"\$(\w+)", tool.graphql or ""))
    _demand(
        declared.keys() == sent.keys() == used, place, f"its variables must be the fields: {', '.join(sent)}"
    )
    for name, each in declared.items():
        may_lack = not isinstance(each.type, graphql.NonNullTypeNode) or each.default_value
        is_given = sent[name].required or sent[name].default is not None
        _demand(may_lack or is_given, place, f"${name} may not be null, so its field must be required")


def _check_request(tool: Tool, place: Place) -> None:
    in_query = tool.method == "GET" or not tool.sends_body
    sent: set[str] = set()
    for name, field in tool.fields.items():
        here, key = (*place, "fields", name), field.sent_as or name
        _demand(key not in sent, here, f"another field is sent as `{key}` too")
        sent.add(key)
        fits = field.type in ("string", "integer", "boolean", "enum", "names") and not field.sends_null
        _demand(fits or not in_query, here, "a query cannot carry an object or a null")
        _demand(name != "action" and tool.fields.keys().isdisjoint(field.aliases), here, "that name is taken")
    _demand(tool.usual_reply.status < 300, (*place, "fixture"), "the usual reply is a success")


def _check_examples(tool: Tool, place: Place) -> None:
    """A default is sent unchecked, so it must pass the rules here."""
    _check_call(tool, tool.smallest, place, "the examples of its required fields make no valid call")
    for name in tool.fullest:
        field, here = tool.fields[name], (*place, "fields", name)
        _check_call(tool, tool.smallest | {name: field.sample}, here, "it needs a valid `example`")
        if field.default is not None:
            _check_call(
                tool,
                tool.smallest | {name: field.default},
                here,
                f"its `default` is not valid: {show(field.default)}",
            )
        for key, inner in field.fields.items() if field.type == "object" else ():
            whole = field.sample | {key: inner.sample}
            _check_call(
                tool, tool.smallest | {name: whole}, (*here, "fields", key), "it needs a valid `example`"
            )
    _check_call(tool, tool.fullest, place, "its examples together make no valid call")


def _check_call(tool: Tool, params: Params, place: Place, problem: str) -> None:
    try:
        ruling = rule_on(tool, dump(params))
    except (TypeError, UnicodeError):
        raise Mistake(place, f"{problem}: it is not JSON") from None
    if ruling.errors:
        raise Mistake(place, f"{problem}. {REQUIREMENTS[ruling.errors[0].requirement].text}")
    _demand(not ruling.may_reject and not ruling.over_in_bytes, place, f"{problem}: it is outside the limits")
