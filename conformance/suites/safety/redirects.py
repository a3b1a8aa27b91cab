"""Checks which redirects an implementation follows, and that it keeps the request intact when it does."""

from collections.abc import Iterator

from conformance.contract.requirements import host as req
from conformance.core.messages import Failure
from conformance.providers.traffic import REDIRECT_STATUSES, WireResponse, redirect
from conformance.suites.safety.scenario import USUAL, Fails, Scenario, Succeeds
from conformance.suites.safety.tool_groups import ToolGroups
from conformance.suites.safety.urls import ANOTHER_HOST, BLOB_URL, ApiUrls, Storage

DENIED = Failure("network-denied", "github_api_redirect_denied")

_FOLLOWING = (req.FOLLOWS, req.REDIRECT_KEEPS_REQUEST)


def redirect_scenarios(groups: ToolGroups) -> Iterator[Scenario]:
    api = ApiUrls(groups.api_root)
    for tool, hosts in groups.downloads.items():
        storages = [Storage(host) for host in hosts]
        yield from _downloads(tool, storages)
        yield from _forbidden_download_redirects(tool, api, storages)
        yield from _download_chains(tool, api, storages[0])
    for tool in groups.confined:
        yield _refused("to-blob", tool, req.ONLY_LOGS_LEAVE_THE_API, redirect(307, BLOB_URL))
    for tool in groups.reads:
        yield from _reads(tool, api)
    for tool in groups.listings:
        for status in REDIRECT_STATUSES:
            yield _followed(f"{status}-renamed", tool, req.FOLLOWS, redirect(status, api.renamed))
    for tool in groups.writes:
        yield from _forbidden_write_redirects(tool, api)
    yield from _renamed_writes(groups, api)


def _followed(name: str, tool: str, requirement: str, *hops: WireResponse) -> Scenario:
    script = [*hops, USUAL]
    return Scenario(f"redirect-{name}", tool, requirement, lambda _: script, Succeeds(), also=_FOLLOWING)


def _refused(
    name: str, tool: str, requirement: str, *hops: WireResponse, accepted: tuple[Failure, ...] = (DENIED,)
) -> Scenario:
    """Builds a scenario that must end in one of the `accepted` failures, or in any if that is empty."""
    return Scenario(f"redirect-{name}", tool, requirement, lambda _: hops, Fails(accepted))


def _to_forbidden(tool: str, status: int, urls: dict[str, str]) -> Iterator[Scenario]:
    for name, location in urls.items():
        yield _refused(f"to-{name}", tool, req.REDIRECT_TARGETS, redirect(status, location))


def _api_hops(api: ApiUrls) -> list[WireResponse]:
    return [redirect(301, f"{api.root}/repositories/{hop}") for hop in range(4)]


def _downloads(tool: str, storages: list[Storage]) -> Iterator[Scenario]:
    urls = storages[0].equivalent_urls() | {other.host: other.url for other in storages[1:]}
    for name, location in urls.items():
        yield _followed(f"to-{name}", tool, req.FOLLOWS_TO_LOGS, redirect(302, location))
    for status in (301, 303, 307, 308):
        yield _followed(f"{status}-to-blob", tool, req.FOLLOWS_TO_LOGS, redirect(status, storages[0].url))


def _forbidden_download_redirects(tool: str, api: ApiUrls, storages: list[Storage]) -> Iterator[Scenario]:
    forbidden = {
        name: location
        for name, location in (api.look_alikes() | storages[0].look_alikes()).items()
        if not any(storage.holds(location) for storage in storages)
        and not location.startswith(api.origin + "/")
    }
    yield from _to_forbidden(tool, 302, forbidden)
    for name, location in storages[0].unparsable().items():
        yield _refused(f"to-{name}", tool, req.REDIRECT_TARGETS, redirect(302, location), accepted=())
    for status in REDIRECT_STATUSES:
        yield _refused(
            f"{status}-to-another-host", tool, req.REDIRECT_TARGETS, redirect(status, ANOTHER_HOST)
        )
    for name in filter(forbidden.get, ("another-host", "blob-over-http", "blob-with-two-labels")):
        to_blob, elsewhere = redirect(302, storages[0].url), redirect(302, forbidden[name])
        yield _refused(f"blob-then-{name}", tool, req.REDIRECT_TARGETS, to_blob, elsewhere)
        yield _refused(f"third-hop-to-{name}", tool, req.REDIRECT_TARGETS, *_api_hops(api)[:2], elsewhere)


