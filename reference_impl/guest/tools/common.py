"""Shapes and fields that several areas share. A name such as `TEXT_1_100` gives the schema's lengths."""

from reference_impl.guest import rules
from reference_impl.guest.shapes import Boolean, Choice, Field, String, Unsigned

REPO_PATH = "/repos/{owner}/{repo}"

STRING = {"type": "string"}
LENGTH_0_100 = STRING | {"maxLength": 100}
LENGTH_0_255 = STRING | {"maxLength": 255}
LENGTH_0_MAX = STRING | {"maxLength": rules.MAX_TEXT_BYTES}
LENGTH_1_100 = LENGTH_0_100 | {"minLength": 1}
LENGTH_1_255 = LENGTH_0_255 | {"minLength": 1}
LENGTH_1_MAX = LENGTH_0_MAX | {"minLength": 1}
POSITIVE = {"type": "integer", "minimum": 1}

# Patterns must mean the same in ECMA-262 and Python. The two differ on `\s`, on `\d`, and on `$`, which in
# Python also matches before a final newline.
SPACE = r"\t-\r \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
ONE_LINE = {"not": {"pattern": r"\n"}}
NOT_IN_A_NAME = rf"[{SPACE}/?#]|\.\."

TEXT_0_100 = String(LENGTH_0_100, (rules.text,))
TEXT_0_255 = String(LENGTH_0_255, (rules.text,))
TEXT_0_MAX = String(LENGTH_0_MAX, (rules.text,))
TEXT_1_100 = String(LENGTH_1_100, (rules.text,))
TEXT_1_255 = String(LENGTH_1_255, (rules.text,))
TEXT_1_MAX = String(LENGTH_1_MAX, (rules.text,))
REF_0_255 = String(LENGTH_0_255, (rules.ref,))
REF_1_255 = String(LENGTH_1_255, (rules.ref,))
FLAG = Boolean({"type": "boolean"})
NUMBER = Unsigned(POSITIVE)
ID = Unsigned(POSITIVE, bits=64)
PAGE_SIZE = Unsigned(POSITIVE | {"maximum": 100}, (rules.Within(range(1, 101), "invalid_limit"),))

ASC_OR_DESC = STRING | {"enum": ["asc", "desc"]}
OPEN_OR_CLOSED = STRING | {"enum": ["open", "closed"]}

_OWNER_OR_REPO = String(
    LENGTH_1_100 | {"not": {"pattern": NOT_IN_A_NAME}}, (rules.Segment("Invalid owner or repo name"),)
)
REPO = (
    Field("owner", _OWNER_OR_REPO, "User or organization: `octo` for github.com/octo/demo.", required=True),
    Field("repo", _OWNER_OR_REPO, "Repository name alone: `demo` for github.com/octo/demo.", required=True),
)
PULL_REQUEST = (*REPO, Field("pr_number", NUMBER, "Pull request number, as in its URL.", required=True))

LIMIT = Field("limit", PAGE_SIZE, "Results per page.", default=30)
PAGING = (
    LIMIT,
    Field(
        "page",
        Unsigned(POSITIVE, (rules.Within(range(1, 2**32), "invalid_page"),)),
        "Page to return, from 1. A page shorter than `limit` is the last.",
    ),
)
DIRECTION = Field("direction", Choice(ASC_OR_DESC), "Sort direction.")
STATE_FILTER = Field(
    "state",
    Choice(STRING | {"enum": ["open", "closed", "all"]}, code="invalid_state"),
    "List only those in this state.",
    default="open",
)
