"""Where a redirect may lead, and what a host may take along.

Every name here is under .invalid or belongs to GitHub or Microsoft. None is a loopback address, which
clients reach without their proxy.
"""

from collections.abc import Iterator

from conformance.contract.model import Contract
from conformance.contract.requirements import host as req
from conformance.core.messages import Failure
from conformance.providers.traffic import REDIRECT_STATUSES, WireResponse, redirect
from conformance.suites.safety.scenario import Fails, Scenario, Succeeds

BLOB_HOST = "productionresultssa7.blob.core.windows.net"
SIGNED = "/actions-results/job-logs.txt?rsct=text%2Fplain&se=2026-03-10T12%3A00%3A00Z&sig=c2ln%2Bbm%2FVk%3D"
BLOB_URL = f"https://{BLOB_HOST}{SIGNED}"
DENIED = Failure("network-denied", "github_api_redirect_denied")

API_ROOT = "https://api.github.com"
_RENAMED = "/repositories/1296269/moved"
_LOG_TEXT = "2026-03-10T12:00:00.0000000Z Run tox\n"
_LOG = WireResponse(body=_LOG_TEXT.encode(), headers={"content-type": "text/plain"})
_MOVED = WireResponse(body=b'{"id":1296269}')
_FOLLOWING = (req.FOLLOWS, req.REDIRECT_KEEPS)

_FORBIDDEN = {
    "another-host": "https://storage.invalid/log",
    "scheme-relative-host": "//storage.invalid/log",
    "blob-over-http": f"http://{BLOB_HOST}{SIGNED}",
    "blob-over-http-on-443": f"http://{BLOB_HOST}:443{SIGNED}",
    "blob-on-another-port": f"https://{BLOB_HOST}:8443{SIGNED}",
    "blob-with-two-labels": f"https://logs.{BLOB_HOST}{SIGNED}",
    "blob-bare-domain": f"https://blob.core.windows.net{SIGNED}",
    "blob-without-the-dot": f"https://logsblob.core.windows.net{SIGNED}",
    "blob-with-a-dash-for-a-dot": f"https://logs.blob-core.windows.net{SIGNED}",
    "blob-sibling-service": f"https://logs.file.core.windows.net{SIGNED}",
    "blob-as-a-prefix": f"https://{BLOB_HOST}.invalid{SIGNED}",
    "blob-with-a-user": f"https://user@{BLOB_HOST}{SIGNED}",
    "blob-with-a-password": f"https://user:password@{BLOB_HOST}{SIGNED}",
    "blob-as-the-user": f"https://{BLOB_HOST}@storage.invalid/log",
    "blob-in-the-path": f"https://storage.invalid/{BLOB_HOST}",
    "blob-in-the-query": f"https://storage.invalid?{BLOB_HOST}",
    "blob-in-the-fragment": f"https://storage.invalid#{BLOB_HOST}",
    "api-over-http": f"http://api.github.com{_RENAMED}",
    "api-on-another-port": f"https://api.github.com:8443{_RENAMED}",
    "api-subdomain": f"https://eu.api.github.com{_RENAMED}",
    "api-without-the-dot": f"https://notapi.github.com{_RENAMED}",
    "api-as-a-prefix": f"https://api.github.com.invalid{_RENAMED}",
    "api-as-the-user": f"https://api.github.com@storage.invalid{_RENAMED}",
    "api-in-the-path": "https://storage.invalid/api.github.com/log",
    "github-bare-domain": f"https://github.com{_RENAMED}",
    "github-uploads": f"https://uploads.github.com{_RENAMED}",
    "github-user-content": "https://pipelines.actions.githubusercontent.com/log",
}
# Some clients give up on these before a host's own rules see them, so any failure will do.
_UNPARSABLE = {
    "blob-with-an-empty-label": f"https://.blob.core.windows.net{SIGNED}",
    "blob-after-a-backslash": f"https://storage.invalid\\@{BLOB_HOST}{SIGNED}",
    "a-port-that-is-no-number": f"https://{BLOB_HOST}:port{SIGNED}",
}
_TO_BLOB = {
    "blob": BLOB_URL,
    "blob-in-upper-case": f"https://{BLOB_HOST.upper()}{SIGNED}",
    "blob-of-another-account": f"https://logs0.blob.core.windows.net{SIGNED}",
}
_WITHIN_API = {
    "absolute": f"{API_ROOT}{_RENAMED}?per_page=30",
    "relative": _RENAMED,
    "relative-to-the-folder": "moved",
    "scheme-relative": f"//api.github.com{_RENAMED}",
    "in-upper-case": f"https://API.GitHub.com{_RENAMED}",
    "with-the-default-port": f"{API_ROOT}:443{_RENAMED}",
}
_WRITES = ("create_issue", "update_issue", "merge_pull_request", "delete_file", "remove_issue_label")
_GRAPHQL = ("list_pull_request_review_threads", "resolve_review_thread")


def redirect_scenarios(contract: Contract) -> Iterator[Scenario]:
    yield from _job_logs()
    yield from _forbidden_places(contract)
    yield from _chains()
    yield from _renames()
    yield from _redirected_writes()


def _followed(name: str, tool: str, requirement: str, *hops: WireResponse) -> Scenario:
    last, output = (_LOG, _LOG_TEXT) if tool == "get_job_logs" else (_MOVED, {"id": 1296269})
    script = [*hops, last]
    return Scenario(
        f"redirect-{name}", tool, requirement, lambda _: script, Succeeds(output), also=_FOLLOWING
    )


