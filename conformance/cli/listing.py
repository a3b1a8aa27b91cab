"""Shows the requirements, or with --cases the checks."""

from argparse import Namespace

from conformance.cli import Subparsers, options
from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser("list", help="show the requirements or the checks", description=__doc__)
    parser.add_argument(
        "--cases",
        dest="pattern",
        metavar="PATTERN",
        nargs="?",
        const="*",
        help="show each check's id and main requirement; the pattern reads as in `certify --only`",
    )
    options.add_target_options(parser)
    options.add_suite_options(parser, cases_flag="--with-cases")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    if arguments.pattern is None:
        width = max(map(len, REQUIREMENTS))
        for requirement in REQUIREMENTS.values():
            print(f"{requirement.id:<{width}}  {requirement.level:<6}  {requirement.text}")
        return 0

    from conformance.engine.selection import matching

    for check in matching(options.suite_from(arguments), arguments.pattern):
        print(visible(check.id), *check.requirements[:1], sep="  ")
    return 0
