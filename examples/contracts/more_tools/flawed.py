"""Copies of guest.py with one mistake each. None of them is certified under contract.yaml."""

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from examples.contracts.more_tools.guest import NEW_TOOLS, Fork, own_failure
from reference_impl.guest.declaration import Tool
from reference_impl.guest.messages import Http, HttpResponse
from reference_impl.guest.shapes import Args, expect

Message = Any


def _with_tool(name: str, change: Callable[[Tool], Tool]) -> Fork:
    return Fork(change(tool) if tool.name == name else tool for tool in NEW_TOOLS)


def _with_run(name: str, run: Callable[[Tool, Http, Args], str]) -> Fork:
    return _with_tool(name, lambda tool: replace(tool, run=lambda http, args: run(tool, http, args)))


def _with_args(name: str, edit: Callable[[Args], Args]) -> Fork:
    return _with_run(name, lambda tool, http, args: tool.run(http, args | edit(args)))


def _with_requests(name: str, edit: Callable[[Message], Message]) -> Fork:
    return _with_run(name, lambda tool, http, args: tool.run(lambda sent: http(sent | edit(sent)), args))


def _with_replies(name: str, edit: Callable[[Message, Message], Message]) -> Fork:
    def run(tool: Tool, http: Http, args: Args) -> str:
        return tool.run(lambda sent: (reply := http(sent)) | edit(sent, reply), args)

    return _with_run(name, run)


def _with_bodies(name: str, edit: Callable[[Args], Args]) -> Fork:
    return _with_requests(
        name, lambda sent: {"body": sent["body"] and json.dumps(edit(json.loads(sent["body"])))}
    )


def _with_field(name: str, field_name: str, **changes: Any) -> Fork:
    def change(tool: Tool) -> Tool:
        fields = (
            replace(field, shape=replace(field.shape, **changes)) if field.name == field_name else field
            for field in tool.fields
        )
        return replace(tool, fields=tuple(fields))

    return _with_tool(name, change)


def _with_color_pattern(pattern: str) -> Fork:
    def check(_name: str, value: str) -> None:
        expect(bool(re.search(pattern, value)), "invalid_color")

    return _with_field("create_label", "color", rules=(check,))


def _misreading_errors(edit: Callable[[HttpResponse], Message]) -> Fork:
    return Fork(own_failure=lambda tool, reply, usual: own_failure(tool, reply | edit(reply), usual))


def _as_success(place: str, body: bytes, when: Callable[[Message], bool]) -> Fork:
    """In push_files, a reply from this place that meets the condition is taken for a good one."""
    good = {"type": "http_response", "status": 200, "headers": {}, "body": body}
    return _with_replies(
        "push_files", lambda sent, reply: good if place in sent["url"] and when(reply) else {}
    )


# Several requests.
commits_the_old_tree = _with_bodies(
    "push_files", lambda body: body | {"tree": body["parents"][0]} if "parents" in body else body
)
forces_the_push = _with_bodies("push_files", lambda body: body | {"force": True} if "force" in body else body)
goes_on_after_an_error = _as_success("/trees", b'{"sha": "a"}', lambda reply: reply.get("status") == 409)
takes_a_null_sha = _as_success(
    "/commits/", b'{"tree": {"sha": "None"}}', lambda reply: b'"sha":null' in reply.get("body", b"")
)
takes_a_dot_segment = _as_success(
    "/ref/", b'{"object": {"sha": "a"}}', lambda reply: b'"sha":".."' in reply.get("body", b"")
)
does_not_encode_a_sha = _with_requests(
    "push_files",
    lambda sent: {"url": re.sub("(?<=/git/commits/).*", lambda sha: unquote(sha[0]), sent["url"])},
)

# An array of objects.
pushes_ten_files_at_most = _with_args("push_files", lambda args: {"files": args["files"][:10]})
sorts_the_files = _with_args("push_files", lambda args: {"files": sorted(args["files"], key=json.dumps)})
skips_empty_files = _with_args(
    "push_files", lambda args: {"files": [file for file in args["files"] if file["content"]]}
)

# Nested body fields.
flattens_the_source = _with_bodies("create_pages_site", lambda body: body["source"])
makes_up_a_folder = _with_args("create_pages_site", lambda args: {"folder": args.get("folder", "/")})

# A method or a path that an enum chooses.
always_stars = _with_args("set_star", lambda args: {"operation": "star"})
guesses_the_subject = _with_args(
    "list_reactions", lambda args: {"subject": "comment" if "comment_id" in args else "issue"}
)
makes_up_a_comment = _with_args("list_reactions", lambda args: {"comment_id": args.get("comment_id", 0)})
ignores_a_failed_star = _with_replies(
    "set_star",
    lambda sent, reply: {"status": 204} if (sent["method"], reply.get("status")) == ("PUT", 404) else {},
)
ignores_a_failed_unstar = _with_replies(
    "set_star",
    lambda sent, reply: {"status": 204} if (sent["method"], reply.get("status")) == ("DELETE", 404) else {},
)

# A pattern.
takes_a_longer_color = _with_color_pattern("^[0-9a-fA-F]{6}")
takes_any_letter = _with_color_pattern("^[0-9a-zA-Z]{6}$")
refuses_capitals = _with_color_pattern("^[0-9a-f]{6}$")

# A fixed query value, and a number.
is_not_recursive = _with_requests("get_tree", lambda sent: {"url": sent["url"].partition("?")[0]})
rounds_the_number = _with_args("set_project_number", lambda args: {"value": round(args["value"], 2)})
drops_the_sign = _with_args("set_project_number", lambda args: {"value": abs(args["value"])})

# Failures.
ignores_the_header = _misreading_errors(lambda reply: {"headers": {}})
ignores_the_headers_value = _misreading_errors(
    lambda reply: {"headers": dict.fromkeys(reply["headers"], "0")}
)
ignores_the_message = _misreading_errors(lambda reply: {"body": b""})
ignores_the_status = _misreading_errors(
    lambda reply: {"status": 422} if b"not a fast forward" in reply["body"] else {}
)
needs_the_whole_message = _misreading_errors(
    lambda reply: {} if b'"not a fast forward"' in reply["body"] or reply["status"] != 422 else {"body": b""}
)
tries_the_rules_out_of_order = _misreading_errors(
    lambda reply: {"headers": {}} if b"secondary rate limit" in reply["body"] else {}
)