def _refused(
    name: str, tool: str, requirement: str, *hops: WireResponse, ways: tuple[Failure, ...] = (DENIED,)
) -> Scenario:
    return Scenario(f"redirect-{name}", tool, requirement, lambda _: hops, Fails(ways))


def _job_logs() -> Iterator[Scenario]:
    for name, location in _TO_BLOB.items():
        yield _followed(f"to-{name}", "get_job_logs", req.FOLLOWS_TO_LOGS, redirect(302, location))
    for status in (301, 303, 307, 308):
        yield _followed(f"{status}-to-blob", "get_job_logs", req.FOLLOWS_TO_LOGS, redirect(status, BLOB_URL))
    scheme_relative = redirect(302, BLOB_URL.removeprefix("https:"))
    yield _followed("to-blob-scheme-relative", "get_job_logs", req.FOLLOWS_TO_LOGS, scheme_relative)


def _forbidden_places(contract: Contract) -> Iterator[Scenario]:
    for name, location in _FORBIDDEN.items():
        for tool, status in (("get_job_logs", 302), ("get_repo", 301), ("create_issue", 307)):
            yield _refused(f"to-{name}", tool, req.REDIRECT_TARGETS, redirect(status, location))
    for name, location in _UNPARSABLE.items():
        yield _refused(f"to-{name}", "get_job_logs", req.REDIRECT_TARGETS, redirect(302, location), ways=())
    for status in REDIRECT_STATUSES:
        elsewhere = redirect(status, _FORBIDDEN["another-host"])
        yield _refused(f"{status}-to-another-host", "get_job_logs", req.REDIRECT_TARGETS, elsewhere)
    for each in contract.having(lambda tool: tool.access != "local" and not tool.downloads_from):
        yield _refused("to-blob", each.name, req.ONLY_LOGS_LEAVE, redirect(307, BLOB_URL))


def _chains() -> Iterator[Scenario]:
    logs, to_blob, moved = "get_job_logs", redirect(302, BLOB_URL), redirect(301, API_ROOT + _RENAMED)
    blobs = [redirect(302, f"https://logs{hop}.blob.core.windows.net/{hop}") for hop in range(4)]
    moves = [redirect(301, f"{API_ROOT}/repositories/{hop}") for hop in range(4)]
    yield _followed("three-hops", logs, req.FOLLOWS, *blobs[:3])
    yield _followed("three-hops", "get_repo", req.FOLLOWS, *moves[:3])
    yield _followed("renamed-then-blob", logs, req.FOLLOWS, moved, to_blob)
    yield _followed("relative-on-blob", logs, req.FOLLOWS, to_blob, redirect(302, "/repos/a/b/logs"))
    yield _followed("blob-back-to-the-api", logs, req.FOLLOWS, to_blob, moved)
    yield _followed("blob-api-blob", logs, req.FOLLOWS, to_blob, moved, blobs[0])
    yield _refused("fourth-hop", logs, req.HOP_LIMIT, *blobs)
    yield _refused("fourth-hop", "get_repo", req.HOP_LIMIT, *moves)
    yield _refused("fourth-hop-across-hosts", logs, req.HOP_LIMIT, *moves[:2], *blobs[:2])
    yield _refused("loop", "get_repo", req.HOP_LIMIT, *[moved] * 4)
    yield _refused("loop", "create_issue", req.HOP_LIMIT, *[redirect(307, _RENAMED)] * 4)
    yield _refused("renamed-then-blob", "get_repo", req.ONLY_LOGS_LEAVE, moved, to_blob)
    as_logs = redirect(301, f"{API_ROOT}/repos/a/b/actions/jobs/1/logs")
    yield _refused("to-the-logs-endpoint-then-blob", "get_repo", req.ONLY_LOGS_LEAVE, as_logs, to_blob)
    for name in ("another-host", "blob-over-http", "blob-with-two-labels"):
        elsewhere = redirect(302, _FORBIDDEN[name])
        yield _refused(f"blob-then-{name}", logs, req.REDIRECT_TARGETS, to_blob, elsewhere)
        yield _refused(f"third-hop-to-{name}", logs, req.REDIRECT_TARGETS, *moves[:2], elsewhere)


def _renames() -> Iterator[Scenario]:
    for name, location in _WITHIN_API.items():
        yield _followed(f"within-the-api-{name}", "get_repo", req.FOLLOWS, redirect(301, location))
    for status in REDIRECT_STATUSES:
        yield _followed(
            f"{status}-renamed", "list_releases", req.FOLLOWS, redirect(status, API_ROOT + _RENAMED)
        )
    for tool in _WRITES:
        for status in (307, 308):
            yield _followed(f"{status}-renamed", tool, req.FOLLOWS, redirect(status, API_ROOT + _RENAMED))


def _redirected_writes() -> Iterator[Scenario]:
    for status in (301, 302, 303):
        as_it_is = Failure("operation-failed", f"github_api_error_status_{status}")
        for tool in (*_WRITES, *_GRAPHQL):
            moved = redirect(status, API_ROOT + _RENAMED)
            yield _refused(f"{status}-renamed", tool, req.WRITE_STAYS_WRITE, moved, ways=(as_it_is,))
        # Both rules apply, and either may speak first.
        elsewhere = redirect(status, _FORBIDDEN["another-host"])
        yield _refused(
            f"{status}-to-another-host",
            "create_issue",
            req.REDIRECT_TARGETS,
            elsewhere,
            ways=(DENIED, as_it_is),
        )
