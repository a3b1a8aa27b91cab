"""Works out what a tool's input schema must accept and must reject, and where a schema does otherwise."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from conformance.contract.characters import WHITESPACE
from conformance.contract.model import Tool
from conformance.contract.params import validate_params
from conformance.core.cases import Latitude
from conformance.core.jsonvalue import NOT_JSON, Difference, parse, show
from conformance.targets.validator import Validator, matches

ExpectedVerdicts = dict[str, bool]
"""Params as JSON texts, each with whether the schema must accept it."""

# IronClaw's validator leaves some Unicode spaces out of `\s`, which the contract's own schemas use.
_DISPUTED_SPACES = {ord(space): "x" for space in WHITESPACE if not matches(r"\s", space)}


class WrongVerdicts(NamedTuple):
    """The params that a schema judges wrongly, the shortest first."""

    refused: list[Difference]
    admitted: list[Difference]


def expected_verdicts(tool: Tool, texts: Iterable[str]) -> ExpectedVerdicts:
    return {
        text: verdict for text in dict.fromkeys(texts) if (verdict := _must_accept(tool, text)) is not None
    }


def wrong_verdicts(validator: Validator, schema: str, verdicts: ExpectedVerdicts) -> WrongVerdicts:
    objections = dict(zip(verdicts, validator.objections(schema, list(verdicts)), strict=True))
    found = WrongVerdicts([], [])
    for text in sorted(verdicts, key=len):
        if verdicts[text] and objections[text]:
            found.refused.append(Difference(show(parse(text)), "accepted", f"rejected by {objections[text]}"))
        elif not verdicts[text] and not objections[text]:
            found.admitted.append(Difference(show(parse(text)), "rejected", "accepted"))
    return found


def _must_accept(tool: Tool, params: str) -> bool | None:
    """Gives None where a schema may either accept or reject the params."""
    if parse(params) is NOT_JSON:
        return None
    validation = validate_params(tool, params)
    if validation.schema == "forbids":
        return None if _only_a_disputed_space_is_wrong(tool, params) else False
    if validation.schema == "allows" and not validation.errors and validation.latitude is Latitude.EXACT:
        return True
    return None


def _only_a_disputed_space_is_wrong(tool: Tool, params: str) -> bool:
    unescaped = json.dumps(parse(params), ensure_ascii=False)
    without_spaces = unescaped.translate(_DISPUTED_SPACES)
    return without_spaces != unescaped and validate_params(tool, without_spaces).schema != "forbids"
