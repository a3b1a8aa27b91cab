"""Shows a requirement with its checks, or a check with its requirements and its case."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.cli import Subparsers, options
from conformance.contract.requirements import REQUIREMENTS
from conformance.core.documents import is_stream
from conformance.core.errors import CannotRun, suggestion
from conformance.core.escape import visible
from conformance.core.jsonvalue import dump, parse

if TYPE_CHECKING:
    from conformance.core.cases import Case
    from conformance.engine.checks import Check

SHOWN_CHECKS = 20
SHOWN_CHARACTERS = 20_000


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser("explain", help="show one requirement or check", description=__doc__)
    parser.add_argument("id", metavar="ID", help="a requirement's id, such as VAL-04, or a check's")
    parser.add_argument("--save", metavar="FILE", type=Path, help="write the case as a case file")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--number", metavar="N", type=int, help="take the Nth of a check's cases (default: the first)"
    )
    which.add_argument("--all", action="store_true", help="take all of a check's cases")
    options.add_target_options(parser)
    options.add_suite_options(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    suite = options.suite_from(arguments)
    checks = {check.id: check for check in suite}
    if arguments.id in checks:
        _explain_check(checks[arguments.id], arguments)
    elif arguments.id.upper() not in REQUIREMENTS:
        hint = suggestion(arguments.id.upper(), REQUIREMENTS) or suggestion(arguments.id, checks)
        raise CannotRun(
            f"no requirement or check has the id `{arguments.id}`.{hint}"
            f" `ghconform list` shows the requirements, and `{_list_command('*', arguments)}` the checks."
        )
    elif arguments.save or arguments.all or arguments.number is not None:
        raise CannotRun("--save, --number and --all need the id of a check, not of a requirement")
    else:
        _explain_requirement(arguments.id.upper(), suite, arguments)
    return 0


def _requirement_line(requirement_id: str) -> str:
    requirement = REQUIREMENTS[requirement_id]
    return f"{requirement.id}  {requirement.level}  {requirement.text}"


def _explain_requirement(requirement: str, suite: Sequence["Check"], arguments: Namespace) -> None:
    from conformance.contract.requirements import REQUIREMENTS

    print(_requirement_line(requirement), end="\n\n")
    checks = [check for check in suite if requirement in check.requirements]
    if REQUIREMENTS[requirement].profiles == ("audit",):
        print("`ghconform audit` checks it, with checks that follow from what the target offers.")
        return
    if not checks:
        print(
            "It is checked on another kind of target. Add --package DIR or --mcp COMMAND to see its checks."
        )
        return
    areas = ", ".join(f"{count:,} in {area}" for area, count in Counter(each.area for each in checks).items())
    print(visible(f"Checks: {areas}"))
    checks.sort(key=lambda check: check.requirements.index(requirement))
    for check in checks[:SHOWN_CHECKS]:
        print(f"  {visible(check.id)}")
    if len(checks) > SHOWN_CHECKS:
        print(f"  … `{_list_command(requirement, arguments)}` shows all {len(checks):,}")


def _list_command(pattern: str, arguments: Namespace) -> str:
    from conformance.app.planning import TARGET_SETTINGS, rerun_flags
    from conformance.engine.groups import command_line, flag

    settings = options.settings_from(arguments)
    words = rerun_flags(settings, (*TARGET_SETTINGS, "recorded", "sources"))
    words += [word for folder in settings.cases for word in flag("with-cases", folder)]
    return command_line(["ghconform", "list", *options.no_config(arguments), *words, "--cases", pattern])


def _explain_check(check: "Check", arguments: Namespace) -> None:
    from conformance.contract.case_documents import case_file, whole_cases

    cases, save = whole_cases(check.cases()), arguments.save
    number = 1 if arguments.number is None else arguments.number
    if not cases and (save or arguments.number is not None):
        raise CannotRun(f"{check.id} has no fixed case to {'save' if save else 'show'}")
    if cases and not 1 <= number <= len(cases):
        raise CannotRun(f"--number: the cases of {check.id} are numbered from 1 to {len(cases)}")
    chosen = cases if arguments.all else cases[number - 1 : number]
    if save:
        _save(chosen, save)
    print(visible(check.id), end="\n\n")
    for requirement in check.requirements:
        print(f"  {_requirement_line(requirement)}")
    print(f"\nRun it: {options.certify_command(arguments, only=check.id)}")
    if len(chosen) < len(cases):
        print(f"This is case {number} of {len(cases)}; --number N takes another, and --all takes them all.")
    if save:
        print(visible(f"Wrote {save}"))
    elif not cases:
        print("It has no fixed case: it makes its inputs as it runs, or looks at the target as a whole.")
    elif len(shown := json.dumps(case_file(chosen), indent=2)) > SHOWN_CHARACTERS:
        print(f"The case file takes {len(shown):,} characters; --save FILE writes it.")
    else:
        print(f"\n{shown}")


def _save(cases: list["Case"], path: Path) -> None:
    from conformance.contract.case_documents import case_file
    from conformance.suites.cases.files import save_cases

    try:
        existing = path.read_bytes() if path.is_file() and not is_stream(path) else b""
    except OSError as error:
        raise CannotRun(f"--save: cannot write {path}: {error.strerror}") from None
    if not existing.strip():
        save_cases(path, cases)
    elif parse(existing) != parse(dump(case_file(cases))):
        raise CannotRun(f"--save: {path} holds something else, which would be lost; give another name")
