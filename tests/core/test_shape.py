import random

import pytest
from jsonschema import Draft202012Validator

from conformance.core.jsonvalue import ABSENT
from conformance.core.schema_shapes import shape_of
from conformance.core.shape import VariantSet

USER = {"type": "object", "properties": {"login": {"type": "string"}}, "required": ["login"]}
ISSUE = {
    "$defs": {"a/user": USER},
    "allOf": [{"properties": {"id": {"type": "integer", "format": "int64"}}, "required": ["id"]}],
    "properties": {
        "state": {"enum": ["open", "closed", None]},
        "user": {"anyOf": [{"$ref": "#/$defs/a~1user"}, {"type": "null"}]},
        "labels": {"type": "array", "items": {"oneOf": [{"type": "string"}, {"$ref": "#/$defs/a~1user"}]}},
    },
    "required": ["state"],
}


def test_examples_keep_what_fits_of_a_sample():
    shape = shape_of(ISSUE)
    assert shape.example({"state": "closed", "id": "text"}) == {"id": 7, "state": "closed"}
    maximal = {"id": 7, "state": "open", "user": {"login": "the login"}, "labels": ["the labels"]}
    assert shape.example(maximal=True) == maximal
    kinds = {place: each.kind for place, each in shape.scalars_in(maximal)}
    assert kinds == {
        ("id",): "int64",
        ("state",): "enum",
        ("user", "login"): "string",
        ("labels", 0): "string",
    }


def test_every_variant_is_valid_by_an_independent_validator():
    shape = shape_of(ISSUE)
    maximal = shape.example(maximal=True)
    variants = list(shape.variants(maximal))
    for variant in variants:
        changed = VariantSet([variant]).applied_to(maximal)
        Draft202012Validator(ISSUE).validate(changed)
        assert shape.allows(changed)
        assert changed != maximal
    made = [(variant.place, variant.value) for variant in variants]
    for wanted in [(("user",), None), (("user",), ABSENT), (("state",), None), (("labels", 0, "login"), "")]:
        assert wanted in made
    assert not shape.allows({"id": 7})
    assert not shape.allows({"id": 7, "state": "merged"})


def test_a_variant_inside_a_replaced_part_is_refused():
    shape = shape_of(ISSUE)
    gone, *_, inner = (
        each for each in shape.variants(shape.example(maximal=True)) if each.place[0] == "user"
    )
    assert not VariantSet([gone]).add(inner)


def test_a_recursive_schema_has_a_finite_example():
    node = {"properties": {"name": {"type": "string"}, "child": {"$ref": "#/$defs/node"}}}
    shape = shape_of({"$ref": "#/$defs/node", "$defs": {"node": node}})
    assert (shape.name, shape.recursive, shape.fields["child"].recursive) == ("node", False, True)
    assert shape.example(maximal=True) == {"name": "the name", "child": {}}


def test_branches_inherit_what_their_union_says():
    shape = shape_of(
        {"properties": {"a": {"maxLength": 3}, "b": {}}, "oneOf": [{"required": [k]} for k in "ab"]}
    )
    assert [branch.example() for branch in shape.branches] == [{"a": "the a"}, {"b": "the b"}]
    assert shape.branches[1].fields["a"].keywords == {"maxLength": 3}


def test_maps_tuples_and_other_documents():
    keys, values = shape_of(
        {"type": "object", "patternProperties": {"^x": {"type": "number"}}}
    ).parts.map_entry
    assert (keys.keywords, values.kind) == ({"pattern": "^x"}, "number")
    assert shape_of({"type": "object", "additionalProperties": False}).parts.map_entry is None
    pair = shape_of({"prefixItems": [{"type": "boolean"}, {"const": 3}]}).parts.prefix_items
    assert [each.json_type for each in pair] == ["boolean", "integer"]
    shape = shape_of({"$ref": "#/components/user", "nullable": True}, {"components": {"user": USER}})
    assert (shape.nullable, list(shape.fields)) == (True, ["login"])


@pytest.mark.parametrize(
    "ref", ["#/nowhere", "#/type/0/x", "#anchor", "https://example.invalid/a.json", "#", "//["]
)
def test_a_reference_that_leads_nowhere_says_nothing(ref):
    assert shape_of({"$ref": ref, "type": ["integer"], "$defs": 7}).example() == 7


def test_any_malformed_schema_gives_a_shape():
    words = [
        "type",
        "properties",
        "required",
        "items",
        "prefixItems",
        "oneOf",
        "anyOf",
        "allOf",
        "$ref",
        "enum",
        "const",
        "format",
        "$id",
        "a",
    ]
    leaves = [None, False, 3, "object", "array", "#", "#/properties/a", "#/anyOf/0", "a", [], {}]
    chance = random.Random(0)

    def anything(depth):
        roll = chance.random() if depth else 0
        if roll < 0.3:
            return chance.choice(leaves)
        if roll < 0.5:
            return [anything(depth - 1) for _ in range(2)]
        return {word: anything(depth - 1) for word in chance.sample(words, 4)}

    examples = [shape_of(anything(4)).example(maximal=True) for _ in range(500)]
    assert {dict, list, str} <= set(map(type, examples))
