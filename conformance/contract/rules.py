"""The validation rules for single values. Each rule records its objections in a Validation.

To add a rule, give it a row in RULES, and list values that it accepts and rejects in
suites/cases/data/values.yaml.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from conformance.contract.characters import NOT_IN_REF, NOT_IN_SEGMENT, NOT_IN_WORKFLOW, WHITESPACE, holds_any
from conformance.contract.requirements import guest as req
from conformance.contract.validation import Validation
from conformance.core.jsonvalue import Json, dump

if TYPE_CHECKING:
    from conformance.contract.model import Field

MAX_TEXT = 65_536
MAX_NAME = 100
# These are the combinations of keys with which a review comment can say where in a diff it belongs.
COMMENT_LOCATIONS = (("position",), ("line", "side"), ("line", "side", "start_line", "start_side"))
LOCATION_KEYS = frozenset(key for place in COMMENT_LOCATIONS for key in place)

_BAD_REF_SHAPE = re.compile(r"\.\.|@\{|//|\A[/.]|(?:[/.]|\.lock)\Z")
_ONLY_GIT_FORBIDS = re.compile(r"\*|/\.|\.lock/|(?:\A|/)(?:-|(?:@|HEAD)\Z)")


def text(validation: Validation, name: str, value: str) -> None:
    if len(value) > MAX_TEXT // 4:  # No character takes more than four bytes.
        code = f"Input '{name}' exceeds maximum length of {MAX_TEXT} characters"
        validation.reject_over(MAX_TEXT, value, req.TEXT, code)


def _text(validation: Validation, name: str, field: Field, value: str) -> None:
    text(validation, name, value)


def segment_fault(value: str) -> str | None:
    """Gives the requirement that this value would break as a path segment, or None if it is valid."""
    if value == ".":
        return req.DOT_SEGMENT
    return req.SEGMENT if not value or ".." in value or holds_any(value, NOT_IN_SEGMENT) else None


def _segment(validation: Validation, name: str, field: Field, value: str) -> None:
    if requirement := segment_fault(value):
        validation.reject(requirement, field.code)


def _path(validation: Validation, name: str, field: Field, value: str) -> None:
    text(validation, "path", value)
    for part in dict.fromkeys(value.split("/")):
        if part in (".", ".."):
            validation.reject(req.PATH, "Invalid path: relative path segments not allowed")
        elif not part:
            validation.reject(req.PATH, "Invalid path: empty segment not allowed")


def _ref(validation: Validation, name: str, field: Field, value: str) -> None:
    code = f"Invalid {name}: must be a valid branch, tag, or ref name"
    if not value:
        validation.reject(req.REF, f"Invalid {name}: cannot be empty")
    elif _BAD_REF_SHAPE.search(value) or holds_any(value, NOT_IN_REF):
        validation.reject(req.REF, code)
    elif "/./" in value:
        validation.reject(req.DOT_SEGMENT, code)
    elif _ONLY_GIT_FORBIDS.search(value):
        validation.may_reject = True


def _source_ref(validation: Validation, name: str, field: Field, value: str) -> None:
    _ref(validation, name, field, value)
    if re.fullmatch("[0-9a-fA-F]{40}", value):
        validation.reject(
            req.SOURCE_REF, "Unsupported from_ref: use a branch or tag ref, not a raw commit SHA"
        )
    if re.match("refs/(?!heads/|tags/)", value):
        validation.reject(
            req.SOURCE_REF, "Unsupported from_ref: only refs/heads/* and refs/tags/* are supported"
        )


def _new_branch(validation: Validation, name: str, field: Field, value: str) -> None:
    _ref(validation, name, field, value)
    if re.match("refs/(?!heads/)", value):
        validation.reject(req.NEW_BRANCH, "Invalid branch ref: only refs/heads/* is allowed")
    if re.match("(?:heads/)?tags/", value):
        validation.reject(req.NEW_BRANCH, "Invalid branch ref: tags/* is not a branch")


def _workflow(validation: Validation, name: str, field: Field, value: str) -> None:
    code = "Invalid workflow_id: must be a filename or numeric ID"
    if value in ("", "."):
        validation.reject(req.DOT_SEGMENT, code)
    elif ".." in value or holds_any(value, NOT_IN_WORKFLOW):
        validation.reject(req.WORKFLOW, code)


def _label(validation: Validation, name: str, field: Field, value: str) -> None:
    text(validation, "label", value)
    if value in (".", ".."):
        validation.reject(req.DOT_SEGMENT, "invalid_label")
    elif not 1 <= len(value) <= MAX_NAME:
        validation.reject(req.LABEL, "invalid_label")


def _milestone_filter(validation: Validation, name: str, field: Field, value: str) -> None:
    text(validation, name, value)
    if not re.fullmatch(r"[0-9]*|none|\*", value):
        validation.reject(req.MILESTONE, "invalid_milestone")


def _thread_id(validation: Validation, name: str, field: Field, value: str) -> None:
    text(validation, name, value)
    if not value.strip(WHITESPACE):
        validation.reject(req.THREAD_ID, "invalid_thread_id")


def _page(validation: Validation, name: str, field: Field, value: int) -> None:
    if value == 0 or (field.max is not None and value > field.max):
        validation.reject(req.PAGE, "invalid_page")


def _limit(validation: Validation, name: str, field: Field, value: int) -> None:
    if not 1 <= value <= (field.max or 0):
        validation.reject(req.LIMIT, "invalid_limit")


def _milestone(validation: Validation, name: str, field: Field, value: int) -> None:
    if value == 0:
        validation.reject(req.MILESTONE, "invalid_milestone")


def _inputs(validation: Validation, name: str, field: Field, value: Json) -> None:
    text(validation, name, dump(value))


class Rule(NamedTuple):
    """A validation rule: its check, and the facts from which generators make good and bad values for it."""

    check: Callable[[Validation, str, Field, Json], None] | None
    """The check is None if other code, such as a behaviour, validates the value."""
    requirements: tuple[str, ...]
    type: str = "string"
    guards_a_path: bool = False
    """The rule rejects whatever a URL parser would collapse, so the value may stand in a path."""
    guards_slashes: bool = False
    """Whether the value may stand in a path even if its slashes are not encoded."""
    limits_text: bool = False
    """The check includes the limit on a text's length."""
    forbidden: str = ""
    """The check rejects these characters wherever they stand."""
    bad_pieces: tuple[str, ...] = ()
    """The check rejects each of these in the middle of a value."""
    filler: str = "x"
    """Any run of this character is valid, as long as it is within the limits on length."""
    example: Json = None
    """A valid value, if a plain word is not one."""


