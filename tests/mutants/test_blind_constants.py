"""Each fault of the fourth set shows on its trigger and hides on a near miss. The suite meets none here."""

import importlib
import json
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from benchmarks.blind import __main__ as command
from benchmarks.blind.fourth import PATCHES, Call, Edit
from benchmarks.blind.fourth.guests import PACKAGE, write_guest
from benchmarks.blind.fourth.score import catch_patch, fuzz, without_fault
from benchmarks.blind.score import THIS_HARNESS, Catch

ON_EVERY_CALL = {
    "Python": Edit("api.py", 'target += "/x"\n', start_of="exchange"),
    "JavaScript": Edit("tools.mjs", 'return "0";\n', start_of="readReply"),
}


@contextmanager
def python_guest(folder):
    def execute(params, context, http):
        def in_bytes(request):
            reply = http(request)
            return reply | {"body": reply["body"].encode()}

        return guest.execute(params, context, in_bytes)

    with pytest.MonkeyPatch.context() as patcher:
        patcher.syspath_prepend(folder)
        try:
            guest = importlib.import_module(PACKAGE).guest
        finally:
            for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
                del sys.modules[name]
    yield execute


@contextmanager
def node_guest(folder):
    def ask(message):
        print(json.dumps(message), file=node.stdin, flush=True)
        return json.loads(node.stdout.readline())

    def execute(params, context, http):
        message = ask({"type": "execute", "params": params, "context": context})
        while message["type"] == "http_request":
            message = ask(http(message))
        return message

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", folder / PACKAGE / "guest.mjs"], **pipes) as node:
        yield execute


def behaviour(execute, tool, call):
    requests = []

    def http(request):
        requests.append(request)
        return {"type": "http_response", "status": 200, "headers": {}, "body": "{}"} | call.reply

    outcome = execute(json.dumps(call.params), json.dumps({"capability_id": f"github.{tool}"}), http)
    return requests, outcome


def on_trigger_and_near_miss(patch, folder):
    near_miss = Call(
        patch.trigger.params | patch.near_miss.params, patch.trigger.reply | patch.near_miss.reply
    )
    write_guest(patch, folder)
    with (python_guest if patch.language == "Python" else node_guest)(folder) as execute:
        return [behaviour(execute, patch.tool, call) for call in (patch.trigger, near_miss)]


def require_runtime(language):
    if language == "JavaScript" and not shutil.which("node"):
        pytest.skip("needs Node.js")


def test_the_set_is_whole():
    assert Counter(patch.language for patch in PATCHES.values()) == {"Python": 32, "JavaScript": 16}


@pytest.mark.parametrize("name", PATCHES)
def test_a_fault_shows_on_its_trigger_and_not_on_a_near_miss(name, tmp_path):
    patch = PATCHES[name]
    require_runtime(patch.language)
    right, right_nearby = on_trigger_and_near_miss(replace(patch, edits=[]), tmp_path / "unpatched")
    faulty, faulty_nearby = on_trigger_and_near_miss(patch, tmp_path / "patched")
    assert faulty != right
    assert faulty_nearby == right_nearby


@pytest.mark.slow
@pytest.mark.parametrize("language", ON_EVERY_CALL)
def test_both_commands_catch_a_fault_that_shows_on_every_call(language, tmp_path):
    require_runtime(language)
    patch = replace(without_fault(language), tool="get_repo", edits=[ON_EVERY_CALL[language]])
    flags = [write_guest(patch, tmp_path), "--tools=get_repo", "--examples=20"]
    catches = [catch_patch(patch, own_tool=True, fuzz_seconds=0), fuzz(str(tmp_path), flags, THIS_HARNESS)]
    assert [found.command for found in catches] == ["certify", "fuzz"]
    assert all(found.requirement.startswith(("REQ-", "REP-")) for found in catches)


def test_the_score_keeps_languages_commands_and_controls_apart(monkeypatch, capsys):
    caught = Catch("REQ-03", "wrong path", "calls/a/b")
    by_tool = {
        "get_repo": caught,
        "get_issue": caught._replace(command="fuzz"),
        "list_releases": caught._replace(requirement="RUN-01"),
        "": caught,
    }
    monkeypatch.setattr(command, "catch_patch", lambda patch, *_: by_tool.get(patch.tool))
    assert command.main(["fourth", "unpatched-python"]) == 1
    assert capsys.readouterr().out.splitlines()[-4:] == [
        "Python: certify catches 1 of 32; 60 s of fuzz catch 1 of the other 31",
        "JavaScript: certify catches 1 of 16; 60 s of fuzz catch 2 of the other 15",
        "5 of 48 caught",
        "False alarms: unpatched-python",
    ]
