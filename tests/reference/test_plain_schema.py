"""What `ghtools mcp` lists, against the full schemas."""

import itertools

import pytest
import regress
from jsonschema import Draft202012Validator

from reference_impl.guest.schema import input_schema
from reference_impl.guest.tools import TOOLS
from reference_impl.plain_schema import plain_schema
from tests.reference.calls import EXAMPLES

LOGIC = {"if", "then", "else", "not", "anyOf", "oneOf", "allOf"}


def places(schema, path=()):
    yield path, schema
    for name, field in schema.get("properties", {}).items():
        yield from places(field, (*path, name))
    if "items" in schema:
        yield from places(schema["items"], (*path, "[]"))


@pytest.mark.parametrize("name", TOOLS)
def test_a_plain_schema_loses_only_logic_and_headings(name):
    full, plain = dict(places(input_schema(TOOLS[name]))), dict(places(plain_schema(TOOLS[name])))
    Draft202012Validator.check_schema(plain[()])
    Draft202012Validator(plain[()]).validate(
        {key: value for key, value in EXAMPLES[name].items() if value is not None}
    )
    assert plain.keys() == full.keys()
    for path, schema in full.items():
        headings = set() if path else {"$schema", "title", "description"}
        assert plain[path].keys() - {"pattern"} == schema.keys() - LOGIC - headings - {"pattern"}
        assert plain[path].get("pattern") == schema.get("pattern") or "not" in schema


def test_the_pattern_of_a_name_means_what_its_negation_did():
    allowed = regress.Regex(plain_schema(TOOLS["get_repo"])["properties"]["repo"]["pattern"])
    forbidden = regress.Regex(input_schema(TOOLS["get_repo"])["properties"]["repo"]["not"]["pattern"])
    for length in range(1, 5):
        for name in map("".join, itertools.product("a./?# \n\x85\ufeff", repeat=length)):
            assert (allowed.find(name) is None) == (forbidden.find(name) is not None), name
