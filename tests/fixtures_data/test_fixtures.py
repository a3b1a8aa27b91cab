import base64
import re

import pytest

from conformance.contract import fixtures
from conformance.contract.fixtures import fixture, fixture_names, part
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import dump, parse
from tests.built_in import TOOLS

ERRORS = [f"error_{name}" for name in ("401", "403", "404", "422", "422_validation", "429", "500")]


def test_every_tool_that_makes_a_request_has_a_fixture():
    tools = [name for name, tool in TOOLS.items() if tool.paths and not tool.alias_of]
    assert fixture_names() == sorted([*tools, "get_ref", *ERRORS])


@pytest.mark.parametrize("name", fixture_names())
def test_a_fixture_is_authored_compact_and_fully_expanded(name):
    reply = fixture(name)
    assert (reply.provenance, reply.source, reply.malformed) == ("authored", f"fixture:{name}", False)
    assert b"$" not in reply.body
    assert name == "get_job_logs" or dump(parse(reply.body)).encode() == reply.body


def test_the_issue_listing_holds_an_issue_and_a_pull_request():
    assert ["pull_request" in item for item in parse(fixture("list_issues").body)] == [False, True]


def test_the_job_log_needs_every_kind_of_escape():
    text = fixture("get_job_logs").body.decode()
    assert all(piece in text for piece in ("\x1b[", '"', "\\", "\r\n", "\t", "ø", "🌊"))


def test_the_file_has_its_stated_size():
    file = parse(fixture("get_file_content").body)
    assert len(base64.b64decode(file["content"])) == file["size"]


def test_a_part_takes_variables_and_keeps_their_types():
    user = part("user", login="dock-bot", user_id=7)
    assert (user["id"], user["url"]) == (7, "https://api.github.com/users/dock-bot")


def test_a_reply_overrides_a_part_without_changing_it_for_others():
    fork, original = parse(fixture("fork_repo").body), parse(fixture("get_repo").body)
    assert (fork["fork"], fork["url"]) == (True, "https://api.github.com/repos/quill-bot/tidepool")
    assert (original["fork"], original["owner"]["login"]) == (False, "lantern-works")


@pytest.mark.parametrize(
    ("head", "complaint"),
    [
        ("version: 1\nprovenance: recorded", "provenance"),
        ("version: 2\nprovenance: authored", "version is 2"),
    ],
)
def test_another_provenance_or_version_is_refused(head, complaint, tmp_path, monkeypatch):
    (tmp_path / "replies").mkdir()
    (tmp_path / "replies/odd.yaml").write_text(f"{head}\nstatus: 200\ntext: x\n")
    monkeypatch.setattr(fixtures, "FOLDER", tmp_path)
    with pytest.raises(CannotRun, match=complaint):
        fixture("odd")


def test_the_example_in_the_readme_loads(tmp_path, monkeypatch):
    [example] = re.findall(r"(?s)```yaml\n(.*?)```", (fixtures.FOLDER / "README.md").read_text("utf-8"))
    expected = part("user", login="dock-bot", user_id=7) | {"type": "Bot"}
    (tmp_path / "replies").mkdir()
    (tmp_path / "replies/example.yaml").write_text(example)
    monkeypatch.setattr(fixtures, "FOLDER", tmp_path)
    reply = fixture("example")
    assert (reply.status, reply.headers["etag"], parse(reply.body)) == (201, '"7"', expected)
