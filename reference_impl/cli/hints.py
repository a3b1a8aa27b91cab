"""Chooses the hint that `ghtools` prints after a failure: the host's, or one about this command."""

from reference_impl.host import ToolError

_BY_CODE = {
    "AuthRequired": "Set {variable} to a GitHub token.",
    "approval_required": "To approve, answer y at the prompt. Where there is no prompt, pass --yes.",
    "unsupported_github_capability": "See `ghtools list`.",
    "github_api_error_status_401": "GitHub refused the token in {variable}. Has it expired or been revoked?",
}
_SEE_THE_PARAMS = "See `ghtools show {tool}`."


def hint(error: ToolError, tool: str, variable: str | None) -> str | None:
    # The guest rejects some params with a sentence as the code, and with a kind other than `input`.
    is_about_params = error.kind == "input" or error.code.startswith(("Invalid ", "Input ", "Missing "))
    own = _BY_CODE.get(error.code, _SEE_THE_PARAMS if is_about_params else None)
    return error.hint or (own and own.format(tool=tool, variable=variable))
