"""What `diff` reads from a guest's schema."""

from conformance.app.diff.declared import declarations
from conformance.core.jsonvalue import dump

LIMIT = {"type": "integer", "minimum": 20, "maximum": 50}


def tool(limit, **rest):
    return {"type": "object", "properties": {"limit": limit}, "required": ["limit"], **rest}


def test_a_reference_reads_as_what_it_names():
    options = [
        tool(LIMIT),
        tool({"$ref": "#/$defs/a.b~1c"}),
        tool({"$ref": "#/definitions/own"}, definitions={"own": LIMIT}),
    ]
    declared = declarations(dump({"oneOf": options, "$defs": {"a.b/c": LIMIT}}))
    assert [each.constraints(("limit",)) for each in declared] == [{"required": True} | LIMIT] * 3
    assert [each.call({"limit": 5}) for each in declared] == [{"limit": 20}] * 3


def test_a_schema_that_holds_itself_still_gives_a_call():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}
    [declared] = declarations(dump({"oneOf": [tool({"$ref": "#/$defs/node"})], "$defs": {"node": node}}))
    assert declared.call({}, ("limit", "next")) == {"limit": {"next": {}}}


def test_a_text_that_is_made_up_is_one_word_of_the_right_length():
    [declared] = declarations(dump({"oneOf": [tool({"type": "string", "minLength": 9})]}))
    assert declared.call({}) == {"limit": "examplexx"}
