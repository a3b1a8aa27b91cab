"""The published schemas describe the traffic that really passes, and the messages that the harness takes."""

import json
import re
import shlex
import sys
from contextlib import closing

import pytest
from jsonschema import Draft202012Validator

from conformance.contract.params import context_for
from conformance.core.errors import ImplementationFault
from conformance.core.messages import KINDS, HostFailure, Reply
from conformance.targets import wire
from conformance.targets.command import ExecTarget
from tests.adapters.support import ROOT, answering

VALIDATORS = {
    direction: Draft202012Validator(
        json.loads((ROOT / f"docs/schemas/line-protocol-{side}.v1.json").read_bytes())
    )
    for direction, side in [("sent", "harness"), ("received", "guest")]
}
READERS = {
    "hello": wire.read_hello,
    "describe": wire.read_description,
    "http_request": wire.read_request,
    "success": wire.read_outcome,
    "failure": wire.read_outcome,
}


@pytest.fixture(scope="module")
def traffic():
    messages = {"sent": [], "received": []}
    target = ExecTarget(shlex.join([sys.executable, "-m", "reference_impl", "serve"]), 30)
    with closing(target.open(lambda direction, message: messages[direction].append(message))) as session:
        session.guest.describe()
        session.guest.execute("{}", None, answering())
        replies = [Reply(200, b"{}", {"etag": "1"}), Reply(200, b"\xff"), Reply(401, b'{"message":"no"}')]
        for answer in [*replies, *map(HostFailure, KINDS)]:
            session.guest.execute('{"name":"a"}', context_for("create_repo"), answering(answer))
    return messages


@pytest.mark.parametrize("direction", VALIDATORS)
def test_real_traffic_is_valid_and_holds_every_type(traffic, direction):
    validator = VALIDATORS[direction]
    validator.check_schema(validator.schema)
    for message in traffic[direction]:
        validator.validate(message)
    assert {message["type"] for message in traffic[direction]} == set(validator.schema["$defs"])


def is_taken(kind, message):
    try:
        READERS[kind](message)
    except ImplementationFault:
        return False
    return True


@pytest.mark.parametrize("kind", READERS)
def test_the_schema_and_the_harness_agree_on_each_spoiled_message(traffic, kind):
    message = next(each for each in traffic["received"] if each["type"] == kind)
    spoiled = [message | {"unknown": 1}]
    for key in message.keys() - {"type"}:
        spoiled.append({name: value for name, value in message.items() if name != key})
        spoiled += [message | {key: value} for value in (None, True, 1, "text", [], {"a": 1})]
    assert [each for each in spoiled if VALIDATORS["received"].is_valid(each) != is_taken(kind, each)] == []


def test_the_guides_transcript_is_valid():
    lines = re.findall(r"^([<>]) (\{.*)$", (ROOT / "docs/line-protocol.md").read_text("utf-8"), re.MULTILINE)
    assert len(lines) >= 8
    for arrow, line in lines:
        VALIDATORS["sent" if arrow == ">" else "received"].validate(json.loads(line))
