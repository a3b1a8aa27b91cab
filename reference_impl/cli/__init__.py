"""The `ghtools` command."""

import argparse
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ghtools")
    parser.add_subparsers(required=True).add_parser("serve", help="offer the guest over the line protocol")
    parser.parse_args(argv)
    from reference_impl.line_protocol import Server

    Server(sys.stdin.buffer, sys.stdout.buffer, sys.stderr).run()
    return 0
