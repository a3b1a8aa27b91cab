"""Tries random inputs on an implementation for as long as you like, and saves those that fail."""

import math
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path

from conformance.cli import Subparsers, options


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "fuzz", help="fuzz an implementation", description=__doc__, allow_abbrev=False
    )
    options.add_target_options(parser)
    add_campaign_options(parser)
    corpus = parser.add_mutually_exclusive_group()
    corpus.add_argument(
        "--corpus", metavar="DIR", type=Path, help="where calls are kept between runs (default: in the cache)"
    )
    corpus.add_argument("--no-corpus", dest="keeps_corpus", action="store_false", help="read and keep none")
    parser.add_argument("--strict", action="store_const", const=True, help="let warnings fail the run")
    parser.set_defaults(run=run)


def add_campaign_options(parser: ArgumentParser) -> None:
    # Each flag has its own `dest`, because the keys of the same names in [tool.ghconform] are for `certify`.
    group = parser.add_argument_group(
        "fuzzing", "The run ends at the first limit that it reaches, by default after 60 seconds."
    )
    add = group.add_argument
    add("--time", dest="seconds", metavar="SECONDS", type=_seconds, help="stop after this time")
    add("--examples", dest="inputs", metavar="N", type=_count, help="stop after this many inputs")
    add(
        "--seed",
        dest="fuzz_seed",
        metavar="N",
        type=int,
        help="repeat the run that had this seed (default: a new seed)",
    )
    add(
        "--only",
        dest="patterns",
        metavar="PATTERN",
        action="append",
        help="run only the checks that match (repeatable)",
    )
    add(
        "--tools",
        dest="tool_names",
        metavar="A,B",
        type=options.names,
        action="extend",
        help="check only these tools",
    )
    add("--fail-fast", dest="stop_at_first", action="store_true", help="stop at the first failure")
    add(
        "--dictionary",
        action=BooleanOptionalAction,
        default=True,
        help="also search the target's code, with its own constants (the default)",
    )
    add(
        "--save-cases",
        dest="findings",
        metavar="DIR",
        type=Path,
        default=Path("ghconform-findings"),
        help="where each finding is saved as a case file (default: %(default)s)",
    )


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0, such as 90")


def _count(text: str) -> int:
    try:
        if int(text) > 0:
            return int(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a whole number above 0, such as 100000")


def run(arguments: Namespace) -> int:
    from conformance.app.fuzz.command import fuzz
    from conformance.app.planning import TARGET_SETTINGS, rerun_flags
    from conformance.contract import load

    settings = options.settings_from(arguments)
    replay_flags = [*options.no_config(arguments), *rerun_flags(settings, (*TARGET_SETTINGS, "strict"))]
    return fuzz(arguments, load(settings.contract), settings, replay_flags)
