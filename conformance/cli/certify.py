"""Runs the suite on an implementation, and says whether it is certified."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.cli import Subparsers, options
from conformance.core.settings import Settings, with_flags

if TYPE_CHECKING:
    from conformance.engine.plan import Plan
    from conformance.engine.results import Report


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "certify", help="run the suite on an implementation", description=__doc__, allow_abbrev=False
    )
    options.add_target_options(parser)
    options.add_suite_options(parser)
    add_run_options(parser)
    parser.set_defaults(audit=False)


def add_run_options(parser: ArgumentParser) -> None:
    options.add_judging_options(parser)
    group = parser.add_argument_group("running")
    group.add_argument("--fail-fast", action=BooleanOptionalAction, help="stop at the first failure")
    group.add_argument(
        "--jobs",
        "-j",
        metavar="N",
        type=int,
        help="run in N processes (default: the cores, up to 4; 1 for --exec, --mcp and --in-process)",
    )
    group.add_argument("--shard", metavar="I/N", type=_shard, default=(1, 1), help="run the Ith of N parts")
    group.add_argument(
        "--write-known-failures", metavar="FILE", help="create or update a known-failures file"
    )
    group.add_argument("--save-cases", metavar="DIR", help="save each failing generated input as a case")
    options.add_report_options(parser)
    parser.set_defaults(run=run)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def run(arguments: Namespace) -> int:
    from conformance.engine.verdict import exit_code
    from conformance.reports import files, terminal
    from conformance.reports.saved_cases import save_examples

    from_file = options.file_settings(arguments)
    settings = with_flags(from_file or Settings(), vars(arguments))
    paths = files.report_paths(settings)
    baseline = None if arguments.write_known_failures is None else Path(arguments.write_known_failures)
    files.check_writable(paths | ({"write-known-failures": baseline} if baseline else {}))
    files.check_apart(paths, {"known-failures": settings.known_failures, "wasm": settings.wasm})
    if baseline:
        settings = replace(settings, known_failures=_file_to_update(baseline, settings.known_failures))
    if settings.save_cases:
        files.check_writable({"save-cases": Path(settings.save_cases, "case.json")})
    plan, report = _certify(settings, arguments.shard, has_file=from_file is not None or arguments.no_config)
    try:
        if baseline:
            report = _write_known_failures(baseline, plan, report)
        files.write_reports(report, paths)
        if settings.save_cases:
            for path in save_examples(report, Path(settings.save_cases)):
                options.announce(f"Wrote {path}")
    finally:
        terminal.print_report(report, terminal.make_console())
    return exit_code(report)


def _certify(settings: Settings, share: tuple[int, int], has_file: bool) -> tuple["Plan", "Report"]:
    from conformance.app.planning import make_plan
    from conformance.engine.runner import run_plan
    from conformance.reports import terminal, text
    from conformance.reports.progress import progress

    # What an implementation prints in this process must not mix with the report.
    with redirect_stdout(sys.stderr):
        plan = make_plan(settings, options.announce, share=share, has_file=has_file)
        doing = "Auditing" if settings.audit else "Certifying"
        options.announce(f"{doing} {plan.target.label}: {text.plural(len(plan.checks), 'check')}")
        with progress(len(plan.checks), terminal.make_console(stderr=True)) as on_result:
            return plan, run_plan(plan, on_result)


def _file_to_update(baseline: Path, known_failures: str | None) -> str | None:
    """The first of the two that holds something."""
    candidates = [baseline, *([Path(known_failures)] if known_failures else [])]
    return next((str(path) for path in candidates if path.is_file() and path.stat().st_size), None)


def _write_known_failures(path: Path, plan: "Plan", report: "Report") -> "Report":
    from conformance.engine.known_failures_writer import STAND_IN_REASON, write_known_failures

    if report.stops:
        options.announce(f"{path} was not written, because the run ended early")
        return report
    report = write_known_failures(path, plan, report)
    lacks_reasons = any(known.reason.startswith(STAND_IN_REASON) for known in report.known_failures)
    options.announce(f"Wrote {path}; give each new entry its reason" if lacks_reasons else f"Wrote {path}")
    return report
