"""Finds faults in a tool's input schema, which do no harm but keep a client from using the tool as meant."""

import re
from collections.abc import Iterator

from conformance.contract.requirements import audit as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference, Json, key_at, lookup, places_in, show, types_of
from conformance.suites.audit.survey import ToolSurvey
from conformance.targets.audited.session import OfferedTool

_MISSING_VALUE = re.compile(r"[/=](undefined|None|null|%3Cnil%3E)(?![\w.-])")
_DESCRIBES_ITEMS = {"items", "prefixItems", "$ref", "allOf", "anyOf", "oneOf", "enum", "const"}
_HOLDS_DATA = {"default", "examples", "example", "const", "enum"}


def hides_its_parameters(names: list[str], survey: ToolSurvey) -> bool:
    """Whether a tool whose schema names no parameter has sent a request in which a value is missing."""
    requests = (request for baseline in survey.baselines for request in baseline.requests)
    return not names and any(_MISSING_VALUE.search(request.url) for request in requests)


def schema_findings(tool: OfferedTool, names: list[str], survey: ToolSurvey) -> Iterator[Finding]:
    """Yields findings for a schema that omits the tool's parameters, or has an array without `items`.

    `names` are the parameters that the schema gives.
    """
    misses_one = (
        bool(re.search(r"(?i)required|missing|undefined", survey.why_refused)) and not survey.baselines
    )
    is_no_object = not tool.obstacle and lookup(tool.schema, "type") != "object"
    if hides_its_parameters(names, survey) or (not names and (misses_one or is_no_object)):
        shown = Difference("input schema", "an object with the tool's parameters", show(tool.schema))
        yield Finding(req.SCHEMA_NAMES, "a tool's schema is empty", (shown,))
    for place, held in places_in(tool.schema):
        if _is_a_bare_array(held) and not _HOLDS_DATA.intersection(place):
            shown = Difference(f"schema of {key_at(place)}", "an array with `items`", show(held))
            yield Finding(req.SCHEMA_ITEMS, "an array has no `items`", (shown,))


def _is_a_bare_array(schema: Json) -> bool:
    return isinstance(schema, dict) and "array" in types_of(schema) and not _DESCRIBES_ITEMS & schema.keys()
