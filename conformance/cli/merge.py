"""Joins the JSON reports of a run's shards into one report and one verdict."""

from argparse import Namespace
from pathlib import Path

from conformance.cli import Subparsers, options
from conformance.core.errors import CannotRun


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser("merge", help="join the reports of shards", description=__doc__)
    parser.add_argument("reports", metavar="REPORT", type=Path, nargs="+", help="a file from --json")
    options.add_report_options(parser, for_audit=True)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from conformance.engine.merge import merge
    from conformance.engine.verdict import exit_code
    from conformance.reports import files, terminal
    from conformance.reports.json_report import read_report

    paths = files.report_paths(arguments)
    files.withdraw_allow_list(paths)
    report = merge({str(path): read_report(path) for path in arguments.reports})
    if arguments.write_allow_list and report.target.profile != "audit":
        raise CannotRun("--write-allow-list needs the reports of an audit, and these are of `certify`")
    files.check_writable(paths)
    try:
        files.write_reports(report, paths)
    finally:
        terminal.print_report(report, terminal.make_console())
    return exit_code(report)
