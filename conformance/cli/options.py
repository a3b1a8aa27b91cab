"""Flags that several subcommands share, and the settings that they make.

A flag that was not given is None, so that the settings file can fill it in.
"""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.core.errors import CannotRun
from conformance.core.escape import visible
from conformance.core.settings import Settings, find_settings, read_settings, with_flags

if TYPE_CHECKING:
    from conformance.engine.checks import Check


def add_target_options(parser: ArgumentParser) -> None:
    """Adds the flags that choose the target, and those for the contract and the settings file."""
    group = parser.add_argument_group("target", "At most one. With none, the reference implementation.")
    one = group.add_mutually_exclusive_group()
    one.add_argument("--python", metavar="MODULE:ATTR", help="a guest written in Python")
    one.add_argument("--exec", metavar="COMMAND", help="a guest that speaks the line protocol")
    one.add_argument("--wasm", metavar="FILE", help="a WebAssembly component")
    one.add_argument("--package", metavar="DIR", help="a package, and the component that it names")
    one.add_argument("--mcp", metavar="COMMAND", help="a host: an MCP server with its own HTTP client")
    one.add_argument("--mcp-config", metavar="FILE", help="a host that an MCP client's settings file starts")
    group.add_argument(
        "--in-process", action=BooleanOptionalAction, help="run --python inside the harness: fast, unguarded"
    )
    group.add_argument(
        "--sandbox", action=BooleanOptionalAction, help="apply IronClaw's memory and fuel limits"
    )
    group.add_argument("--digests", metavar="FILE", help="check that the package's component is fresh")
    add_digest_option(group.add_argument)
    group.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        help="the limit for one call (default 10; 30 for --mcp; 60 for --wasm and --package)",
    )
    add_server_options(parser)
    add_settings_options(parser)


def add_server_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "an MCP server", "It starts confined, with an empty environment."
    ).add_argument
    add("--server", metavar="NAME", help="which server of --mcp-config, if it has several")
    add("--mcp-url", metavar="URL", help="speak Streamable HTTP to it here, as in http://127.0.0.1:3000/mcp")
    add("--env", metavar="NAME[=VALUE]", action="append", help="give it this variable (repeatable)")
    add(
        "--token-env",
        metavar="NAME",
        action="append",
        help="put the made-up token in this variable (default: GH_TOKEN, GITHUB_TOKEN and the like)",
    )
    add("--mount", metavar="PATH", action="append", help="let it read this file or folder (repeatable)")
    add("--unconfined", action=BooleanOptionalAction, help="run it without bubblewrap, with your rights")


def add_digest_option(add_argument: Callable[..., object]) -> None:
    add_argument(
        "--digest-of",
        metavar="PATH",
        action="append",
        help="let the target's digest also cover this file or folder (repeatable)",
    )


def add_settings_options(parser: ArgumentParser) -> None:
    where = parser.add_argument_group(
        "settings", "By default [tool.ghconform] in the nearest pyproject.toml that has it."
    )
    one = where.add_mutually_exclusive_group()
    one.add_argument("--config", metavar="FILE", type=Path, help="read [tool.ghconform] from this file")
    one.add_argument("--no-config", action="store_true", help="read no settings file")
    where.add_argument(
        "--contract",
        metavar="FILE",
        action="append",
        help="lay this file over the built-in contract (repeatable)",
    )


def add_suite_options(parser: ArgumentParser, cases_flag: str = "--cases") -> None:
    group = parser.add_argument_group("suite")
    group.add_argument("--recorded", action=BooleanOptionalAction, help="also replay real GitHub traffic")
    group.add_argument(
        "--sources", metavar="A,B", type=names, action="extend", help="which recordings (default all)"
    )
    group.add_argument(
        cases_flag, dest="cases", metavar="DIR", action="append", help="add your own cases (repeatable)"
    )
    group.add_argument("--seed", metavar="N", type=int, help="the seed of the properties")
    group.add_argument("--examples", metavar="N", type=int, help="inputs for each property")


def add_judging_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "selection and judgement", "A filtered run speaks only for the checks that it ran."
    )
    group.add_argument(
        "--only",
        metavar="PATTERN",
        action="append",
        help="an id, a glob over ids, a part of an id, a tool or a requirement (repeatable)",
    )
    group.add_argument("--tools", metavar="A,B", type=names, action="extend", help="check only these tools")
    group.add_argument(
        "--accept-gap",
        metavar="NAME",
        action="append",
        help="accept that this was not examined: TOOL, TOOL/PARAMETER or `token` (a glob; repeatable)",
    )
    group.add_argument("--strict", action=BooleanOptionalAction, help="let warnings fail the run")
    group.add_argument("--known-failures", metavar="FILE", help="failures that do not fail the run")


def add_report_options(parser: ArgumentParser, *, for_audit: bool = False) -> None:
    group = parser.add_argument_group("reports")
    group.add_argument("--json", metavar="FILE", help="every result, for programs and `ghconform merge`")
    group.add_argument("--junit", metavar="FILE", help="JUnit XML, for a CI server")
    group.add_argument("--markdown", metavar="FILE", help="a summary, for a pull request or a job's page")
    group.add_argument("--html", metavar="FILE", help="one offline page with a filter")
    group.add_argument("--sarif", metavar="FILE", help="SARIF 2.1.0, for GitHub's code scanning")
    if for_audit:
        group.add_argument("--write-allow-list", metavar="FILE", help="the tools that an audit found safe")


def names(text: str) -> list[str]:
    """Splits a list of names.

    Empty text gives one empty name, which is later refused, because `--tools "$UNSET"` must not mean all.
    """
    return text.replace(",", " ").split() or [""]


def file_settings(arguments: Namespace, start: Path | None = None) -> Settings | None:
    if arguments.config is not None:
        if (settings := read_settings(arguments.config)) is None:
            raise CannotRun(f"{arguments.config}: there is no [tool.ghconform] table")
        return settings
    return None if arguments.no_config else find_settings(start or Path.cwd())


def no_config(arguments: Namespace) -> list[str]:
    """Returns the flag that makes a printed command ignore the settings file, if there is such a file."""
    return ["--no-config"] if arguments.no_config or file_settings(arguments) else []


def certify_command(arguments: Namespace, only: str | None = None) -> str:
    """Returns the `ghconform certify` command line for this command's target, contract and suite."""
    from conformance.app.planning import rerun_flags
    from conformance.engine.groups import command_line, flag

    words = [*no_config(arguments), *rerun_flags(settings_from(arguments))]
    return command_line(["ghconform", "certify", *words, *(flag("only", only) if only else [])])


def settings_from(arguments: Namespace) -> Settings:
    return with_flags(file_settings(arguments) or Settings(), vars(arguments))


def suite_from(arguments: Namespace) -> list["Check"]:
    """Returns every check for the target, without starting the target."""
    from conformance.app.planning import build_suite
    from conformance.contract import load

    settings = settings_from(arguments)
    return build_suite(settings, load(settings.contract), announce)


def announce(line: str) -> None:
    print(visible(line), file=sys.stderr, flush=True)
