"""Suggests to a person or a model what to try after a failure."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from reference_impl.guest.declaration import Tool
from reference_impl.host.errors import ToolError

UNCERTAIN = "The write may still have been made: look before you repeat it."

_STATUS = "github_api_error_status_"
_BY_CODE = {
    "token_in_parameters": "Take the token out of the params; the host adds it by itself.",
    "output_decode": "Something other than JSON came back. Check the API URL, and any proxy on the way.",
    "github_api_request_failed": "Check the network, the API URL, HTTPS_PROXY and SSL_CERT_FILE.",
    "github_api_timeout": "GitHub did not answer in time.",
    "github_api_redirect_denied": "GitHub pointed to a place that this tool may not reach.",
    "github_issue_page_scan_limit": "Raise `limit`, add a filter, or use `search_issues`.",
}
_BY_STATUS = {
    "301": "The repository has moved. `get_repo` gives its new name.",
    "403": "The token lacks a permission for this, or a policy forbids it.",
    "404": "Check the names and numbers. What the token may not see is also a 404.",
    "405": "GitHub does not allow this in the present state.",
    "409": "It conflicts with the present state. Read that again first.",
    "410": "It was deleted, has expired, or is turned off in this repository.",
    "422": "GitHub understood the request but refused these values.",
}
_STALE_FILE = "If the file has changed, `get_file_content` gives its present `sha`."
_BY_TOOL_AND_STATUS = {
    ("merge_pull_request", "405"): "It cannot be merged as it stands. Look for a conflict or a draft with "
    "`get_pull_request`, and for missing checks, reviews or a forbidden `merge_method`.",
    ("merge_pull_request", "409"): "The head has moved. `get_pull_request` gives its present `sha`.",
    ("create_or_update_file", "409"): _STALE_FILE,
    ("delete_file", "409"): _STALE_FILE,
    ("get_job_logs", "404"): "Check `job_id`. A job has a log only from its end until the log expires.",
}
_ROOT_FOLDER = ("", "/", ".", "./")


@contextmanager
def hinting(tool: Tool, params: object) -> Iterator[None]:
    """Adds a hint to any `ToolError` that is raised in the block."""
    try:
        yield
    except ToolError as error:
        advice = _pitfall_advice(error, tool, params if isinstance(params, Mapping) else {}) or _advice(
            error, tool
        )
        error.hint = " ".join(filter(None, [UNCERTAIN if error.may_have_happened else None, advice])) or None
        raise


def how_to_ask_for_less(tool: Tool) -> str | None:
    sizes = [field.name for field in tool.fields if field.name in ("limit", "first")]
    return f"Ask for less, with a lower `{sizes[0]}`." if sizes else None


def _pitfall_advice(error: ToolError, tool: Tool, params: Mapping[str, Any]) -> str | None:
    """Returns advice for a call that looks right but that the contract or GitHub refuses."""
    is_refused = _status(error) == "422"
    match tool.name:
        case "get_file_content" if error.kind == "input" and (params.get("path") or "") in _ROOT_FOLDER:
            return "The root folder cannot be listed. Name a file or folder as `path`, such as README.md."
        case "create_or_update_file" if error.kind == "input" and params.get("content") == "":
            return "An empty file cannot be written. Give `content` at least a line break."
        case "create_or_update_file" if is_refused and not params.get("sha"):
            return "To replace a file that exists, pass its `sha` from `get_file_content`."
        case "search_issues" | "search_issues_pull_requests" if is_refused and not params.get("type"):
            return "Give `type`: with some tokens, such as an App user's, GitHub refuses a search without it."
        case "get_authenticated_user" | "list_repos" if "by integration" in (error.message or ""):
            return "An Actions or App installation token has no account, so this tool is closed to it."
    return None


def _advice(error: ToolError, tool: Tool) -> str | None:
    status = _status(error)
    if error.sso_url:
        return "The organization uses single sign-on. The token's owner must authorize it at the link."
    if error.retry_after is not None:
        cause = "GitHub is unavailable" if status.startswith("5") else "A rate limit is used up"
        return f"{cause}. Wait {error.retry_after} s before the next call."
    if error.kind == "output-too-large":
        if tool.raw_output:
            return "The log is too large to fetch. `get_workflow_run_jobs` names the step that failed."
        return how_to_ask_for_less(tool) or "The reply is too large, and this tool cannot ask for less."
    if status.startswith("5"):
        return "GitHub is failing." if error.may_have_happened else "GitHub is failing. Try again later."
    return _BY_TOOL_AND_STATUS.get((tool.name, status)) or _BY_STATUS.get(status) or _BY_CODE.get(error.code)


def _status(error: ToolError) -> str:
    return error.code.removeprefix(_STATUS)[:3] if error.code.startswith(_STATUS) else ""
