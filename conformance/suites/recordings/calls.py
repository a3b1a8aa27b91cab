"""Turns a recorded request into the nearest tool call, or says why there is none."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.model import Contract, Tool
from conformance.contract.params import validate_params
from conformance.core.jsonvalue import ABSENT, Json, dump, lookup, parse
from conformance.core.messages import Reply
from conformance.suites.recordings.endpoints import (
    Endpoint,
    EndpointMatch,
    endpoints_of,
    from_sent,
    from_text,
    is_another_operation,
    locate,
)
from conformance.suites.recordings.formats import Recording

# PyGithub's authors changed these, so GitHub did not send them.
_EDITED_IN_PYGITHUB = (
    "AuthenticatedUser.testAttributes",
    "Issue278.testIteration",  # one page of 25 holds 26 items
    "PaginatedList.testNoFirstPage",  # a 204 with the length and ETag of a full page
    "Requester.testApiVersion",
    "Requester.testBaseUrl*",
    "Retry.*",
    "Workflow.testCreateDispatchWithReturnRunDetails",
)
# These were edited too (four bodies share one ETag), but no source has other traffic on their endpoints.
_REPLAYED_AS_AUTHORED = re.compile(r"/issues/\d+/assignees\Z")
_NAMING_A_REPOSITORY = ("GET /repos/{}/{}", "POST /orgs/{}/repos", "POST /user/repos")
_RENAME_STATUSES = (301, 307)
_OTHER_MEDIA_TYPE = re.compile(r"application/vnd\.github(\.v3)?\.(diff|patch|raw)\b")
_REPOSITORY_URL = re.compile(r"https://api\.github\.com/repositories/(\d+)")


class Omission(StrEnum):
    """Why a recording is not replayed."""

    OTHER_ENDPOINT = "on no tool's endpoint"
    EDITED = "edited by its authors"
    OTHER_HOST = "sent to another host"
    OTHER_MEDIA_TYPE = "asked for a diff, a patch or raw content"
    UNKNOWN_REPOSITORY = "names a repository by an id that no recording explains"
    INEXPRESSIBLE = "no valid call makes this request"


class RecordedCall(Struct, frozen=True):
    recording: Recording
    endpoint: Endpoint
    params: dict[str, Json]
    reply: Reply

    @property
    def repository(self) -> tuple[Json, Json]:
        return self.params.get("owner"), self.params.get("repo")


class OtherEndpointError(Struct, frozen=True):
    """An error or a rename from an endpoint that no tool uses. Any endpoint could give the same one."""

    recording: Recording


def calls_for(
    contract: Contract, recordings: Sequence[Recording]
) -> Iterator[RecordedCall | OtherEndpointError | Omission]:
    """Yields what becomes of each recording, in order. An endpoint that tools share gives one for each."""
    endpoints = list(endpoints_of(contract))
    places = [_matches_of(recording, endpoints) for recording in recordings]
    names, replies = _RepositoryNames(), {}
    for recording, found in zip(recordings, places, strict=True):
        if found and not _unusable(recording):
            replies[recording.name] = _reply(recording)
            names.learn(recording, found[0], replies[recording.name])
    for recording, found in zip(recordings, places, strict=True):
        if found:
            for place in found:
                yield _unusable(recording) or _call(recording, place, replies[recording.name], names)
        elif recording.status >= 400 or recording.status in _RENAME_STATUSES:
            yield _unusable(recording) or OtherEndpointError(recording)
        else:
            yield Omission.OTHER_ENDPOINT


def _matches_of(recording: Recording, endpoints: Sequence[Endpoint]) -> list[EndpointMatch]:
    found = locate(endpoints, recording.method, recording.url.path)
    return [place for place in found if not is_another_operation(place.endpoint, recording.url.path)]


def _unusable(recording: Recording) -> Omission | None:
    if recording.source == "pygithub" and any(fnmatchcase(recording.file, x) for x in _EDITED_IN_PYGITHUB):
        return Omission.EDITED
    if recording.url.hostname != "api.github.com":
        return Omission.OTHER_HOST
    return Omission.OTHER_MEDIA_TYPE if _OTHER_MEDIA_TYPE.search(recording.request_headers) else None


def _reply(recording: Recording) -> Reply:
    reply = recording.reply()
    edited = recording.source == "pygithub" and _REPLAYED_AS_AUTHORED.search(recording.url.path)
    return replace(reply, provenance="authored") if edited else reply


class _RepositoryNames:
    """Finds a repository's name from its id: the name that was redirected to it, or else one in a reply."""

    def __init__(self) -> None:
        self._asked: dict[tuple[str, int], dict[str, Json]] = {}
        self._answered: dict[int, dict[str, Json]] = {}

    def learn(self, recording: Recording, place: EndpointMatch, reply: Reply) -> None:
        if target := _REPOSITORY_URL.match(reply.headers.get("location", "")):
            asked = {key: value for key, value in place.params.items() if key in ("owner", "repo")}
            self._asked[recording.file, int(target[1])] = asked
        elif place.endpoint.request.endpoint in _NAMING_A_REPOSITORY:
            match parse(reply.body):
                case {"id": int(repository_id), "name": str(name), "owner": {"login": str(owner)}}:
                    self._answered.setdefault(repository_id, {"owner": owner, "repo": name})

    def of(self, file: str, repository_id: int) -> dict[str, Json] | None:
        return self._asked.get((file, repository_id)) or self._answered.get(repository_id)


def _call(
    recording: Recording, place: EndpointMatch, reply: Reply, names: _RepositoryNames
) -> RecordedCall | Omission:
    tool = place.endpoint.tool
    repository = {} if place.repository_id is None else names.of(recording.file, place.repository_id)
    if repository is None:
        return Omission.UNKNOWN_REPOSITORY
    sent = _from_query(place.endpoint, recording) | _from_body(place.endpoint, recording)
    params = _nearest_valid(tool, sent, place.params | repository)
    return (
        Omission.INEXPRESSIBLE if params is None else RecordedCall(recording, place.endpoint, params, reply)
    )


def _from_query(endpoint: Endpoint, recording: Recording) -> dict[str, Json]:
    fields, query = endpoint.tool.fields, recording.query
    keys = {name: key for key, name in endpoint.request.query_fields.items()}
    return {name: from_text(fields[name], query[keys[name]]) for name in fields if keys.get(name) in query}


def _from_body(endpoint: Endpoint, recording: Recording) -> dict[str, Json]:
    fields, places, body = endpoint.tool.fields, endpoint.request.body_fields, parse(recording.request_body)
    if isinstance(body, list) and len(places) == 1:
        body = dict.fromkeys(places, body)  # GitHub also takes a list of labels without an object around it.
    found = ((name, lookup(body, place)) for place, name in places.items() if name in fields)
    return {name: from_sent(fields[name], value) for name, value in found if value is not ABSENT}


def _nearest_valid(tool: Tool, sent: dict[str, Json], from_path: dict[str, Json]) -> dict[str, Json] | None:
    """Returns valid params close to the recorded ones.

    It adds required params and drops invalid optional ones.
    """
    required = {name: field.sample for name, field in tool.fields.items() if field.required}
    if _is_valid(tool, params := required | sent | from_path):
        return params
    base = tool.smallest | {name: value for name, value in sent.items() if name in required} | from_path
    if not _is_valid(tool, base):
        return None
    return base | {name: value for name, value in sent.items() if _is_valid(tool, base | {name: value})}


def _is_valid(tool: Tool, params: dict[str, Json]) -> bool:
    validation = validate_params(tool, dump(params))
    return not validation.errors and validation.schema == "allows"
