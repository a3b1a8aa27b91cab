"""A guest with the one tool get_repo, which docs/tutorials/write-an-implementation.md arrives at.

The section numbers are those of docs/contract.md.
"""

import json
import re
from urllib.parse import quote

HEADERS = {
    "Accept": "application/vnd.github+json",
    "X-GitHub-Api-Version": "2026-03-10",
    "User-Agent": "my-guest",
}
# Python's \s is Unicode's white space and four control characters, which are forbidden here too.
NOT_A_SEGMENT = re.compile(r"\A\.?\Z|\.\.|[/?#\s\x00-\x1f\x7f-\x9f]")
STATUS_KINDS = {401: "auth-required", 403: "client", 429: "client"}
HOST_FAILURES = {
    "auth-required": ("auth-required", "AuthRequired"),
    "input": ("input", "invalid_parameters"),
    "output-too-large": ("output-too-large", "github_api_body_limit"),
    "executor": ("executor", "github_api_executor_failed"),
    "network-denied": ("network-denied", "github_api_egress_denied"),
    "client": ("operation-failed", "github_api_request_failed"),
}
HOST_CODE_KINDS = {code: kind for kind, code in HOST_FAILURES.values()} | {
    "github_api_timeout": "executor",
    "github_api_redirect_denied": "network-denied",
}


def schema():
    return json.dumps({"type": "object", "oneOf": []})


def description():
    return "GitHub tools."


def failure(kind, code, message=None):
    return {"type": "failure", "kind": kind, "code": code, "message": message}


def parse_object(text):
    """Returns an empty object for anything that is not a well-formed JSON object."""
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # This refuses a lone surrogate.
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def execute(params, context, http):
    # Section 1: the context picks the tool, and the params have exactly its fields.
    if context is None:
        return failure("input", "missing_invocation_context")
    named = parse_object(context)
    if named.keys() != {"capability_id"} or not isinstance(named["capability_id"], str):
        return failure("input", "invalid_invocation_context")
    if named["capability_id"] != "github.get_repo":
        return failure("input", "unsupported_github_capability")
    args = parse_object(params)
    if args.keys() != {"owner", "repo"} or not all(isinstance(value, str) for value in args.values()):
        return failure("input", "invalid_parameters")

    # Section 2: a name must stay one segment of the path.
    if any(NOT_A_SEGMENT.search(value) for value in args.values()):
        return failure("input", "Invalid owner or repo name")

    # Section 3: the request.
    url = f"https://api.github.com/repos/{quote(args['owner'])}/{quote(args['repo'])}"
    return read_answer(
        http({"method": "GET", "url": url, "headers": HEADERS, "body": None, "timeout_ms": 10000})
    )


def read_answer(answer):
    # Section 5: the host could not get a reply.
    if answer["type"] == "http_failure":
        if answer["kind"] in HOST_FAILURES:
            return failure(*HOST_FAILURES[answer["kind"]])
        code = answer["code"] or "github_api_request_failed"
        return failure(HOST_CODE_KINDS.get(code, "operation-failed"), code)

    # Section 4: GitHub replied.
    status = answer["status"]
    if 200 <= status < 300:
        try:
            return {"type": "success", "output": answer["body"].decode() or json.dumps({"status": status})}
        except UnicodeDecodeError:
            return failure("operation-failed", "github_api_invalid_utf8")
    code = f"github_api_error_status_{status}"
    body = parse_object(answer["body"])
    message = body["message"] if isinstance(body.get("message"), str) else ""
    lists_errors = isinstance(body.get("errors"), list) and body["errors"]
    if status == 422 and message.lower() == "validation failed" and lists_errors:
        return failure("input", f"{code}_validation")
    shown = message.strip()[:512] if status == 401 else ""
    return failure(STATUS_KINDS.get(status, "operation-failed"), code, shown or None)
