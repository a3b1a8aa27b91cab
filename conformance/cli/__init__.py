"""The `ghconform` command. Each subcommand is a module with `register(subparsers)`."""

import argparse
import gc
import signal
import sys
import time
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from conformance import __version__
from conformance.cli.streams import GuardedStream, guarded_streams
from conformance.core.errors import CannotRun
from conformance.core.escape import visible
from conformance.core.inputs import noting_inputs

if TYPE_CHECKING:
    Subparsers: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Subparsers = object

CLEANUP_SECONDS = 10.0

SUBCOMMANDS = [
    "certify",
    "audit",
    "contract",
    "fetch",
    "listing",
    "explain",
    "merge",
    "fuzz",
    "diff",
    "smoke",
    "record",
]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ghconform",
        description="Certifies implementations of IronClaw's github extension, and audits MCP servers.",
        epilog="The exit code is 0 for no failure, 1 for a failure, 2 if the command could not run or left "
        "something unexamined, and 130 after an interruption.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in SUBCOMMANDS:
        import_module(f"{__name__}.{name}").register(subparsers)
    return parser


class _InterruptHandler:
    """Handles Ctrl-C. It may come twice, from the terminal and from tox, so repeats are ignored briefly."""

    def __init__(self) -> None:
        self._ignore_until = 0.0

    def __call__(self, number: int, frame: object) -> None:
        if (now := time.monotonic()) >= self._ignore_until:
            self._ignore_until = now + CLEANUP_SECONDS
            raise KeyboardInterrupt


def main(argv: Sequence[str] | None = None) -> int:
    with guarded_streams() as output, noting_inputs():
        try:
            code = _run(argv)
        except SystemExit:  # argparse raises this, for example after --help.
            if not _write_failed(output):
                raise
            return 2
        return max(code, 2) if _write_failed(output) else code


def _write_failed(output: GuardedStream) -> bool:
    output.flush()
    # A reader that stops early, as `head` does, is no failure of the run.
    if output.error is None or isinstance(output.error, BrokenPipeError):
        return False
    print(f"ghconform: cannot write to standard output: {output.error.strerror}", file=sys.stderr)
    return True


def _run(argv: Sequence[str] | None) -> int:
    # The suite is many long-lived objects, which frequent garbage collection would scan in vain.
    gc.set_threshold(2_000_000)
    # CI cancels a job with SIGTERM, which must clean up as Ctrl-C does.
    handler = _InterruptHandler()
    previous = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        arguments = build_parser().parse_args(argv)
        code: int = arguments.run(arguments)
        return code
    except CannotRun as error:
        print("ghconform:", visible(str(error), keep="\n"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("ghconform: interrupted", file=sys.stderr)
        return 130
    except Exception:
        # Python's own exit code for this is 1, which would read as the implementation's failure.
        print(visible(traceback.format_exc(), keep="\n"), file=sys.stderr)
        print("ghconform: this is a fault of the harness, not of the implementation", file=sys.stderr)
        return 2
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
