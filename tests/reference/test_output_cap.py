import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference_impl.guest.tools import TOOLS
from reference_impl.host import Host
from reference_impl.host.output import within_cap
from tests.reference.calls import EXAMPLES, REPO
from tests.reference.loopback import TOKEN, reply


def test_a_long_log_keeps_its_last_whole_lines(ghtools, github):
    log = "".join(f'step {number}: "ok"\n' for number in range(100_000)) + f"error: {TOKEN}\n"
    github.replies = [reply(log.encode())]
    output = ghtools("call", "get_job_logs", json.dumps(EXAMPLES["get_job_logs"]), "--max-output", 1000)[1]
    note, kept = json.loads(output).split("\n", 1)
    whole = log.replace(TOKEN, "[REDACTED]")
    assert 950 < len(output.rstrip()) <= 1000
    assert whole.endswith(f"\n{kept}")
    assert note.startswith(f"[Cut: the first {len(whole) - len(kept):,} of this log's {len(whole):,} bytes.")


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text('a\n"\\\x1bé😀', min_size=1), st.integers(256, 600))
def test_the_cap_holds_and_the_count_is_right(piece, cap):
    log = piece * 600
    output = within_cap(TOOLS["get_job_logs"], json.dumps(log), cap)
    note, kept = json.loads(output).split("\n", 1)
    cut = int(re.search(r"first ([\d,]+)", note)[1].replace(",", ""))
    assert len(output.encode()) <= cap
    assert kept
    assert log.encode()[cut:] == kept.encode()


@pytest.mark.parametrize(("tool", "advises"), [("list_releases", True), ("create_issue", False)])
def test_other_output_keeps_its_start_and_stays_a_success(github, tool, advises):
    body = json.dumps({"number": 7, "body": "x" * 1000})
    github.replies = [reply(body.encode())]
    with Host(allow="*", max_output_bytes=256) as host:
        note, kept = host.call(tool, EXAMPLES[tool]).split("\n", 1)
    assert kept.startswith('{"number": 7')
    assert f"the last {len(body) - len(kept)} of {len(body):,} bytes" in note
    assert ("`limit`" in note) == advises


def test_output_at_the_cap_is_untouched(github):
    github.replies = [reply(["x" * 252])]
    with Host(max_output_bytes=256) as host:
        assert host.call("get_repo", REPO) == ["x" * 252]


def test_a_cap_without_room_for_the_note_is_refused(ghtools):
    status, _, error = ghtools("call", "list_repos", "--max-output", 0)
    assert status == 2
    assert "at least 256" in error