_REF = Rule(
    _ref,
    (req.REF, req.DOT_SEGMENT),
    guards_a_path=True,
    guards_slashes=True,
    forbidden=NOT_IN_REF,
    bad_pieces=("..", "/./", "//", "@{", " ", "~", "\x7f"),
)
RULES: dict[str, Rule] = {
    "text": Rule(_text, (req.TEXT,), limits_text=True),
    "segment": Rule(
        _segment,
        (req.SEGMENT, req.DOT_SEGMENT),
        guards_a_path=True,
        forbidden=NOT_IN_SEGMENT,
        bad_pieces=("/", "..", "?", "#", " "),
    ),
    "path": Rule(
        _path,
        (req.PATH,),
        guards_a_path=True,
        guards_slashes=True,
        limits_text=True,
        bad_pieces=("/../", "/./", "//"),
    ),
    "ref": _REF,
    "source_ref": _REF._replace(check=_source_ref, requirements=(req.SOURCE_REF, *_REF.requirements)),
    "new_branch": _REF._replace(check=_new_branch, requirements=(req.NEW_BRANCH, *_REF.requirements)),
    "workflow": Rule(
        _workflow,
        (req.WORKFLOW, req.DOT_SEGMENT),
        guards_a_path=True,
        forbidden=NOT_IN_WORKFLOW,
        bad_pieces=("/", "..", ":"),
    ),
    "label": Rule(_label, (req.LABEL, req.DOT_SEGMENT), guards_a_path=True, limits_text=True),
    "milestone_filter": Rule(
        _milestone_filter, (req.MILESTONE,), limits_text=True, bad_pieces=("&",), filler="7", example="3"
    ),
    "thread_id": Rule(_thread_id, (req.THREAD_ID,), limits_text=True),
    "search": Rule(None, (req.SEARCH_SIZE,)),
    "page": Rule(_page, (req.PAGE,), "integer"),
    "limit": Rule(_limit, (req.LIMIT,), "integer"),
    "milestone": Rule(_milestone, (req.MILESTONE,), "integer"),
    "inputs": Rule(_inputs, (req.TEXT,), "any"),
}


def apply_rule(validation: Validation, name: str, field: Field, value: Json) -> None:
    """Applies the rule and the pattern of a field to a value that has the field's type."""
    rule = RULES[field.rule]
    if field.also_text:
        text(validation, name, value)
    if rule.check and rule.type == field.type:
        rule.check(validation, name, field, value)
    if field.pattern:
        _pattern(validation, field.pattern, field.code, value)


def _pattern(validation: Validation, pattern: str, code: str, value: str) -> None:
    """Applies a regular expression. Where dialects differ, as on line ends, a guest may accept or reject."""
    with_line_feeds = re.sub("[\r\u2028\u2029]", "\n", value)
    in_utf16_units = re.sub("[\U00010000-\U0010ffff]", "\ud83d\ude00", value)
    readings = {value, with_line_feeds, in_utf16_units, value.replace("\ufeff", " ")}
    if value.endswith("\n"):
        readings.add(f"{value}\n")  # Python's `$` allows one final line feed, and ECMA-262's allows none.
    verdicts = {bool(re.search(pattern, text, flags)) for text in readings for flags in (0, re.ASCII)}
    if verdicts == {False}:
        validation.reject(req.ENUM, code)
        validation.schema = "forbids"
    elif False in verdicts:
        validation.leave_open()


def names(validation: Validation, name: str, field: Field, items: list[str]) -> None:
    if len(items) > (field.max or 0):
        validation.reject(req.NAMES, f"Invalid {name}: at most {field.max} values are allowed")
    if "" in items or len(items) < field.min:
        validation.reject(req.NAMES, f"Invalid {name}: values cannot be empty")
    for item in items:
        text(validation, name, item)
        if len(item) > MAX_NAME:
            validation.reject(
                req.NAMES, f"Invalid {name}: value exceeds maximum length of {MAX_NAME} characters"
            )


def review_comments(validation: Validation, field: Field, comments: list[dict[str, Json]]) -> None:
    places = [set(place) for place in COMMENT_LOCATIONS]
    if len(comments) > (field.max or 0) or any(
        comment.get("body") == "" or comment.keys() & LOCATION_KEYS not in places for comment in comments
    ):
        validation.reject(req.REVIEW_COMMENTS, "invalid_comments")
