"""Downloads the pinned recordings into the cache, so that later runs need no network."""

import sys
from argparse import Namespace

from conformance.cli import Subparsers
from conformance.cli.options import names
from conformance.core.escape import visible
from conformance.suites.recordings import SOURCES


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "fetch", help="download the recordings into the cache", description=__doc__, allow_abbrev=False
    )
    parser.add_argument(
        "--sources",
        metavar="A,B",
        type=names,
        action="extend",
        help=f"download only some of {', '.join(SOURCES)} (default all)",
    )
    parser.add_argument(
        "--specs",
        action="store_true",
        help="also download the API descriptions, schema and servers that the project's tests read",
    )
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from conformance.core.cache import cache_folder
    from conformance.suites.recordings.archives import fetch, read_archive
    from conformance.suites.recordings.pins import pins, pins_of

    wanted = [*pins_of(arguments.sources or SOURCES).values()]
    if arguments.specs:
        wanted += pins().for_tests
    fetch(wanted, lambda line: print(visible(line), file=sys.stderr))
    for pin in wanted:
        read_archive(pin)
        print(visible(f"{pin}: hash checked, {cache_folder() / pin.file}"))
    return 0
