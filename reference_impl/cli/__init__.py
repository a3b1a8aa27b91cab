"""The `ghtools` command. It exits with 0 on success, 1 if a call failed, and 2 if it could not run."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from reference_impl import VERSION
from reference_impl.cli.terminal import UsageError, say


def main(argv: Sequence[str] | None = None) -> int:
    _reopen_closed_streams()
    options = _parse(sys.argv[1:] if argv is None else argv)
    # Imported on demand, so that `serve` does not wait for httpx, jsonschema or the MCP SDK.
    module, function = options.handler.split(":")
    try:
        status: int = getattr(importlib.import_module(f"{__name__}.{module}"), function)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes again at exit, and would complain of the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UsageError, OSError) as error:
        say(f"ghtools: {error}")
        return 2
    return status


def _reopen_closed_streams() -> None:
    """Replaces each standard stream that was closed at the start, as by `<&-`. Python sets it to None."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Returns the parser of the whole command, and that of each subcommand by name."""
    parser = argparse.ArgumentParser(
        prog="ghtools",
        description="Run the tools of the github extension. The token comes from GH_TOKEN.",
        epilog="""For example: `ghtools call get_repo '{"owner": "nearai", "repo": "ironclaw"}'`""",
    )
    parser.add_argument("--version", action="version", version=f"ghtools, for github extension {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        subparser.set_defaults(handler=handler)
        return subparser

    listing = command("list", "offline:list_tools", "list the tools")
    listing.add_argument("--json", action="store_true", help="print JSON")

    show = command("show", "offline:show", "describe a tool and its parameters")
    show.add_argument("tool", metavar="TOOL", help="a tool's name, such as get_repo")
    show.add_argument("--schema", action="store_true", help="print its input schema")

    auth = command("auth", "online:auth", "check the token against GitHub")

    call = command("call", "online:call", "run a tool, and print its output as JSON")
    call.add_argument("tool", metavar="TOOL", help="a tool's name, such as get_repo")
    call.add_argument(
        "params",
        metavar="JSON",
        nargs="?",
        help="the params as a JSON object, or - to read them from standard input",
    )
    call.add_argument("-f", "--file", metavar="FILE", help="read the params from this file")
    call.add_argument("--dry-run", action="store_true", help="print the first request, and send nothing")
    call.add_argument(
        "-y", "--yes", action="store_true", help="approve a tool that would ask first, such as a write"
    )

    mcp = command("mcp", "online:mcp", "serve the tools over MCP on standard input and output")
    mcp.add_argument(
        "--allow",
        metavar="PATTERN",
        action="append",
        default=[],
        help="let tools that need approval run if they match this glob, such as create_issue* (repeatable)",
    )

    for online in (auth, call, mcp):
        online.add_argument(
            "--api-url",
            metavar="URL",
            help="the API root, such as https://HOST/api/v3 or http://localhost:4000; overrides GH_HOST",
        )
    for calling in (call, mcp):
        calling.add_argument(
            "--max-output",
            metavar="BYTES",
            type=int,
            help="cut a longer output, keeping the end of a log, and say what was cut",
        )

    command(
        "serve",
        "offline:serve",
        "offer the tools' logic over the line protocol, with no token and no network",
    )

    export = command("export", "offline:export", "write an IronClaw package's manifest, schemas and prompts")
    export.add_argument("folder", metavar="DIR", type=Path, help="the folder to write to")
    export.add_argument("--module", metavar="FILE", type=Path, help="a WebAssembly component to include")
    export.add_argument(
        "--placeholder-env",
        action="store_true",
        help="name GH_TOKEN in each credential, for a later IronClaw; the one at 01ded0ecf5 refuses that key",
    )
    return parser, commands.choices


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser, commands = build_parser()
    if arguments and arguments[0] in commands:
        # An option between TOOL and JSON needs intermixed parsing, which a parser with subcommands cannot do.
        return commands[arguments[0]].parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)
