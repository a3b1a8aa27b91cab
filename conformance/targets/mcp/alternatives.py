"""Turns a guest's case into the alternatives that section 7 of the contract allows a host.

For example, a host may reject params by its schema, or read "3" as 3, before its guest sees them.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, repeat
from urllib.parse import urlencode

from msgspec.structs import replace

from conformance.contract.failures import failure, rejection
from conformance.contract.model import Field, Tool
from conformance.contract.params import validate_params
from conformance.contract.predict import predict
from conformance.contract.requirements import guest
from conformance.contract.requirements import host as req
from conformance.contract.validation import Validation
from conformance.core.cases import Case, ExpectedError, ExpectedFailure, ExpectedRequest, Latitude
from conformance.core.jsonvalue import Json, dump, parse
from conformance.core.messages import Reply
from conformance.providers.traffic import NOT_FOUND

MAX_SAFE_INTEGER = 2**53 - 1
"""JavaScript rounds a larger number as it parses a message, so a host written in it can only refuse one."""
PORTABLE_URL_BYTES = 8000
"""The longest URL that RFC 9110 asks HTTP software to support."""
UNCUT_CODE_BYTES = 2048
"""A host may shorten a failure's text. IronClaw's host cuts a message at this length."""

_EXPONENT_FROM = 10**21
"""JavaScript writes a number of this size or more with an exponent."""
_SCHEMA_REJECTION = rejection(req.SCHEMA_FIRST, "invalid_parameters")
_UNSENDABLE = tuple(
    failure(guest.ACCEPTS, f"github_api_{cause}")
    for cause in ("request_failed", "egress_denied", "executor_failed")
)
# IronClaw's own schemas state these rules too, in keywords that MCP servers often leave out of a listing.
_RULES_IN_SCHEMAS = (guest.SEARCH_REPOSITORY, guest.SEARCH_SYNTAX, guest.REVIEW_COMMENTS)
# In the schemas' patterns, `\s` matches these characters in Python or Rust, but not in ECMA-262.
_DISPUTED_SPACE = re.compile("[\x1c-\x1f\x85]")
_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,30}\s*")


def alternatives_to(case: Case, tool: Tool) -> list[Case]:
    """Returns the cases that a host may follow for this call. It passes if it satisfies any one."""
    alternatives = list(_as_given(case, tool))
    given = parse(case.params)
    parsed = [given, _as_javascript_reads(tool, given)]
    coerced = [_coerced_object(tool.fields, _renamed(tool, params)) for params in parsed]
    for params in list(dict.fromkeys(map(dump, parsed + coerced)))[1:]:
        alternatives += _as_given(_with_params(case, tool, params), tool)
    return [replace(alternative, params=case.params) for alternative in alternatives]


def or_by_schema(case: Case) -> Case:
    """Widens a case that expects a rejection, so that it also accepts the code `invalid_parameters`."""
    assert isinstance(case.outcome, ExpectedFailure)
    return _rejected(case, *case.outcome.errors, _SCHEMA_REJECTION)


def _with_params(case: Case, tool: Tool, params: str) -> Case:
    answers = chain(case.answers, repeat(Reply(NOT_FOUND.status, NOT_FOUND.body)))
    return predict(case.id, tool, params, lambda _: next(answers))


def _as_given(case: Case, tool: Tool) -> Iterator[Case]:
    validation = validate_params(tool, case.params)
    if isinstance(case.outcome, ExpectedFailure) and case.rejects:
        yield or_by_schema(case) if _schema_may_reject_first(tool, validation) else case
        return
    if isinstance(case.outcome, ExpectedFailure):
        case = replace(case, outcome=replace(case.outcome, errors=tuple(map(_as_cut, case.outcome.errors))))
    if validation.schema != "forbids":
        yield case
        if any(_url_length(exchange.request) > PORTABLE_URL_BYTES for exchange in case.exchanges):
            yield _rejected(case, *_UNSENDABLE)
    unsafe = any(isinstance(value, int) and value > MAX_SAFE_INTEGER for value in validation.values.values())
    if validation.schema != "allows" or unsafe:
        yield _rejected(case, _SCHEMA_REJECTION, *case.over_in_bytes)


def _as_cut(error: ExpectedError) -> ExpectedError:
    """Shortens a long expected code, so that only the word before its detail must match."""
    word, colon, _ = error.code.partition(": ")
    is_long = len(error.code.encode(errors="surrogatepass")) > UNCUT_CODE_BYTES
    return replace(error, code=word + colon) if is_long else error


def _schema_may_reject_first(tool: Tool, validation: Validation) -> bool:
    names = (validation.values.get(name) for name, field in tool.fields.items() if field.form == "name")
    return (
        validation.schema != "allows"
        or any(error.requirement in _RULES_IN_SCHEMAS for error in validation.errors)
        or any(isinstance(name, str) and _DISPUTED_SPACE.search(name) for name in names)
    )


def _rejected(case: Case, *errors: ExpectedError) -> Case:
    return replace(case, exchanges=(), outcome=ExpectedFailure(errors), latitude=Latitude.EXACT)


def _url_length(request: ExpectedRequest) -> int:
    return len(request.path) + len(urlencode(request.query))


def _as_javascript_reads(tool: Tool, given: dict[str, Json]) -> dict[str, Json]:
    """Returns params as MCP's TypeScript SDK parses them. Ids are not rounded, as that would be a fault."""
    return {
        name: value if name in tool.fields and tool.fields[name].type == "integer" else _rounded(value)
        for name, value in given.items()
        if name != "__proto__"
    }


def _rounded(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, int) and MAX_SAFE_INTEGER < abs(value) < _EXPONENT_FROM:
        # JavaScript writes the shortest digits that identify the double, and then zeros.
        return int(Decimal(repr(float(value))))
    return float(value) if isinstance(value, int) and _EXPONENT_FROM <= abs(value) < 1e308 else value


def _renamed(tool: Tool, given: dict[str, Json]) -> dict[str, Json]:
    names = [tool.aliases.get(name, name) for name in given]
    return dict(zip(names, given.values(), strict=True)) if len(set(names)) == len(names) else given


def _coerced_object(fields: dict[str, Field], given: dict[str, Json]) -> dict[str, Json]:
    return {
        name: _coerced(fields[name], value) if name in fields else value
        for name, value in given.items()
        if not (value is None and name in fields and _null_means_absent(fields[name]))
    }


def _null_means_absent(field: Field) -> bool:
    return not (field.required or field.schema_requires or field.sends_null)


def _coerced(field: Field, value: Json) -> Json:
    match field.type, value:
        case "integer", str() if _INTEGER.fullmatch(value):
            return int(value)
        case "integer", float() if value.is_integer():
            return int(value)  # To JSON Schema and to JavaScript, 1.0 is 1.
        case "boolean", str() if value.lower() in ("true", "false"):
            return value.lower() == "true"
        case (("object" | "objects" | "comments"), dict()):
            return _coerced_object(field.fields, value)
        case (("objects" | "comments"), list()):
            return [_coerced(field, comment) for comment in value]
    return value
