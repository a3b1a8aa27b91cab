"""Contract section 4, compaction: what is kept, as shapes."""

from typing import Literal, NamedTuple

from conformance.jsonvalue import Json

MAX_ITEMS = 100


class Shape(NamedTuple):
    holder: Literal["object", "object or null", "list"]
    plain: tuple[str, ...]
    nested: dict[str, "Shape"] = {}


class WrongShape(Exception):
    pass


_PLAIN = ("number", "title", "state", "draft", "locked", "html_url", "created_at", "updated_at", "closed_at",
          "author_association")  # fmt: skip
_NESTED = {
    "user": Shape("object or null", ("login",)),
    "labels": Shape("list", ("name",)),
    "assignees": Shape("list", ("login",)),
    "milestone": Shape("object or null", ("title",)),
}
PULL_REQUESTS = Shape(
    "list",
    (*_PLAIN, "merged_at"),
    _NESTED
    | {
        "requested_reviewers": Shape("list", ("login",)),
        "requested_teams": Shape("list", ("slug",)),
        "head": Shape("object", ("ref", "sha")),
        "base": Shape("object", ("ref", "sha")),
    },
)
SEARCH_ITEMS = Shape(
    "list",
    (*_PLAIN, "state_reason", "repository_url", "comments", "score"),
    _NESTED | {"pull_request": Shape("object or null", ("url", "html_url", "merged_at"))},
)
SEARCH = Shape("object", ("total_count", "incomplete_results"), {"items": SEARCH_ITEMS})


def compact_pull_requests(body: Json) -> Json:
    kept = _keep(PULL_REQUESTS, body)
    if len(kept) > MAX_ITEMS:
        raise WrongShape
    return kept


def compact_search(body: Json) -> Json:
    kept = _keep(SEARCH, body)
    if "items" not in kept or len(kept["items"]) > MAX_ITEMS:
        raise WrongShape
    return kept


def _keep(shape: Shape, value: Json) -> Json:
    if shape.holder == "list":
        if not isinstance(value, list):
            raise WrongShape
        return [_keep_object(shape, item) for item in value]
    return None if value is None and shape.holder == "object or null" else _keep_object(shape, value)


def _keep_object(shape: Shape, value: Json) -> dict[str, Json]:
    if not isinstance(value, dict):
        raise WrongShape
    kept = {key: value[key] for key in shape.plain if key in value}
    return kept | {key: _keep(inner, value[key]) for key, inner in shape.nested.items() if key in value}
