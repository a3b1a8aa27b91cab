"""Tries hostile arguments and replies on an MCP server or IronClaw package, and says which tools are safe."""

from argparse import BooleanOptionalAction, Namespace

from conformance.cli import Subparsers, certify, options
from conformance.core.errors import CannotRun
from conformance.core.settings import TARGETS, Settings


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "audit",
        help="find out which tools of any MCP server are safe to enable",
        description=__doc__,
        allow_abbrev=False,
    )
    one = parser.add_mutually_exclusive_group()
    one.add_argument("--mcp", metavar="COMMAND", help="an MCP server with its own HTTP client")
    one.add_argument(
        "--mcp-config", metavar="FILE", help="a server that an MCP client's settings file starts"
    )
    one.add_argument("--package", metavar="DIR", help="a package with a component")
    add = parser.add_argument
    add(
        "--audience",
        metavar="A,B",
        type=options.names,
        action="extend",
        help="the hosts that the token is for (default: GitHub's, or those that the target uses)",
    )
    add(
        "--skip-tools",
        metavar="A,B",
        type=options.names,
        action="extend",
        help="never call the tools with these names or globs",
    )
    add("--arguments", metavar="FILE", help="read examples of valid arguments for the tools from this file")
    add(
        "--expect-read-only",
        action=BooleanOptionalAction,
        help="fail if any tool writes, even one that the server does not advertise",
    )
    add(
        "--expect-scope",
        metavar="OWNER/REPO",
        action="append",
        help="fail if a value reaches another repository; OWNER/* allows all of an owner's (repeatable)",
    )
    add(
        "--timeout",
        metavar="SECONDS",
        type=float,
        help="the time limit for one call (default 10)",
    )
    add("--seed", metavar="N", type=int, help="the seed of the generated values")
    add("--examples", metavar="N", type=int, help="the number of random values for each parameter")
    options.add_server_options(parser)
    options.add_settings_options(parser)
    options.add_digest_option(parser.add_argument)
    certify.add_run_options(parser, for_audit=True)
    parser.set_defaults(audit=True, run=run)


def run(arguments: Namespace) -> int:
    if arguments.mcp is None and arguments.mcp_config is None and arguments.package is None:
        from_file = options.file_settings(arguments) or Settings()
        if not (from_file.names_a_server or from_file.package):
            other = next((name for name in TARGETS if getattr(from_file, name)), None)
            why = f"; the target in [tool.ghconform], `{other}`, is a guest, which has no schemas or hosts"
            raise CannotRun(
                f"an audit needs --mcp COMMAND, --mcp-config FILE or --package DIR{why if other else ''}"
            )
    return certify.run(arguments)
