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
    group = parser.add_argument_group(
        "target", "Name at most one. The default is the reference implementation."
    )
    one = group.add_mutually_exclusive_group()
    one.add_argument("--python", metavar="MODULE:ATTR", help="a guest written in Python")
    one.add_argument(
        "--exec", metavar="COMMAND", help="a guest in any language, which speaks the line protocol"
    )
    one.add_argument("--wasm", metavar="FILE", help="a guest that is a WebAssembly component")
    one.add_argument("--package", metavar="DIR", help="an IronClaw package, with the component that it names")
    one.add_argument("--mcp", metavar="COMMAND", help="a host: an MCP server with its own HTTP client")
    one.add_argument("--mcp-config", metavar="FILE", help="a host that an MCP client's settings file starts")
    group.add_argument(
        "--in-process",
        action=BooleanOptionalAction,
        help="run a Python guest inside the harness, which is faster but has no time limit",
    )
    group.add_argument(
        "--sandbox",
        action=BooleanOptionalAction,
        help="apply IronClaw's memory and fuel limits to a component",
    )
    group.add_argument(
        "--digests",
        metavar="FILE",
        help="check against IronClaw's file of source digests that the component is up to date",
    )
    add_digest_option(group.add_argument)
    group.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        help="the time limit for one call (default 10; 30 for --mcp; 60 for --wasm and --package)",
    )
    add_server_options(parser)
    add_settings_options(parser)


def add_server_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "an MCP server", "It starts confined, without your network, your home folder or your variables."
    ).add_argument
    add("--server", metavar="NAME", help="the server to start, if the file of --mcp-config has several")
    add(
        "--mcp-url",
        metavar="URL",
        help="speak Streamable HTTP to the server at this URL, such as http://127.0.0.1:3000/mcp",
    )
    add("--env", metavar="NAME[=VALUE]", action="append", help="give the server this variable (repeatable)")
    add(
        "--token-env",
        metavar="NAME",
        action="append",
        help="put the made-up token in this variable (default: GH_TOKEN, GITHUB_TOKEN and the like)",
    )
    add(
        "--mount",
        metavar="PATH",
        action="append",
        help="let the server read this file or folder (repeatable)",
    )
    add(
        "--unconfined",
        action=BooleanOptionalAction,
        help="run the server without bubblewrap, with all your rights",
    )


def add_digest_option(add_argument: Callable[..., object]) -> None:
    add_argument(
        "--digest-of",
        metavar="PATH",
        action="append",
        help="include this file or folder in the hash that identifies the target (repeatable)",
    )


def add_settings_options(parser: ArgumentParser) -> None:
    where = parser.add_argument_group(
        "settings", "Defaults come from [tool.ghconform] in the nearest pyproject.toml that has it."
    )
    one = where.add_mutually_exclusive_group()
    one.add_argument("--config", metavar="FILE", type=Path, help="read [tool.ghconform] from this file")
    one.add_argument("--no-config", action="store_true", help="read no settings file")
    where.add_argument(
        "--contract",
        metavar="FILE",
        action="append",
        help="apply this file's changes to the built-in contract (repeatable)",
    )


def add_suite_options(parser: ArgumentParser, cases_flag: str = "--cases") -> None:
    group = parser.add_argument_group("suite")
    group.add_argument(
        "--recorded", action=BooleanOptionalAction, help="also replay recordings of real GitHub traffic"
    )
    group.add_argument(
        "--sources",
        metavar="A,B",
        type=names,
        action="extend",
        help="replay only the recordings from these sources",
    )
    group.add_argument(
        cases_flag, dest="cases", metavar="DIR", action="append", help="add your own cases (repeatable)"
    )
    group.add_argument("--seed", metavar="N", type=int, help="the seed of the random inputs")
    group.add_argument(
        "--examples", metavar="N", type=int, help="the number of random inputs for each check that uses them"
    )


def add_judging_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "selection and judgement", "A filtered run speaks only for the checks that it ran."
    )
    group.add_argument(
        "--only",
        metavar="PATTERN",
        action="append",
        help="run only what matches: a check's id or part of one, a glob, tool or requirement (repeatable)",
    )
    group.add_argument("--tools", metavar="A,B", type=names, action="extend", help="check only these tools")
    group.add_argument(
        "--accept-gap",
        metavar="NAME",
        action="append",
        help="accept that this was not examined: TOOL, TOOL/PARAMETER or `token` (a glob; repeatable)",
    )
    group.add_argument("--strict", action=BooleanOptionalAction, help="let warnings fail the run")
    group.add_argument(
        "--known-failures", metavar="FILE", help="do not fail the run for the failures in this file"
    )


def add_report_options(parser: ArgumentParser, *, for_audit: bool = False) -> None:
    group = parser.add_argument_group("reports")
    group.add_argument(
        "--json", metavar="FILE", help="write every result, for programs and `ghconform merge`"
    )
    group.add_argument("--junit", metavar="FILE", help="write JUnit XML, for a CI server")
    group.add_argument(
        "--markdown", metavar="FILE", help="write a summary, for a pull request or a job's page"
    )
    group.add_argument("--html", metavar="FILE", help="write one page that can be searched and works offline")
    group.add_argument("--sarif", metavar="FILE", help="write SARIF 2.1.0, for GitHub's code scanning")
    group.add_argument(
        "--coverage", metavar="FILE", help="what ran of a Python guest: LCOV, or Cobertura if .xml"
    )
    if for_audit:
        group.add_argument(
            "--write-allow-list", metavar="FILE", help="write the tools that an audit found safe to enable"
        )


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
