"""Decides whether an input schema allows a value, given that the value has the right type."""

import re
from datetime import datetime

from conformance.contract.characters import WHITESPACE, holds_any
from conformance.contract.model import Field
from conformance.contract.rules import MAX_NAME, MAX_TEXT
from conformance.contract.validation import Validation
from conformance.core.jsonvalue import Json

_DATE_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d:[0-5]\d)", re.ASCII)


def apply_schema(validation: Validation, field: Field, value: Json) -> None:
    if field.type == "string":
        _string(validation, field, value)
    elif not _within_limits(field, value):
        validation.schema_forbids()


def _within_limits(field: Field, value: Json) -> bool:
    match field.type:
        case "integer" | "number":
            return bool(field.min <= value <= (field.max or value))
        case "names" if any(not 1 <= len(item) <= MAX_NAME for item in value):
            return False
        case "names" | "comments" | "objects":
            return field.min <= len(value) <= (field.max or 0)
        case "any":
            return isinstance(value, dict)
        case _:
            return True


def _string(validation: Validation, field: Field, value: str) -> None:
    if field.form == "unbounded":
        return
    if field.form == "milestone" and len(value) > MAX_NAME:
        validation.leave_open()  # The contract names no length, but IronClaw's own schema has this one.
    elif not field.min <= len(value) <= (field.max or MAX_TEXT):
        validation.schema_forbids()
    elif not _has_form(field, value):
        # Python's `$` passes a final newline, and its `\d` other scripts' digits; ECMA-262's do not.
        if _has_form(field, re.sub(r"(?![0-9])\d", "0", value.removesuffix("\n"))):
            validation.leave_open()
        else:
            validation.schema_forbids()
    elif field.form == "date-time" and not _is_date_time(value):
        validation.leave_open()  # A validator need not enforce `format`.
    elif field.rule == "segment" and "\ufeff" in value:
        validation.schema_may_forbid()  # It is a space to ECMA-262's `\s`, but not to Unicode.


def _has_form(field: Field, value: str) -> bool:
    match field.form:
        case "name":
            # U+0085 is White_Space but not in ECMA-262's `\s`. The segment rule rejects it anyway.
            return (
                bool(value)
                and ".." not in value
                and not holds_any(value.replace("\x85", ""), "/?#" + WHITESPACE)
            )
        case "milestone":
            return re.fullmatch(r"[0-9]+|none|\*", value) is not None
        case "sha":
            return re.fullmatch("[0-9a-f]{40}", value) is not None
        case _:
            return True


def _is_date_time(value: str) -> bool:
    try:
        datetime.fromisoformat(value)
    except ValueError:
        return False
    return _DATE_TIME.fullmatch(value) is not None
