"""Greets a guest, asks for its description and makes two calls, and shows every message.

It passes when the harness can talk to the implementation; whether the answers are right is for `certify`.
"""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from functools import partial
from typing import TYPE_CHECKING

from conformance.cli import Subparsers, options
from conformance.core.errors import ImplementationFault, NotApplicable, Obstructed
from conformance.core.escape import visible
from conformance.core.guest import description_of
from conformance.core.jsonvalue import NOT_JSON, Json, dump, parse
from conformance.core.messages import Success

if TYPE_CHECKING:
    from conformance.contract import Contract, Tool
    from conformance.engine.session import GuestSession
    from conformance.engine.target import GuestTarget

SHOWN_CHARACTERS = 400
SHOWN_LOG_LINES = 15


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "smoke", help="check that the harness can talk to a guest", description=__doc__, allow_abbrev=False
    )
    options.add_target_options(parser)
    parser.set_defaults(run=run)


class Transcript:
    """Prints the steps of the smoke test and the messages that are exchanged in them."""

    def __init__(self) -> None:
        self._output = sys.stdout
        self.notes = 0
        self.is_incomplete = False

    def say(self, line: str) -> None:
        print(visible(line), file=self._output, flush=True)

    def message(self, direction: str, message: dict[str, Json]) -> None:
        line = dump(message)
        if len(line) > SHOWN_CHARACTERS:
            line = f"{line[:SHOWN_CHARACTERS]}… ({len(line):,} characters)"
        self.say(f"  {'>' if direction == 'sent' else '<'} {line}")

    def note(self, line: str) -> None:
        self.notes += 1
        self.say(f"  note: {line}")

    def fault(self, fault: ImplementationFault) -> None:
        self.say(f"  FAILED: {fault.cause}")
        self.say(f"  {fault.detail}")
        lines = fault.log.splitlines()
        if hidden := len(lines[:-SHOWN_LOG_LINES]):
            self.say(f"  log: … after {hidden:,} more")
        for line in lines[-SHOWN_LOG_LINES:]:
            self.say(f"  log: {line}")

    def step(self, title: str, action: Callable[[], str], *, is_optional: bool = False) -> None:
        """Runs one step. An optional step applies only to some targets; an MCP server has no description."""
        self.say(title)
        try:
            self.say(f"  answered: {action()}")
        except NotApplicable as reason:
            self.say(f"  not run: {reason}")
            self.is_incomplete |= not is_optional or isinstance(reason, Obstructed)


def run(arguments: Namespace) -> int:
    from conformance.app.build import build_target
    from conformance.contract import load

    settings = options.settings_from(arguments)
    contract = load(settings.contract)
    target = build_target(settings, contract)
    transcript = Transcript()
    transcript.say(f"Talking to {target.label}")
    try:
        # What an implementation prints in this process must not mix with the transcript.
        with redirect_stdout(sys.stderr), closing(_open(target, transcript)) as session:
            _converse(session, transcript, contract)
    except ImplementationFault as fault:
        transcript.fault(fault)
        transcript.say("The harness cannot talk to it yet.")
        return 1
    if transcript.is_incomplete:
        transcript.say(
            "INCOMPLETE: a step was not run, so it is not known whether the harness can talk to it."
        )
        return 2
    still = ", though its answers depart from the contract" if transcript.notes else ""
    transcript.say(f"The harness can talk to it{still}. Next: {options.certify_command(arguments)}")
    return 0


def _open(target: "GuestTarget", transcript: Transcript) -> "GuestSession":
    from conformance.targets.command import ExecTarget

    if isinstance(target, ExecTarget):
        transcript.say("hello")
        return target.open(transcript.message)
    return target.open()


def _converse(session: "GuestSession", transcript: Transcript, contract: "Contract") -> None:
    from conformance.targets.line_guest import LineGuest

    if isinstance(guest := session.guest, LineGuest):
        guest.trace = transcript.message
        if fault := guest.start():
            raise fault
    transcript.step("describe", partial(_describe, session, transcript), is_optional=True)
    tool = min(contract.tools.values(), key=lambda tool: tool.access != "read")
    calls = {
        "a call that makes a request": tool.smallest,
        "a call that must be rejected": tool.smallest | {"repo": "../hello-world"},
    }
    for title, params in calls.items():
        transcript.step(title, partial(_call, session, transcript, tool, params))


def _describe(session: "GuestSession", transcript: Transcript) -> str:
    described = description_of(session.guest)
    if parse(described.schema) is NOT_JSON:
        transcript.note("the schema is not a JSON text")
    return (
        f"a schema of {len(described.schema):,} characters, a description of {len(described.description):,}"
    )


def _call(session: "GuestSession", transcript: Transcript, tool: "Tool", params: dict[str, Json]) -> str:
    from conformance.contract.predict import predict
    from conformance.engine.judge import judge
    from conformance.reports.text import plural

    case = predict(f"smoke/{tool.name}/call", tool, params, tool.brief_replies)
    seen = session.observe(case)
    if isinstance(seen.outcome, ImplementationFault):
        raise seen.outcome
    for finding in judge(case, seen):
        transcript.note(f"{finding.cause} ({finding.requirement})")
        for difference in finding.differences:
            transcript.say(f"    {difference.where}: expected {difference.expected}, got {difference.actual}")
    ending = "success" if isinstance(seen.outcome, Success) else f"failure ({seen.outcome.kind})"
    return f"{ending} after {plural(len(seen.requests), 'request')}"
