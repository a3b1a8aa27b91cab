"""Says what changed from one guest to another, and saves the inputs on which one is at fault."""

from argparse import Namespace
from pathlib import Path

from conformance.cli import Subparsers, options
from conformance.cli.fuzz import add_campaign_options
from conformance.core.errors import CannotRun
from conformance.core.settings import Settings, with_flags

_KINDS = ("python", "exec", "wasm", "package")
_FORMS = "reference, python:MODULE:ATTR, exec:COMMAND, wasm:FILE, package:DIR or a file that ends in .wasm"


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "diff", help="compare two guests, such as two releases", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("first", metavar="A", help=f"the old guest: {_FORMS}")
    parser.add_argument("second", metavar="B", help="the new guest")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="the time limit for one call")
    parser.add_argument(
        "--markdown",
        dest="notes",
        metavar="FILE",
        type=Path,
        help="write release notes, for which every fixed case is run too",
    )
    options.add_settings_options(parser)
    add_campaign_options(parser)
    parser.set_defaults(run=run)


def _settings(spec: str, timeout: float | None, contract: tuple[str, ...]) -> Settings:
    kind, _, rest = spec.partition(":")
    if kind in _KINDS and rest:
        target = {kind: rest}
    elif spec.endswith(".wasm"):
        target = {"wasm": spec}
    elif spec == "reference":
        target = {}
    else:
        raise CannotRun(f"`{spec}` names no guest; give {_FORMS}")
    return with_flags(Settings(contract=contract), {**target, "timeout": timeout})


def run(arguments: Namespace) -> int:
    from conformance.app.diff.command import diff
    from conformance.contract import load

    contract = load(options.settings_from(arguments).contract)
    specs = arguments.first, arguments.second
    sides = [_settings(spec, arguments.timeout, contract.files) for spec in specs]
    return diff(arguments, contract, sides)
