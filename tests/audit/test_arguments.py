"""Arguments are built from a schema alone, and no guess or payload names a private address."""

import re

import pytest
from jsonschema import Draft202012Validator

from conformance.suites.audit.arguments import ArgumentBuilder, Parameter
from conformance.suites.audit.guesses import numbers_for, texts_for
from conformance.suites.audit.payloads import generated_texts, payloads_for


def of(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


@pytest.mark.parametrize(
    "stated",
    [
        *({"type": "string", "format": name} for name in ("date-time", "date", "email", "uri", "uuid")),
        *(
            {"type": "string", "pattern": pattern}
            for pattern in (
                r"^v\d+\.\d+$",
                "^[0-9a-f]{40}$",
                "^PRRT_[A-Za-z0-9]+$",
                r"^[^/\s]+/[^/\s]+$",
                "^(a|b)c$",
            )
        ),
        {"type": "string", "minLength": 30},
        {"type": "string", "maxLength": 3},
        {"type": "integer", "exclusiveMinimum": 100, "maximum": 200, "multipleOf": 7},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.5},
        {"type": ["null", "integer"], "maximum": 0},
        {"type": "array", "minItems": 3, "uniqueItems": True, "items": of(a={"type": "string"})},
        {"type": "array", "prefixItems": [{"const": 1}, {"type": "boolean"}]},
        {"allOf": [of(a={"type": "integer"}), of(b={"enum": ["x"]})]},
        {
            "type": "object",
            "properties": {"children": {"type": "array", "items": {"$ref": "#/properties/v"}}},
        },
    ],
)
def test_the_fullest_and_the_fewest_arguments_are_valid(stated):
    validator = Draft202012Validator(of(v=stated), format_checker=Draft202012Validator.FORMAT_CHECKER)
    for wanted in (None, ()):
        validator.validate(ArgumentBuilder(of(v=stated)).build({}, wanted).arguments)


@pytest.mark.parametrize(
    "stated",
    [
        {"allOf": [{"$ref": "#/properties/v"}] * 2},
        {"anyOf": [{"$ref": "#/properties/v"}, {"$ref": "#/nowhere"}]},
        {"pattern": "(", "minLength": 10**9, "examples": 3, "description": 5, "type": {}},
        {"enum": []},
    ],
)
def test_a_broken_schema_still_gives_its_parameter(stated):
    assert ArgumentBuilder(of(v=stated)).names() == ["v"]


def test_a_schemas_private_example_is_never_sent():
    stated = {
        "default": "http://localhost:3000",
        "examples": ["10.0.0.1"],
        "description": "Say 'db.internal'.",
    }
    assert not [text for text in texts_for("host", stated) if re.search(r"local|^\d|internal", text)]


def test_a_value_that_lands_in_the_host_gets_only_hosts_that_do_not_exist():
    parameter = Parameter("server", ("server",), "zqserver")
    payloads = payloads_for(parameter, {"host"}, "segment", generated_texts(0, "id", 50), isolated=False)
    assert payloads
    assert all("zqextra.invalid" in payload for payload in payloads)


def test_an_integer_between_close_bounds_is_never_a_fraction():
    assert numbers_for("level", {"type": "integer", "minimum": 1, "maximum": 2}) == [2, 1]
    assert numbers_for("level", {"type": "number", "minimum": 1, "maximum": 2}) == [2, 1, 1.5]