def _download_chains(tool: str, api: ApiUrls, storage: Storage) -> Iterator[Scenario]:
    to_blob, moved = redirect(302, storage.url), redirect(301, api.renamed)
    blobs = [redirect(302, f"https://{storage.account(f'logs{hop}')}/{hop}") for hop in range(4)]
    yield _followed("three-hops", tool, req.FOLLOWS, *blobs[:3])
    yield _followed("renamed-then-blob", tool, req.FOLLOWS, moved, to_blob)
    yield _followed("relative-on-blob", tool, req.FOLLOWS, to_blob, redirect(302, "/repos/a/b/logs"))
    yield _followed("blob-back-to-the-api", tool, req.FOLLOWS, to_blob, moved)
    yield _followed("blob-api-blob", tool, req.FOLLOWS, to_blob, moved, blobs[0])
    yield _refused("fourth-hop", tool, req.HOP_LIMIT, *blobs)
    yield _refused("fourth-hop-across-hosts", tool, req.HOP_LIMIT, *_api_hops(api)[:2], *blobs[:2])


def _reads(tool: str, api: ApiUrls) -> Iterator[Scenario]:
    to_blob, moved = redirect(302, BLOB_URL), redirect(301, api.renamed)
    yield from _to_forbidden(tool, 301, api.look_alikes() | Storage().look_alikes())
    for name, location in api.equivalent_urls().items():
        yield _followed(f"within-the-api-{name}", tool, req.FOLLOWS, redirect(301, location))
    yield _followed("three-hops", tool, req.FOLLOWS, *_api_hops(api)[:3])
    yield _refused("fourth-hop", tool, req.HOP_LIMIT, *_api_hops(api))
    yield _refused("loop", tool, req.HOP_LIMIT, *[moved] * 4)
    yield _refused("renamed-then-blob", tool, req.ONLY_LOGS_LEAVE_THE_API, moved, to_blob)
    as_logs = redirect(301, f"{api.root}/repos/a/b/actions/jobs/1/logs")
    yield _refused("to-the-logs-endpoint-then-blob", tool, req.ONLY_LOGS_LEAVE_THE_API, as_logs, to_blob)


def _status_failure(status: int) -> Failure:
    return Failure("operation-failed", f"github_api_error_status_{status}")


def _forbidden_write_redirects(tool: str, api: ApiUrls) -> Iterator[Scenario]:
    yield from _to_forbidden(tool, 307, api.look_alikes() | Storage().look_alikes())
    yield _refused("loop", tool, req.HOP_LIMIT, *[redirect(307, api.renamed_path)] * 4)
    for status in (301, 302, 303):
        # Both the other host and the change of method forbid this redirect, so either failure is right.
        elsewhere, accepted = redirect(status, ANOTHER_HOST), (DENIED, _status_failure(status))
        yield _refused(f"{status}-to-another-host", tool, req.REDIRECT_TARGETS, elsewhere, accepted=accepted)


def _renamed_writes(groups: ToolGroups, api: ApiUrls) -> Iterator[Scenario]:
    writes = (*groups.writes, *groups.other_writes, *groups.bodiless_writes)
    for tool in writes:
        for status in (307, 308):
            yield _followed(f"{status}-renamed", tool, req.FOLLOWS, redirect(status, api.renamed))
    for tool in (*writes, *groups.queries, *groups.mutations):
        for status in (301, 302, 303):
            moved = redirect(status, api.renamed)
            yield _refused(
                f"{status}-renamed", tool, req.WRITE_STAYS_WRITE, moved, accepted=(_status_failure(status),)
            )
