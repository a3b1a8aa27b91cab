"""The validation rules (contract section 2). Each raises `CallFailed` to reject its input.

A rule for one field takes the field's name and its value. A rule for several fields takes the whole object.
"""

import re
from typing import Any

from msgspec import Struct

from reference_impl.guest import jsontext
from reference_impl.guest.failures import NOT_BRANCH_OR_TAG_REF, RAW_SHA, CallFailed
from reference_impl.guest.shapes import Args, expect

MAX_TEXT_BYTES = 65_536
MAX_NAME_CHARACTERS = 100

# This is Unicode's White_Space. `str.isspace`, `str.strip()` and `\s` would add U+001C to U+001F.
WHITESPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
CONTROLS = r"\x00-\x1f\x7f-\x9f"

BAD_SEGMENT = re.compile(rf"\A\.?\Z|\.\.|[/?#{WHITESPACE}{CONTROLS}]")
_BAD_REF = re.compile(rf"[:?\[\\^~ {CONTROLS}]|\.\.|@\{{|//|/\./|\A[/.]|[/.]\Z|\.lock\Z")
_BAD_WORKFLOW = re.compile(r"\A\.?\Z|\.\.|[/:]")
_COMMIT_SHA = re.compile(r"[0-9a-fA-F]{40}")
_OUTSIDE_HEADS = re.compile(r"refs/(?!heads/)")
_OUTSIDE_HEADS_AND_TAGS = re.compile(r"refs/(?!heads/|tags/)")
_MILESTONE_FILTER = re.compile(r"[0-9]*|none|\*")
_DOT_SEGMENTS = (".", "..")

# The contract fixes this wording, although the limit is counted in bytes.
_TOO_LONG = "Input '{}' exceeds maximum length of 65536 characters"
_RELATIVE_PATH = "Invalid path: relative path segments not allowed"
_EMPTY_PATH_SEGMENT = "Invalid path: empty segment not allowed"
_NOT_A_HEAD = "Invalid branch ref: only refs/heads/* is allowed"
_A_TAG = "Invalid branch ref: tags/* is not a branch"
_NOT_A_WORKFLOW = "Invalid workflow_id: must be a filename or numeric ID"
_EMPTY_NAMES = "Invalid {}: values cannot be empty"

# Each tuple is a set of fields that can say where in a diff a review comment goes.
COMMENT_LOCATIONS = (("position",), ("line", "side"), ("line", "side", "start_line", "start_side"))
_COMMENT_KEYS = [{"path", "body", *place} for place in COMMENT_LOCATIONS]


class Segment(Struct, frozen=True):
    """The value must be safe as one segment of a URL's path."""

    code: str

    def __call__(self, _name: str, value: str) -> None:
        if BAD_SEGMENT.search(value):
            raise CallFailed(self.code)


class Within(Struct, frozen=True):
    allowed: range
    code: str

    def __call__(self, _name: str, value: int) -> None:
        expect(value in self.allowed, self.code)


class AtMost(Struct, frozen=True):
    """A list may have at most `count` items. The failure code may mention `{name}` and `{count}`."""

    count: int
    code: str = "Invalid {name}: at most {count} values are allowed"

    def __call__(self, name: str, values: list[Any]) -> None:
        expect(len(values) <= self.count, self.code.format(name=name, count=self.count))


class AtLeastOneField(Struct, frozen=True):
    names: tuple[str, ...]

    def __call__(self, args: Args) -> None:
        expect(any(name in args for name in self.names))


def text(name: str, value: str) -> None:
    if len(value.encode()) > MAX_TEXT_BYTES:
        raise CallFailed(_TOO_LONG.format(name))


def json_text(name: str, value: object) -> None:
    text(name, jsontext.encode(value))


def path(_name: str, value: str) -> None:
    for segment in dict.fromkeys(value.split("/")):
        expect(segment not in _DOT_SEGMENTS, _RELATIVE_PATH)
        expect(segment != "", _EMPTY_PATH_SEGMENT)


def ref(name: str, value: str) -> None:
    expect(value != "", f"Invalid {name}: cannot be empty")
    expect(not _BAD_REF.search(value), f"Invalid {name}: must be a valid branch, tag, or ref name")


def source_ref(_name: str, value: str) -> None:
    expect(not _COMMIT_SHA.fullmatch(value), RAW_SHA)
    expect(not _OUTSIDE_HEADS_AND_TAGS.match(value), NOT_BRANCH_OR_TAG_REF)


def new_branch(_name: str, value: str) -> None:
    expect(not _OUTSIDE_HEADS.match(value), _NOT_A_HEAD)
    expect(not value.startswith(("tags/", "heads/tags/")), _A_TAG)


def workflow(_name: str, value: str) -> None:
    expect(not _BAD_WORKFLOW.search(value), _NOT_A_WORKFLOW)


def not_empty(name: str, value: str | list[str]) -> None:
    expect(len(value) > 0, _EMPTY_NAMES.format(name))


def name_length(name: str, value: str) -> None:
    expect(
        len(value) <= MAX_NAME_CHARACTERS, f"Invalid {name}: value exceeds maximum length of 100 characters"
    )


def label(_name: str, value: str) -> None:
    expect(0 < len(value) <= MAX_NAME_CHARACTERS and value not in _DOT_SEGMENTS, "invalid_label")


def milestone_filter(_name: str, value: str) -> None:
    expect(bool(_MILESTONE_FILTER.fullmatch(value)), "invalid_milestone")


def thread_id(_name: str, value: str) -> None:
    expect(value.strip(WHITESPACE) != "", "invalid_thread_id")


def review_comment(comment: Args) -> None:
    expect(comment["body"] != "" and set(comment) in _COMMENT_KEYS, "invalid_comments")


def title_or_issue(args: Args) -> None:
    expect("issue" in args or bool(args.get("title")))
