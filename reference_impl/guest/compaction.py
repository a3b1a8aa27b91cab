"""Cuts listings down to the fields that a language model needs (contract section 4).

The structs declare the fields to keep. Decoding into them skips all others without building them, and a field
that is `UNSET` stays absent from the output.
"""

import codecs
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType, ValidationError, convert, json

from reference_impl.guest import jsontext
from reference_impl.guest.api import INVALID_UTF8
from reference_impl.guest.failures import CallFailed

_CHUNK_BYTES = 2**18
_ONE_PAGE = Meta(max_length=100)


class Account(Struct):
    login: Any = UNSET


class Label(Struct):
    name: Any = UNSET


class Milestone(Struct):
    title: Any = UNSET


class Team(Struct):
    slug: Any = UNSET


class Branch(Struct):
    ref: Any = UNSET
    sha: Any = UNSET


class PullRequestLinks(Struct):
    url: Any = UNSET
    html_url: Any = UNSET
    merged_at: Any = UNSET


class Item(Struct):
    number: Any = UNSET
    title: Any = UNSET
    state: Any = UNSET
    draft: Any = UNSET
    locked: Any = UNSET
    html_url: Any = UNSET
    created_at: Any = UNSET
    updated_at: Any = UNSET
    closed_at: Any = UNSET
    author_association: Any = UNSET
    user: Account | UnsetType | None = UNSET
    labels: list[Label] | UnsetType = UNSET
    assignees: list[Account] | UnsetType = UNSET
    milestone: Milestone | UnsetType | None = UNSET


class PullRequest(Item):
    merged_at: Any = UNSET
    requested_reviewers: list[Account] | UnsetType = UNSET
    requested_teams: list[Team] | UnsetType = UNSET
    head: Branch | UnsetType = UNSET
    base: Branch | UnsetType = UNSET


class SearchHit(Item):
    state_reason: Any = UNSET
    repository_url: Any = UNSET
    comments: Any = UNSET
    score: Any = UNSET
    pull_request: PullRequestLinks | UnsetType | None = UNSET


class SearchPage(Struct, kw_only=True):
    total_count: Any = UNSET
    incomplete_results: Any = UNSET
    items: Annotated[list[SearchHit], _ONE_PAGE]


def _require_utf8(body: bytes) -> None:
    """Validates UTF-8, which the JSON decoder does not do for what it skips. Chunks avoid a full copy."""
    rest = memoryview(body)
    while rest:
        try:
            _, consumed = codecs.utf_8_decode(rest[:_CHUNK_BYTES])
        except UnicodeDecodeError as error:
            raise CallFailed(INVALID_UTF8) from error
        if not consumed:  # All that is left is the start of a character.
            raise CallFailed(INVALID_UTF8)
        rest = rest[consumed:]


class Compaction(Struct, frozen=True):
    """Turns a reply's body into JSON text with only the fields that the decoder's type declares."""

    decoder: json.Decoder[Any]

    def __call__(self, body: bytes) -> str:
        _require_utf8(body)
        try:
            return jsontext.encode(self._decode(body))
        except jsontext.NOT_JSON as error:
            raise CallFailed("github_api_invalid_response") from error

    def _decode(self, body: bytes) -> Any:
        try:
            return self.decoder.decode(body)
        except ValidationError:
            # The wrong shape may be under a repeated key, of which only the last counts.
            return convert(json.decode(body), self.decoder.type)


compact_pull_requests = Compaction(json.Decoder(Annotated[list[PullRequest], _ONE_PAGE]))
compact_search = Compaction(json.Decoder(SearchPage))
