"""Records exactly what a tool sends and returns, in a form that reads well in a snapshot."""

import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import islice

from msgspec.structs import asdict

from conformance.contract import Contract, described
from conformance.contract.predict import predict
from conformance.core.cases import Case
from conformance.core.errors import ImplementationFault
from conformance.core.escape import visible
from conformance.core.jsonvalue import NOT_JSON, Json, parse
from conformance.core.messages import Failure, Outcome, Reply, Request
from conformance.engine.checks import Check
from conformance.engine.session import GuestSession

UNCHANGED = "(the reply's body, unchanged)"

_TRANSCRIBED_CHECK_IDS = ("calls/{}/smallest", "calls/{}/fullest", "failures/{}/401")
_START_OF_A_CALL = re.compile(r"""  ['"]((?:calls|failures)/\w+/[\w/-]+)['"]: """)


def transcribe(
    tool: str, contract: Contract, suite: Sequence[Check], session: GuestSession
) -> dict[str, Json]:
    wanted = {name.format(tool) for name in _TRANSCRIBED_CHECK_IDS}
    checks = [check for check in suite if check.id in wanted]
    transcript = {}
    for case in (case for check in checks for case in check.cases()):
        case = _with_a_plain_reply(case, contract)
        seen = session.observe(case)
        transcript[case.id] = {
            "params": case.params,
            "requests": list(map(_request, seen.requests)),
            "outcome": _outcome(case, seen.outcome),
        }
    return transcript


def explain_mismatch(transcript: dict[str, Json], snapshot: object) -> list[str]:
    """Returns the lines that explain a mismatch, or none unless the snapshot is syrupy's and is text."""
    # Syrupy is optional, so its class is not imported.
    results = list(getattr(snapshot, "executions", {}).values())
    stored, received = (results[-1].recalled_data, results[-1].asserted_data) if results else (None, None)
    if not (isinstance(stored, str) and isinstance(received, str)):
        return []
    lines = [visible(line) for line in _differences_by_call(transcript, stored, received)]
    return ["[+ received] == [- snapshot]", *lines] if lines else []


def _differences_by_call(transcript: dict[str, Json], stored: str, received: str) -> Iterator[str]:
    """Yields a diff of two serialized transcripts, with each change under the id of its call."""
    before, after = _lines_by_call(stored), _lines_by_call(received)
    for id in after | before:
        # The first three lines of a unified diff are the two file names and the first hunk's header.
        changes = islice(unified_diff(before.get(id, []), after.get(id, []), n=2, lineterm=""), 3, None)
        if lines := ["..." if line.startswith("@@") else line for line in changes]:
            yield f"In {id}, with the params {transcript[id]['params']}:" if id in transcript else f"In {id}:"
            yield from lines


def _lines_by_call(serialized: str) -> dict[str, list[str]]:
    calls: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in serialized.splitlines():
        if start := _START_OF_A_CALL.match(line):
            lines = calls[start[1]] = []
        lines.append(line)
    return calls


def _with_a_plain_reply(case: Case, contract: Contract) -> Case:
    """Replaces a reply that is an example from GitHub's API description with one of our own.

    A snapshot must not change when a new release of that description changes its examples.
    """
    last = case.answers[-1] if case.exchanges else None
    if not (case.tool and isinstance(last, Reply) and last.source == described.SOURCE):
        return case
    tool = contract.tools[case.tool]
    return predict(case.id, tool, case.params, [*case.answers[:-1], tool.plain_reply])


def _request(request: Request) -> Json:
    return {
        request.method: request.url,
        "headers": " | ".join(f"{name}: {value}" for name, value in sorted(request.headers.items())),
        "timeout_ms": request.timeout_ms,
    } | ({} if request.body is None else {"body": request.body})


def _outcome(case: Case, outcome: Outcome | ImplementationFault) -> Json:
    if isinstance(outcome, ImplementationFault):
        raise outcome
    if isinstance(outcome, Failure):
        return {"failure": asdict(outcome)}
    replies = [exchange.answer for exchange in case.exchanges if isinstance(exchange.answer, Reply)]
    output = parse(outcome.output)
    if output is NOT_JSON:
        return {"output_text": outcome.output}
    return {"output": UNCHANGED if replies and parse(replies[-1].body) == output else output}
