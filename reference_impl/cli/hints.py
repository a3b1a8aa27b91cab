"""What to try after a failure: the host's hint, or one that speaks of this command."""

from reference_impl.host import ToolError

_BY_CODE = {
    "AuthRequired": "Set {variable} to a GitHub token.",
    "approval_required": "Pass --yes, or answer y at the prompt. Piped params turn the prompt off.",
    "unsupported_github_capability": "See `ghtools list`.",
    "github_api_error_status_401": "GitHub refused the token in {variable}. Has it expired or been revoked?",
}
_SEE_THE_PARAMS = "See `ghtools show {tool}`."


def hint(error: ToolError, tool: str, variable: str | None) -> str | None:
    # The guest's rules reject some params with a sentence of this kind, and not as `input`.
    is_about_params = error.kind == "input" or error.code.startswith(("Invalid ", "Input ", "Missing "))
    own = _BY_CODE.get(error.code, _SEE_THE_PARAMS if is_about_params else None)
    return error.hint or (own and own.format(tool=tool, variable=variable))
