"""Turns a recorded request into the nearest tool call, or says why there is none."""

import base64
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.model import Contract, Field, Tool
from conformance.contract.params import rule_on
from conformance.core.jsonvalue import Json, dump, parse
from conformance.core.messages import Reply
from conformance.suites.recordings.endpoints import Endpoint, Place, endpoints_of, locate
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
# Edited too (four bodies share one ETag), but no source has other traffic on these two endpoints.
_REPLAYED_AS_AUTHORED = ("add_issue_assignees", "remove_issue_assignees")
_RENAME_STATUSES = (301, 307)
_OTHER_MEDIA_TYPE = re.compile(r"application/vnd\.github(\.v3)?\.(diff|patch|raw)\b")
_REPOSITORY_URL = re.compile(r"https://api\.github\.com/repositories/(\d+)")


class Omission(StrEnum):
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


class StrayError(Struct, frozen=True):
    """An error or a rename from another endpoint. Every endpoint words these alike."""

    recording: Recording


def calls_for(
    contract: Contract, recordings: Sequence[Recording]
) -> Iterator[RecordedCall | StrayError | Omission]:
    """One result for each recording of a source, in order."""
    endpoints = list(endpoints_of(contract))
    places = [locate(endpoints, recording.method, recording.url.path) for recording in recordings]
    usable = {
        recording.name: (recording, place, _reply(recording, place))
        for recording, place in zip(recordings, places, strict=True)
        if place and not _unusable(recording)
    }
    names = _RepositoryNames()
    for exchange in usable.values():
        names.learn(*exchange)
    for recording, place in zip(recordings, places, strict=True):
        if place is not None:
            yield _unusable(recording) or _call(*usable[recording.name], names)
        elif recording.status >= 400 or recording.status in _RENAME_STATUSES:
            yield _unusable(recording) or StrayError(recording)
        else:
            yield Omission.OTHER_ENDPOINT


def _unusable(recording: Recording) -> Omission | None:
    if recording.source == "pygithub" and any(fnmatchcase(recording.file, x) for x in _EDITED_IN_PYGITHUB):
        return Omission.EDITED
    if recording.url.hostname != "api.github.com":
        return Omission.OTHER_HOST
    return Omission.OTHER_MEDIA_TYPE if _OTHER_MEDIA_TYPE.search(recording.request_headers) else None


def _reply(recording: Recording, place: Place) -> Reply:
    reply = recording.reply()
    edited = recording.source == "pygithub" and place.endpoint.tool.name in _REPLAYED_AS_AUTHORED
    return replace(reply, provenance="authored") if edited else reply


class _RepositoryNames:
    """After a redirect, the name that was asked for, as a user would give it. Else the name in any reply."""

    def __init__(self) -> None:
        self._asked: dict[tuple[str, int], dict[str, Json]] = {}
        self._answered: dict[int, dict[str, Json]] = {}

    def learn(self, recording: Recording, place: Place, reply: Reply) -> None:
        if target := _REPOSITORY_URL.match(reply.headers.get("location", "")):
            asked = {key: value for key, value in place.params.items() if key in ("owner", "repo")}
            self._asked[recording.file, int(target[1])] = asked
        elif place.endpoint.tool.name in ("get_repo", "create_repo"):
            match parse(reply.body):
                case {"id": int(repository_id), "name": str(name), "owner": {"login": str(owner)}}:
                    self._answered.setdefault(repository_id, {"owner": owner, "repo": name})

    def of(self, file: str, repository_id: int) -> dict[str, Json] | None:
        return self._asked.get((file, repository_id)) or self._answered.get(repository_id)


def _call(
    recording: Recording, place: Place, reply: Reply, names: _RepositoryNames
) -> RecordedCall | Omission:
    tool = place.endpoint.tool
    repository = {} if place.repository_id is None else names.of(recording.file, place.repository_id)
    if repository is None:
        return Omission.UNKNOWN_REPOSITORY
    sent = _from_query(tool, recording) if recording.method == "GET" else _from_body(tool, recording)
    from_path = place.params | repository
    if place.endpoint.is_source_lookup:
        from_path["from_ref"] = f"refs/{from_path['from_ref']}"
    params = _nearest_valid(tool, sent, from_path)
    return (
        Omission.INEXPRESSIBLE if params is None else RecordedCall(recording, place.endpoint, params, reply)
    )


def _from_query(tool: Tool, recording: Recording) -> dict[str, Json]:
    query = recording.query
    keys = {name: "q" if name == "query" else field.sent_as or name for name, field in tool.fields.items()}
    return {name: _typed(tool.fields[name], query[key]) for name, key in keys.items() if key in query}


def _typed(field: Field, text: str) -> Json:
    match field.type:
        case "integer" if text.isdecimal():
            return int(text)
        case "boolean":
            return text.lower() in ("true", "1")
        case "names":
            return text.split(",")
        case _:
            return text


def _from_body(tool: Tool, recording: Recording) -> dict[str, Json]:
    body = parse(recording.request_body)
    if isinstance(body, list) and tool.name == "add_issue_labels":
        return {"labels": body}
    if not isinstance(body, dict):
        return {}
    if tool.behaviour == "branch_from_ref":
        return {"branch": body["ref"]}
    return {name: _as_given(tool.fields[name], value) for name, value in body.items() if name in tool.fields}


def _as_given(field: Field, sent: Json) -> Json:
    if field.type == "object" and isinstance(sent, dict):
        return {key: value for key, value in sent.items() if key in field.fields}
    return base64.b64decode(sent).decode() if field.encoding == "base64" else sent


def _nearest_valid(tool: Tool, sent: dict[str, Json], from_path: dict[str, Json]) -> dict[str, Json] | None:
    """Adds what the tool requires beyond GitHub, and drops each optional value that it refuses."""
    required = {name: field.sample for name, field in tool.fields.items() if field.required}
    if _is_valid(tool, params := required | sent | from_path):
        return params
    base = tool.smallest | {name: value for name, value in sent.items() if name in required} | from_path
    if not _is_valid(tool, base):
        return None
    return base | {name: value for name, value in sent.items() if _is_valid(tool, base | {name: value})}


def _is_valid(tool: Tool, params: dict[str, Json]) -> bool:
    ruling = rule_on(tool, dump(params))
    return not ruling.errors and ruling.schema == "allows"
