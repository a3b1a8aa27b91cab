"""Helps to tell whether a token is valid, and whose it is."""

from typing import Any

from reference_impl.guest import jsontext
from reference_impl.guest.api import INVALID_JSON, Rest
from reference_impl.guest.failures import CallFailed
from reference_impl.guest.messages import Http, HttpFailure, HttpRequest, HttpResponse
from reference_impl.host.errors import ToolError

_INSTALLATION_REPOSITORIES = Rest("GET", "/installation/repositories")


def only_200(http: Http) -> Http:
    """Wraps `http` so that a 2xx status other than 200 counts as a refused token."""

    def strict(request: HttpRequest) -> HttpResponse | HttpFailure:
        reply = http(request)
        if reply["type"] == "http_response" and 200 < reply["status"] < 300:
            raise ToolError("auth-required", f"github_api_error_status_{reply['status']}")
        return reply

    return strict


def installation(refusal: ToolError, http: Http) -> dict[str, Any] | None:
    """Describes the installation in place of an account, if `/user` refused an Actions or App token."""
    if refusal.code != "github_api_error_status_403" or refusal.retry_after is not None:
        return None
    try:
        listing = jsontext.decode_reply(_INSTALLATION_REPOSITORIES(http, {"limit": 1}), INVALID_JSON)
    except CallFailed:
        return None
    count = jsontext.find(listing, "total_count")
    return {"login": None, "type": "Installation", "repositories": count} if isinstance(count, int) else None
