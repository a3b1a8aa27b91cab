"""Every request that the suite expects, and every reply written for it, against GitHub's descriptions."""

from collections import defaultdict
from functools import cache
from urllib.parse import unquote

import graphql
import pytest
from msgspec import UNSET
from msgspec.structs import replace

from conformance.authoring.requests import request_mismatches
from conformance.authoring.values import PossibleValues, value_mismatches
from conformance.contract.fixtures import fixture, fixture_names
from conformance.contract.stock import stock_case
from conformance.core.cases import ExpectedSuccess
from conformance.core.jsonvalue import NOT_JSON, dump, parse
from conformance.core.messages import Reply
from conformance.descriptions.graphql_api import pinned_schema, variables_shape
from conformance.descriptions.rest import pinned
from conformance.suites.recordings import SOURCES
from conformance.suites.recordings.pins import pins
from conformance.suites.replies.sizes import CAP, NearSizeLimitCheck
from tests.built_in import CONTRACT, TOOLS, fixed_checks, recorded_checks
from tests.recordings.cache import require_cached
from tests.spec import graphql_schema, openapi

pytestmark = [pytest.mark.recorded, pytest.mark.xdist_group("spec-suite")]

REST_API = pinned().for_headers(CONTRACT.api.headers)


@pytest.fixture(scope="module")
def exchanges():
    require_cached(pins().recordings.values())
    checks = [*fixed_checks(), *recorded_checks(SOURCES, pytest.fail)]
    checks = [check for check in checks if not isinstance(check, NearSizeLimitCheck)]
    cases = [case for check in checks for case in check.cases()]
    twins = {id(case.twin): case.twin for case in cases if case.twin}
    return [(case, exchange) for case in (*cases, *twins.values()) for exchange in case.exchanges]


@pytest.fixture(scope="module")
def judged_replies(exchanges):
    """Each of our replies, once for each operation that it answers: (case, reply, problems)."""
    judged = {}
    for case, exchange in exchanges:
        request, reply = exchange.request, exchange.answer
        if not isinstance(reply, Reply) or reply.source.partition(".")[0] in SOURCES:
            continue
        if is_graphql(request):
            judge, name, asked = graphql_schema, case.tool, smallest_request(case.tool)
        else:
            asked = openapi.operation_for(request.method, request.path)
            judge, name = openapi, asked["operationId"]
        key = name, reply.status, reply.body, reply.malformed
        if key not in judged:
            judged[key] = case, reply, judge.reply_problems(asked, reply)
    return list(judged.values())


def is_graphql(request):
    return request.path == "/graphql"


def mismatches_of(request):
    """The product's comparison, given the values of one request in place of a template."""
    if is_graphql(request):
        return value_mismatches(
            PossibleValues.literal(request.body["variables"]),
            [variables_of(request.body["query"])],
            "variables",
            in_url=False,
        )
    operation = REST_API.find(request.method, request.path)
    in_path = {name: unquote(text) for name, text in operation.values_in(request.path).items()}
    body = None if request.body is UNSET else PossibleValues.literal(request.body)
    return request_mismatches(
        operation, PossibleValues.literal(in_path), PossibleValues.literal(request.query), body
    )


@cache
def variables_of(document):
    return variables_shape(pinned_schema(), document)


def smallest_request(tool):
    return stock_case("smallest", TOOLS[tool], TOOLS[tool].smallest).exchanges[0].request


def with_two_items(reply):
    """The first and the last of its page. The judge is slow, and the items differ only in values."""
    if (body := parse(reply.body)) is NOT_JSON:
        return reply
    for held in body.values() if isinstance(body, dict) else [body]:
        if isinstance(held, list):
            del held[1:-1]
    return replace(reply, body=dump(body).encode())


def listed(lines):
    return "\n".join([f"{len(lines)} in all", *lines[:20]])


def test_every_expected_request_is_valid_but_for_the_stated_differences(exchanges):
    distinct = {repr(exchange.request): (case, exchange.request) for case, exchange in exchanges}
    met, unexplained = set(), []
    for case, request in distinct.values():
        for mismatch in mismatches_of(request):
            stated = list(filter(mismatch.is_stated_as, TOOLS[case.tool].differences))
            met |= {(case.tool, subject) for subject in stated}
            unexplained += [] if stated else [f"{case.id}: {mismatch.problem:.200}"]
    assert not unexplained, listed(unexplained)
    of_requests = {(name, key) for name in TOOLS for key in TOOLS[name].differences if "keeps" not in key}
    assert met == of_requests


def test_every_reply_is_valid_or_marked_as_malformed(judged_replies):
    unmarked = [
        f"{case.id}: {problems[0]!r}"
        for case, reply, problems in judged_replies
        if problems and not reply.malformed
    ]
    assert not unmarked, f"mend these replies, or give them `malformed: true`: {listed(unmarked)}"


def test_no_valid_reply_is_marked_as_malformed(judged_replies):
    """Tools share replies such as `[]`, so one operation that forbids a reply justifies its mark."""
    uses = defaultdict(list)
    for case, reply, problems in judged_replies:
        if reply.malformed:
            uses[reply.status, reply.body].append((case, problems))
    needless = [each[0][0].id for each in uses.values() if not any(problems for _, problems in each)]
    assert uses
    assert not needless, f"take `malformed` off these replies: {listed(needless)}"


def test_every_fixture_is_among_the_valid_replies(judged_replies):
    valid = {(reply.status, reply.body) for _, reply, problems in judged_replies if not problems}
    assert [name for name in fixture_names() if (fixture(name).status, fixture(name).body) not in valid] == []


def test_the_large_listing_is_among_the_valid_replies(judged_replies):
    sizes = [len(reply.body) for case, reply, problems in judged_replies if not problems]
    assert max(sizes) > 10 * 2**20


@pytest.mark.slow
@pytest.mark.parametrize(
    "tool", CONTRACT.having(lambda tool: tool.access != "local"), ids=lambda tool: tool.name
)
def test_each_tool_gets_a_valid_reply_just_under_the_cap(tool):
    """Apart from the other replies, so that they are not all in memory at once."""
    [case] = NearSizeLimitCheck(tool).cases()
    request, reply = case.exchanges[-1].request, case.exchanges[-1].answer
    assert CAP - 200 < len(reply.body) < CAP
    assert isinstance(case.outcome, ExpectedSuccess)
    if is_graphql(request):
        problems = graphql_schema.reply_problems(request, reply)
    else:
        operation = openapi.operation_for(request.method, request.path)
        problems = openapi.reply_problems(operation, with_two_items(reply))
    assert bool(problems) == reply.malformed, problems[:1]


def test_the_judges_small_graphql_schema_is_a_part_of_githubs():
    whole = pinned_schema()
    for name, part in graphql.build_schema(CONTRACT.api.graphql_schema).type_map.items():
        for key, field in getattr(part, "fields", {}).items():
            real = whole.type_map[name].fields[key]
            assert str(field.type) == str(real.type), (name, key)
            for argument, value in getattr(field, "args", {}).items():
                assert str(value.type) == str(real.args[argument].type), (name, key, argument)
