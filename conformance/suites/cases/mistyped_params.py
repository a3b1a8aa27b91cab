"""Refuses a case file's entry whose params seem mistyped.

Such an entry would silently become a test that the guest rejects them, and would pass.
"""

from collections.abc import Iterator
from difflib import get_close_matches

from msgspec import UNSET

from conformance.contract.case_documents import EARLIER_OUTPUT
from conformance.contract.model import Contract, Field
from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case, ExpectedFailure, Latitude
from conformance.core.errors import suggestion
from conformance.core.jsonvalue import Json, parse, show
from conformance.suites.cases.file_format import StepEntry

_STRUCTURAL_REQUIREMENTS = (req.KNOWN_FIELDS, req.REQUIRED_FIELDS, req.TYPES, req.ENUM, req.ALIASES)
_TYPES: dict[str, tuple[type, str]] = {
    "string": (str, "text, so put it in quotes"),
    "integer": (int, "a whole number in plain digits, such as 1000"),
    "boolean": (bool, "true or false"),
    "names": (list, "a list of texts"),
    "objects": (list, "a list of objects"),
    "comments": (list, "a list of objects"),
    "object": (dict, "an object"),
    "headers": (dict, "an object of texts"),
}


def refuse_unintended_rejection(contract: Contract, entry: StepEntry, case: Case, *, is_step: bool) -> None:
    """Raises ValueError if a guest may reject the call, and the entry does not say that this is meant.

    One exception needs no such statement: a lone call of the right form with a forbidden value, such as a
    path with `..`. It is the shortest way to write a test of rejection.
    """
    if entry.expect is not UNSET or entry.twin is not UNSET or entry.latitude is not UNSET:
        return
    is_raw = entry.tool is UNSET or entry.params_text is not UNSET
    if entry.exchanges == [] or (is_raw and not is_step):
        return
    if misspelt := next(_misspelt_references(entry.params), None):
        raise ValueError(
            f"`{misspelt}` means nothing here; `{EARLIER_OUTPUT}`, in `steps`, takes an earlier output"
        )
    mistakes = describe_mistakes(contract, case)
    if case.rejects and isinstance(case.outcome, ExpectedFailure):
        errors = case.outcome.errors
        if is_step or mistakes or any(error.requirement in _STRUCTURAL_REQUIREMENTS for error in errors):
            rule = REQUIREMENTS[errors[0].requirement]
            raise ValueError(
                f"the contract rejects these params. {mistakes or f'{rule.id}: {rule.text}'} "
                f"To test the rejection, add `expect: {{code: {show(errors[0].code)}}}`"
            )
    elif case.latitude is Latitude.UNSPECIFIED or (mistakes and case.latitude is not Latitude.EXACT):
        raise ValueError(
            f"a guest may reject these params. {mistakes} "
            f"If that is what you test, add `latitude: {case.latitude.value}`"
        )


def describe_mistakes(contract: Contract, case: Case) -> str:
    """Sentences that name each unknown, missing or wrongly typed param of the call."""
    tool, params = contract.tools.get(case.tool or ""), parse(case.params)
    if tool is None or not isinstance(params, dict):
        return ""
    given = {tool.aliases.get(name) or name: value for name, value in params.items()}
    return " ".join(_mistakes(tool.fields, given, ""))


def _mistakes(fields: dict[str, Field], given: dict[str, Json], prefix: str) -> Iterator[str]:
    for name in given:
        if name not in fields:
            yield f"There is no param `{prefix}{name}`.{suggestion(name, fields)}"
    for name, field in fields.items():
        place, value = prefix + name, given.get(name)
        kind, wanted = _TYPES.get(field.type, (type(value), ""))
        if value is None:
            yield from [f"`{place}` needs a value."] if field.required else []
        elif field.type == "number" and type(value) not in (int, float):
            yield f"`{place}` is {show(value)}, but takes a number."
        elif type(value) is not kind:
            yield f"`{place}` is {show(value)}, but takes {wanted}."
        elif field.type == "enum" and value not in field.values:
            yield f"`{place}` is {show(value)}, but takes one of {', '.join(field.values)}."
        elif field.fields:
            for item in value if isinstance(value, list) else [value]:
                yield from _mistakes(field.fields, item, f"{place}.") if isinstance(item, dict) else ()


def _misspelt_references(value: Json) -> Iterator[str]:
    """Yields each key that resembles `$from`. A param that takes any value would send `$form` unchanged."""
    if isinstance(value, dict):
        names = [key for key in value if isinstance(key, str) and key.startswith("$")]
        yield from (name for name in names if get_close_matches(name.lower(), [EARLIER_OUTPUT], cutoff=0.7))
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _misspelt_references(item)
