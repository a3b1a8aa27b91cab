"""`ghconform certify`: runs the suite on a target."""

import re
import sys
from argparse import ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from conformance.cli import Subparsers, options
from conformance.reports.escape import visible
from conformance.settings import Settings, with_flags


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "certify", help="run the suite on an implementation", description=__doc__, allow_abbrev=False
    )
    options.add_target_options(parser)
    options.add_suite_options(parser)
    options.add_judging_options(parser)
    group = parser.add_argument_group("running")
    group.add_argument("--fail-fast", action=BooleanOptionalAction, help="stop at the first failure")
    group.add_argument("--jobs", "-j", metavar="N", type=int, help="run in N processes")
    group.add_argument("--shard", metavar="I/N", type=_shard, default=(1, 1), help="run the Ith of N parts")
    group.add_argument(
        "--write-known-failures", metavar="FILE", type=Path, help="create or update a known-failures file"
    )
    options.add_report_options(parser)
    parser.set_defaults(run=run)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def run(arguments: Namespace) -> int:
    from conformance.engine.plan import make_plan
    from conformance.engine.runner import run_plan
    from conformance.engine.verdict import exit_code
    from conformance.reports import files, terminal, text
    from conformance.reports.progress import progress

    from_file = options.file_settings(arguments)
    settings = with_flags(from_file or Settings(), vars(arguments))
    paths = files.report_paths(settings)
    files.check_writable(paths)
    log = terminal.make_console(stderr=True)

    def announce(line: str) -> None:
        log.print(visible(line))

    has_file = from_file is not None or arguments.no_config
    # What an implementation prints in this process must not mix with the report.
    with redirect_stdout(sys.stderr):
        plan = make_plan(settings, announce, share=arguments.shard, has_file=has_file)
        announce(f"Certifying {plan.target.label}: {text.plural(len(plan.checks), 'check')}")
        with progress(len(plan.checks), log) as on_result:
            report = run_plan(plan, on_result)
    try:
        files.write_reports(report, paths)
    finally:
        terminal.print_report(report, terminal.make_console())
    return exit_code(report)
