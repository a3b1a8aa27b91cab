"""Calls GitHub with the token in GH_TOKEN, and saves the replies as cases, with secrets removed."""

from argparse import Namespace
from pathlib import Path

from conformance.cli import Subparsers, options
from conformance.core.errors import CannotRun
from conformance.core.escape import visible


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "record", help="save real calls to GitHub as cases", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("tool", metavar="TOOL", nargs="?", help="the tool to call")
    parser.add_argument("params", metavar="JSON", nargs="?", default="{}", help="its params")
    parser.add_argument("--id", metavar="NAME", help="the case's id (default: the tool's name)")
    parser.add_argument("--calls", metavar="FILE", type=Path, help="make the calls of this case file instead")
    parser.add_argument(
        "--output", "-o", metavar="FILE", type=Path, required=True, help="the .json case file to add to"
    )
    parser.add_argument("--replace", action="store_true", help="replace a case that has the same id")
    parser.add_argument(
        "--allow",
        metavar="PATTERN",
        action="append",
        default=[],
        help="let the tools that match this glob write to GitHub (repeatable)",
    )
    parser.add_argument(
        "--api-url",
        metavar="URL",
        help="the API root that gets the token (default: by GH_HOST or --contract)",
    )
    options.add_settings_options(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from conformance.app.record.calls import call_from_command_line, calls_in
    from conformance.app.record.login import find_login
    from conformance.app.record.record import record
    from conformance.contract import load
    from conformance.core.cases import Case, ExpectedFailure

    contract = load(options.settings_from(arguments).contract)
    if arguments.calls and not (arguments.tool or arguments.id):
        calls = calls_in(contract, arguments.calls)
    elif arguments.tool and not arguments.calls:
        calls = [call_from_command_line(contract, arguments.tool, arguments.params, arguments.id)]
    else:
        raise CannotRun("give either a TOOL, with its params and --id, or --calls FILE")
    login = find_login(arguments.api_url, contract, contract_is_typed=bool(arguments.contract))

    def on_saved(case: Case) -> None:
        outcome = case.outcome
        ending = f"failure {outcome.errors[0].code}" if isinstance(outcome, ExpectedFailure) else "success"
        print(visible(f"Recorded {case.id} in {arguments.output}: {ending}"), flush=True)

    record(contract, calls, login, arguments.output, arguments.allow, arguments.replace, on_saved)
    return 0
