"""`ghtools mcp`, as the SDK's own client sees it."""

import asyncio
import json
import re
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from reference_impl.mcp_server import build_server
from tests.reference.calls import EXAMPLES, REPO
from tests.reference.loopback import TOKEN, reply


def converse(server, *calls, **options):
    async def session():
        async with Client(server, **options) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(session())


def test_the_command_serves_granted_tools_over_stdio(github):
    arguments = ["-m", "reference_impl", "mcp", "--allow", "create_issue*"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=github.environment)
    github.replies = [reply(b'{"echo":  "%s"}' % TOKEN.encode()), reply({"number": 1}, 201)]
    calls = [(name, EXAMPLES[name]) for name in ("get_repo", "create_issue", "delete_file")]
    _, (read, granted, refused) = converse(server, *calls)
    assert (read.is_error, [block.text for block in read.content]) == (False, ['{"echo":  "[REDACTED]"}'])
    assert json.loads(granted.content[0].text) == {"number": 1}
    assert (refused.is_error, refused.structured_content["code"]) == (True, "approval_required")
    assert "--allow delete_file" in refused.structured_content["message"]
    assert [seen.method for seen in github.seen] == ["GET", "POST"]


def test_the_listing_has_schemas_and_hints(host):
    tools = {tool.name: tool for tool in converse(build_server(host))[0]}
    assert tools.keys() == EXAMPLES.keys()
    assert tools["get_repo"].input_schema["required"] == ["owner", "repo"]
    hints = {
        name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint)
        for name, tool in tools.items()
    }
    assert (
        hints["get_repo"]
        == hints["search_code"]
        == hints["list_pull_request_review_threads"]
        == (True, False)
    )
    assert hints["create_issue"] == (False, False)
    assert hints["delete_file"] == hints["merge_pull_request"] == (False, True)


def test_every_failure_of_a_tool_is_a_result_and_not_a_protocol_error(host, github):
    github.replies = [reply({"message": "Bad credentials"}, 401)]
    calls = [("get_repo", REPO), ("get_repo", None)]
    _, results = converse(build_server(host), *calls, mode="legacy")
    for result in results:
        assert result.is_error
        assert [json.loads(block.text) for block in result.content] == [result.structured_content]
    unauthorized, invalid = (result.structured_content for result in results)
    assert unauthorized == {
        "kind": "auth-required",
        "code": "github_api_error_status_401",
        "message": "Bad credentials",
    }
    assert (invalid["kind"], invalid["code"]) == ("input", "invalid_parameters")


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
def test_an_unknown_tool_is_a_protocol_error(host, options):
    async def session():
        async with Client(build_server(host), **options) as client:
            with pytest.raises(MCPError, match="get_repo") as raised:
                await client.call_tool("get_rep", REPO)
            return raised.value.code

    assert asyncio.run(session()) == -32602


def test_a_failure_carries_its_reasons(host, github):
    github.replies = [reply({"message": "Try later", "errors": ["Busy"]}, 503, Retry_After=5)]
    _, (result,) = converse(build_server(host), ("create_issue", EXAMPLES["create_issue"]))
    assert json.loads(result.content[0].text) == result.structured_content
    assert "may still have been made" in result.structured_content.pop("hint")
    assert result.structured_content == {
        "kind": "operation-failed",
        "code": "github_api_error_status_503",
        "message": "Try later",
        "errors": [{"message": "Busy"}],
        "retry_after": 5,
        "may_have_happened": True,
    }


def test_plain_schemas_are_listed_and_the_full_ones_are_checked(host, github):
    untitled = ("create_pull_request", REPO | {"head": "a", "base": "b"})
    tools, (result,) = converse(build_server(host), untitled)
    assert not re.search(r'"(if|not|anyOf|oneOf|allOf)":', json.dumps([tool.input_schema for tool in tools]))
    assert (result.structured_content["message"], github.seen) == (
        "params: 'title' is a required property",
        [],
    )


def test_the_command_takes_a_root_and_a_cap(github):
    arguments = [
        "-m",
        "reference_impl",
        "mcp",
        "--api-url",
        "https://api.acme.ghe.com",
        "--max-output",
        "300",
    ]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=github.environment)
    github.replies = [reply(b"line\n" * 1000 + b"error")]
    _, (result,) = converse(server, ("get_job_logs", EXAMPLES["get_job_logs"]))
    assert re.fullmatch(r"\[Cut: .*\]\n(line\n){20,50}error", json.loads(result.content[0].text))
    assert github.seen[0].host == "api.acme.ghe.com"
