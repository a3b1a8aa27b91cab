"""Fuzzes two guests against each other, and saves each input on which they differ."""

from argparse import Namespace
from contextlib import closing

from conformance.cli import Subparsers, options
from conformance.cli.fuzz import add_campaign_options
from conformance.core.errors import CannotRun
from conformance.core.settings import Settings, with_flags

_KINDS = ("python", "exec", "wasm", "package")
_FORMS = "reference, python:MODULE:ATTR, exec:COMMAND, wasm:FILE, package:DIR or a file that ends in .wasm"


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "diff", help="fuzz two guests against each other", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("first", metavar="A", help=_FORMS)
    parser.add_argument("second", metavar="B", help="the same")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="the limit for one call")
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
    from conformance.app.build import build_target
    from conformance.app.fuzz.command import chosen_properties, run_campaign
    from conformance.app.fuzz.differential import Comparison
    from conformance.app.planning import rerun_flags
    from conformance.contract import load
    from conformance.core.findings import Finding
    from conformance.reports.text import plural

    contract = load(options.settings_from(arguments).contract)
    sides = [
        _settings(spec, arguments.timeout, contract.files) for spec in (arguments.first, arguments.second)
    ]
    first, second = (build_target(side, contract) for side in sides)
    chosen = chosen_properties(contract, arguments)

    def replay_flags(finding: Finding) -> list[str]:
        return ["--no-config", *rerun_flags(sides[finding.cause.startswith("B ")])]

    def notes() -> list[str]:
        lines = [f"A is {first.label}", f"B is {second.label}"]
        lines += [f"Allowed, {plural(n, 'input')}: {kind}" for kind, n in comparison.free.most_common()]
        if comparison.shared:
            lines.append(f"Both depart from the contract alike on {plural(comparison.shared, 'input')}")
        return lines

    with closing(first.open()) as one, closing(second.open()) as other:
        comparison = Comparison(one, other)
        campaign = run_campaign(arguments, chosen, comparison.examine, replay_flags, notes)
    return int(bool(campaign.discoveries))
