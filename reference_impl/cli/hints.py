"""What to try after a failure: by its code where that says more, else by its kind."""

from reference_impl.guest.messages import Kind
from reference_impl.host import ToolError

UNCERTAIN = "A write may still have been made: look before you repeat it."

_BY_CODE = {
    "AuthRequired": "Set GH_TOKEN to a GitHub token.",
    "approval_required": "Pass --yes, or answer y at the prompt. Piped params turn the prompt off.",
    "unsupported_github_capability": "See `ghtools list`.",
    "token_in_parameters": "Take the token out of the params; the host adds it by itself.",
    "output_decode": "GitHub, or a proxy on the way, answered with something other than JSON.",
    "github_api_error_status_301": "The repository has moved. `get_repo` gives its new name.",
    "github_api_error_status_403": "The token lacks a permission, or a rate limit is used up.",
    "github_api_error_status_404": "Check the names and numbers. What the token may not see is also a 404.",
    "github_api_error_status_409": "It conflicts with the present state, such as a newer `sha`.",
    "github_api_error_status_422": "GitHub understood the request but refused these values.",
    "github_api_error_status_422_validation": "GitHub refused these values. See `ghtools show {tool}`.",
    "github_api_error_status_429": "A rate limit is used up. Wait, then try again.",
    "github_api_request_failed": f"Check the network, HTTPS_PROXY and SSL_CERT_FILE. {UNCERTAIN}",
    "github_api_timeout": f"GitHub did not answer in time. {UNCERTAIN}",
    "github_issue_page_scan_limit": "Raise `limit`, add a filter, or use `search_issues`.",
}
_BY_KIND: dict[Kind, str] = {
    "auth-required": "GitHub refused the token in GH_TOKEN. It may have expired or been revoked.",
    "input": "See `ghtools show {tool}`.",
    "output-too-large": "Ask for less, such as with a lower `limit`.",
    "executor": UNCERTAIN,
    "network-denied": "GitHub pointed to a place that this tool may not reach.",
    "client": "The host or GitHub refused the call.",
    "operation-failed": "Check the params with `ghtools show {tool}`. If GitHub is failing, try again later.",
}


def hint(error: ToolError, tool: str) -> str:
    return _BY_CODE.get(error.code, _BY_KIND[error.kind]).format(tool=tool)
