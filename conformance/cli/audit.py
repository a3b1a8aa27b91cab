"""Shows whether bad input reaches egress, in any GitHub MCP server or IronClaw package."""

from conformance.cli import Subparsers, options
from conformance.cli.certify import add_run_options


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "audit",
        help="look for injection and leaks, with no contract",
        description=__doc__,
        allow_abbrev=False,
    )
    one = parser.add_mutually_exclusive_group()
    one.add_argument("--mcp", metavar="COMMAND", help="an MCP server with its own HTTP client")
    one.add_argument("--package", metavar="DIR", help="a package with a component")
    add = parser.add_argument
    add(
        "--audience",
        metavar="A,B",
        type=options.names,
        action="extend",
        help="the hosts that the token is for",
    )
    add("--skip-tools", metavar="A,B", type=options.names, action="extend", help="never call these tools")
    add("--arguments", metavar="FILE", help="examples of valid arguments, by tool")
    add("--timeout", metavar="SECONDS", type=float, help="the limit for one call")
    add("--seed", metavar="N", type=int, help="the seed of the generated values")
    add("--examples", metavar="N", type=int, help="generated values for each parameter")
    options.add_settings_options(parser)
    add_run_options(parser)
    parser.set_defaults(audit=True)
