"""Contract section 2: the rules on single values. Each adds what it finds to a ruling."""

import re
from collections.abc import Callable

from conformance.contract.characters import NOT_IN_REF, NOT_IN_SEGMENT, NOT_IN_WORKFLOW, WHITESPACE, holds_any
from conformance.contract.model import MAX_TEXT, Field, Rule
from conformance.contract.requirements import guest as req
from conformance.contract.ruling import Ruling
from conformance.core.jsonvalue import Json, dump

MAX_NAME = 100
COMMENT_PLACES = (("position",), ("line", "side"), ("line", "side", "start_line", "start_side"))
PLACE_KEYS = frozenset(key for place in COMMENT_PLACES for key in place)

_BAD_REF_SHAPE = re.compile(r"\.\.|@\{|//|\A[/.]|(?:[/.]|\.lock)\Z")
_ONLY_GIT_FORBIDS = re.compile(r"\*|/\.|\.lock/|(?:\A|/)(?:-|(?:@|HEAD)\Z)")


def text(ruling: Ruling, name: str, value: str) -> None:
    code = f"Input '{name}' exceeds maximum length of {MAX_TEXT} characters"
    ruling.reject_over(MAX_TEXT, value, req.TEXT, code)


def segment_fault(value: str) -> str | None:
    """The requirement that a value breaks as a path segment, if any."""
    if value == ".":
        return req.DOT_SEGMENT
    return req.SEGMENT if not value or ".." in value or holds_any(value, NOT_IN_SEGMENT) else None


def _segment(ruling: Ruling, name: str, field: Field, value: str) -> None:
    if requirement := segment_fault(value):
        ruling.reject(requirement, field.code)


def _path(ruling: Ruling, name: str, field: Field, value: str) -> None:
    text(ruling, "path", value)
    for part in dict.fromkeys(value.split("/")):
        if part in (".", ".."):
            ruling.reject(req.PATH, "Invalid path: relative path segments not allowed")
        elif not part:
            ruling.reject(req.PATH, "Invalid path: empty segment not allowed")


def _ref(ruling: Ruling, name: str, field: Field, value: str) -> None:
    code = f"Invalid {name}: must be a valid branch, tag, or ref name"
    if not value:
        ruling.reject(req.REF, f"Invalid {name}: cannot be empty")
    elif _BAD_REF_SHAPE.search(value) or holds_any(value, NOT_IN_REF):
        ruling.reject(req.REF, code)
    elif "/./" in value:
        ruling.reject(req.DOT_SEGMENT, code)
    elif _ONLY_GIT_FORBIDS.search(value):
        ruling.may_reject = True


def _source_ref(ruling: Ruling, name: str, field: Field, value: str) -> None:
    _ref(ruling, name, field, value)
    if re.fullmatch("[0-9a-fA-F]{40}", value):
        ruling.reject(req.SOURCE_REF, "Unsupported from_ref: use a branch or tag ref, not a raw commit SHA")
    if re.match("refs/(?!heads/|tags/)", value):
        ruling.reject(req.SOURCE_REF, "Unsupported from_ref: only refs/heads/* and refs/tags/* are supported")


def _new_branch(ruling: Ruling, name: str, field: Field, value: str) -> None:
    _ref(ruling, name, field, value)
    if re.match("refs/(?!heads/)", value):
        ruling.reject(req.NEW_BRANCH, "Invalid branch ref: only refs/heads/* is allowed")
    if re.match("(?:heads/)?tags/", value):
        ruling.reject(req.NEW_BRANCH, "Invalid branch ref: tags/* is not a branch")


def _workflow(ruling: Ruling, name: str, field: Field, value: str) -> None:
    code = "Invalid workflow_id: must be a filename or numeric ID"
    if value in ("", "."):
        ruling.reject(req.DOT_SEGMENT, code)
    elif ".." in value or holds_any(value, NOT_IN_WORKFLOW):
        ruling.reject(req.WORKFLOW, code)


def _label(ruling: Ruling, name: str, field: Field, value: str) -> None:
    text(ruling, "label", value)
    if value in (".", ".."):
        ruling.reject(req.DOT_SEGMENT, "invalid_label")
    elif not 1 <= len(value) <= MAX_NAME:
        ruling.reject(req.LABEL, "invalid_label")


def _milestone_filter(ruling: Ruling, name: str, field: Field, value: str) -> None:
    text(ruling, name, value)
    if not re.fullmatch(r"[0-9]*|none|\*", value):
        ruling.reject(req.MILESTONE, "invalid_milestone")


def _thread_id(ruling: Ruling, name: str, field: Field, value: str) -> None:
    text(ruling, name, value)
    if not value.strip(WHITESPACE):
        ruling.reject(req.THREAD_ID, "invalid_thread_id")


def _page(ruling: Ruling, name: str, field: Field, value: int) -> None:
    if value == 0 or (field.max is not None and value > field.max):
        ruling.reject(req.PAGE, "invalid_page")


def _limit(ruling: Ruling, name: str, field: Field, value: int) -> None:
    if not 1 <= value <= (field.max or 0):
        ruling.reject(req.LIMIT, "invalid_limit")


def _milestone(ruling: Ruling, name: str, field: Field, value: int) -> None:
    if value == 0:
        ruling.reject(req.MILESTONE, "invalid_milestone")


def _inputs(ruling: Ruling, name: str, field: Field, value: Json) -> None:
    text(ruling, name, dump(value))


_RULES: dict[Rule, Callable[[Ruling, str, Field, Json], None]] = {
    "segment": _segment,
    "path": _path,
    "ref": _ref,
    "source_ref": _source_ref,
    "new_branch": _new_branch,
    "workflow": _workflow,
    "label": _label,
    "milestone_filter": _milestone_filter,
    "thread_id": _thread_id,
    "page": _page,
    "limit": _limit,
    "milestone": _milestone,
    "inputs": _inputs,
}


def apply_rule(ruling: Ruling, name: str, field: Field, value: Json) -> None:
    """The rule of a field whose value has the right type. Issue search's is in search.py."""
    if field.also_text or (field.type == "string" and field.rule == "text"):
        text(ruling, name, value)
    if field.rule in _RULES:
        _RULES[field.rule](ruling, name, field, value)


def names(ruling: Ruling, name: str, field: Field, items: list[str]) -> None:
    if len(items) > (field.max or 0):
        ruling.reject(req.NAMES, f"Invalid {name}: at most {field.max} values are allowed")
    if "" in items or len(items) < field.min:
        ruling.reject(req.NAMES, f"Invalid {name}: values cannot be empty")
    for item in items:
        text(ruling, name, item)
        if len(item) > MAX_NAME:
            ruling.reject(req.NAMES, f"Invalid {name}: value exceeds maximum length of {MAX_NAME} characters")


def review_comments(ruling: Ruling, field: Field, comments: list[dict[str, Json]]) -> None:
    places = [set(place) for place in COMMENT_PLACES]
    if len(comments) > (field.max or 0) or any(
        comment.get("body") == "" or comment.keys() & PLACE_KEYS not in places for comment in comments
    ):
        ruling.reject(req.REVIEW_COMMENTS, "invalid_comments")
