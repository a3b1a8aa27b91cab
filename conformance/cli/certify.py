"""Runs the suite on an implementation, and says whether it is certified."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.cli import Subparsers, options
from conformance.core.errors import CannotRun
from conformance.core.settings import Settings

if TYPE_CHECKING:
    from rich.console import Console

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


def add_run_options(parser: ArgumentParser, *, for_audit: bool = False) -> None:
    options.add_judging_options(parser)
    group = parser.add_argument_group("running")
    group.add_argument("--fail-fast", action=BooleanOptionalAction, help="stop at the first failure")
    group.add_argument(
        "--jobs",
        "-j",
        metavar="N",
        type=int,
        help="run in N processes (default: one for each core, up to 4; 1 if copies could clash)",
    )
    part = group.add_mutually_exclusive_group()
    part.add_argument(
        "--shard",
        metavar="I/N",
        type=_shard,
        default=(1, 1),
        help="split the checks into N parts, and run part I",
    )
    part.add_argument("--last-failed", action="store_true", help="run the checks that failed last time")
    group.add_argument(
        "--trace", action="store_true", help="print each call's requests and outcome beside the expected ones"
    )
    group.add_argument(
        "--write-known-failures", metavar="FILE", help="create or update a known-failures file"
    )
    group.add_argument(
        "--save-cases", metavar="DIR", help="save a failing input of each finding as a case file"
    )
    options.add_report_options(parser, for_audit=for_audit)
    parser.set_defaults(run=run)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def run(arguments: Namespace) -> int:
    from conformance.app.arguments_file import write_starter
    from conformance.app.last_failed import remember
    from conformance.engine.rerun_after_crashes import run_past_crashes
    from conformance.engine.verdict import exit_code
    from conformance.reports import files, terminal
    from conformance.reports.saved_cases import save_examples

    settings = options.settings_from(arguments)
    if not settings.audit:  # One settings file may serve both commands.
        settings = replace(settings, write_allow_list=None)
    if settings.coverage and settings.names_a_target and not settings.python:
        if arguments.coverage:
            raise CannotRun("--coverage measures a Python guest. docs/coverage.md has recipes for a command.")
        settings = replace(settings, coverage=None)
    files.withdraw_allow_list(files.report_paths(settings))
    known_failures_out = (
        None if arguments.write_known_failures is None else Path(arguments.write_known_failures)
    )
    _check_outputs(settings, known_failures_out)
    if known_failures_out:
        settings = replace(
            settings, known_failures=_file_to_update(known_failures_out, settings.known_failures)
        )
    trace = terminal.make_console(file=sys.stdout) if arguments.trace else None
    # What an implementation prints in this process must not mix with the report.
    with redirect_stdout(sys.stderr):
        plan = _plan(settings, arguments)
        _check_outputs(settings, known_failures_out)  # Only now is it known which files the run reads.
        certify = partial(_certify, trace=trace)
        report = run_past_crashes(plan, certify) if known_failures_out else certify(plan)
    try:
        try:
            if known_failures_out:
                report = _write_known_failures(known_failures_out, plan, report)
        finally:
            remember(settings, report)
            files.write_reports(report, files.report_paths(settings))
        if settings.save_cases:
            for line in save_examples(report, plan.checks, Path(settings.save_cases)):
                options.announce(line)
        if starter := write_starter(report, settings.arguments):
            options.announce(f"Wrote {starter}. Put valid values in it, and pass it with --arguments")
    finally:
        terminal.print_report(report, terminal.make_console())
    return exit_code(report)


def _check_outputs(settings: Settings, known_failures_out: Path | None) -> None:
    """Raises if an output file cannot be written, or would overwrite or change an input of the run."""
    from conformance.core.documents import PARSERS
    from conformance.reports import files

    reports = files.report_paths(settings)
    outputs = reports | ({"write-known-failures": known_failures_out} if known_failures_out else {})
    files.check_apart(reports, {"known-failures": settings.known_failures, "wasm": settings.wasm})
    files.check_writable(outputs, updated=["write-known-failures"])
    readable_as_cases = {flag: path for flag, path in outputs.items() if path.suffix.lower() in PARSERS}
    files.check_outside(readable_as_cases, "cases", settings.cases)
    if settings.save_cases:
        outputs["save-cases"] = Path(settings.save_cases, "case.json")
        files.check_writable({"save-cases": outputs["save-cases"]}, updated=["save-cases"])
    files.check_outside(outputs, "digest-of", settings.digest_of)


def _plan(settings: Settings, arguments: Namespace) -> "Plan":
    from conformance.app.last_failed import narrowed
    from conformance.app.planning import make_plan

    has_file = bool(options.no_config(arguments))
    plan = make_plan(settings, options.announce, share=arguments.shard, has_file=has_file)
    if arguments.last_failed:
        if failed := narrowed(plan):
            return failed
        options.announce(
            "No failure is remembered for this folder, target and suite, so no check is left out"
        )
    return plan


def _certify(plan: "Plan", trace: "Console | None") -> "Report":
    from conformance.engine.runner import run_plan
    from conformance.reports import terminal, text
    from conformance.reports.progress import progress

    doing = "Auditing" if plan.settings.audit else "Certifying"
    options.announce(f"{doing} {plan.target.label}: {text.plural(len(plan.checks), 'check')}")
    if trace:
        from msgspec.structs import replace

        from conformance.reports.conversation import Trace

        printer = Trace(trace)
        return run_plan(replace(plan, listener=printer), printer.result)
    with progress(len(plan.checks), terminal.make_console(stderr=True)) as on_result:
        return run_plan(plan, on_result)


def _file_to_update(known_failures_out: Path, known_failures: str | None) -> str | None:
    """Returns the first of the two known-failures files that exists and is not empty."""
    from conformance.core.documents import is_stream

    candidates = [known_failures_out, *([Path(known_failures)] if known_failures else [])]
    files = (path for path in candidates if path.is_file() and not is_stream(path))
    return next((str(path) for path in files if path.stat().st_size), None)


def _write_known_failures(path: Path, plan: "Plan", report: "Report") -> "Report":
    from conformance.engine.known_failures_writer import STAND_IN_REASON, write_known_failures

    if report.stops:
        options.announce(f"{path} was not written, because the run ended early")
        return report
    report = write_known_failures(path, plan, report)
    lacks_reasons = any(known.reason.startswith(STAND_IN_REASON) for known in report.known_failures)
    options.announce(f"Wrote {path}; give each new entry its reason" if lacks_reasons else f"Wrote {path}")
    return report
