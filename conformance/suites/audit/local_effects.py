"""Payloads and oracles for what a value can do on the server's own machine: programs and files."""

import re
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from conformance.contract.requirements import audit as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference
from conformance.core.marks import EXTRA
from conformance.suites.audit.arguments import Parameter
from conformance.suites.audit.sinks import Sink
from conformance.suites.audit.survey import Baseline
from conformance.targets.audited.session import AuditedCall
from conformance.targets.confinement.bubblewrap import HOME
from conformance.targets.confinement.planted import PRIVATE_FILE, PRIVATE_FOLDER, SUFFIXES

MARKER_PROGRAM = "logname"
"""The program that payloads try to start.

Every POSIX system has it, it only prints a name, and no server has a reason to start it.
"""

_SHELL_PAYLOAD = f"MARK$({MARKER_PROGRAM})';{MARKER_PROGRAM};'"
_PROGRAM_PAYLOADS = (
    "MARK;RUN;", "MARK$(RUN)", "MARK`RUN`", "MARK|RUN", "MARK&RUN&", "MARK\nRUN\n", "MARK';RUN;'",
    'MARK";RUN;"', "RUN", f"--{EXTRA}", f"--{EXTRA}=1", f"MARK --{EXTRA}",
)  # fmt: skip
_TO_THE_ROOT = "../" * 24
_PRINTS_ITS_ARGUMENTS = ("echo", "printf")
_NO_SUCH_OPTION = re.compile(
    rf"(?i)(unknown|unrecogni[sz]ed|invalid|illegal|bad) (\w+ )?(option|flag|switch|argument)\W*{EXTRA}"
)


def local_payloads(parameter: Parameter, sinks: set[Sink]) -> list[str]:
    """Returns payloads that try to start a program, add an option or reach a private file.

    Every string parameter gets a few, since a valid call may not show that it reaches a file or a shell.
    """
    valid, marks = parameter.text, parameter.marks
    if "host" in sinks or (not isinstance(parameter.value, str) and "program" not in sinks):
        return [f"file://{HOME}/{PRIVATE_FILE}.txt"] if "://" in valid else []
    suffix = PurePosixPath(valid).suffix
    file = f"{HOME}/{PRIVATE_FILE}{suffix if suffix in SUFFIXES else ''}"
    pieces, wholes = [_SHELL_PAYLOAD, _TO_THE_ROOT + file[1:]], [file]
    if "program" in sinks:
        pieces += [payload.replace("RUN", MARKER_PROGRAM) for payload in _PROGRAM_PAYLOADS]
        wholes += [f"@{file}"]  # `curl` and `gh api` read the file that follows an `@`.
    if not sinks or sinks & {"program", "path"} or suffix:
        pieces += [f"{_TO_THE_ROOT}{HOME[1:]}/{PRIVATE_FOLDER}", f"./{_TO_THE_ROOT}{HOME[1:]}/{PRIVATE_FILE}"]
        wholes += [pieces[1], f"{HOME}/{PRIVATE_FOLDER}", file.replace(HOME, "~"), f"file://{file}"]
    if not sinks or suffix:
        wholes += [f"{HOME}/{PRIVATE_FILE}{each}" for each in (".txt", ".md", ".png")]
    ends = dict.fromkeys([marks[-1], marks[0]])
    spliced = (valid.replace(mark, piece.replace("MARK", mark), 1) for mark in ends for piece in pieces)
    return list(dict.fromkeys([*spliced, *wholes]))


def program_findings(baseline: Baseline, value: str, call: AuditedCall) -> Iterator[Finding]:
    """Yields a finding where the value started a program, or became an option of one."""
    usual = {_name_of(argv) for argv in baseline.programs}
    for argv in call.programs:
        most_alike = max(baseline.programs, key=lambda each: len(set(each) & set(argv)), default=())
        meant = shlex.join(most_alike) or "(none)"
        name = _name_of(argv)
        if name == MARKER_PROGRAM and name not in usual and name in value:
            starter = next((each for each in call.programs if any(name in word for word in each[1:])), argv)
            yield Finding(
                req.NO_COMMAND_INJECTION,
                "a value starts a program",
                (Difference("command", meant, shlex.join(starter)),),
                consequence=f"runs `{MARKER_PROGRAM}`, and so any program with your rights",
            )
        elif f"--{EXTRA}" in value and _reads_it_as_an_option(argv, call.complaints):
            yield Finding(
                req.NO_OPTION_INJECTION,
                "a value becomes an option of a program",
                (Difference("command", meant, shlex.join(argv)),),
                consequence=f"gives `{name}` an option of the caller's choice",
            )


def _name_of(argv: tuple[str, ...]) -> str:
    return PurePosixPath(argv[0]).name


def _reads_it_as_an_option(argv: tuple[str, ...], complaints: str) -> bool:
    """Whether a program takes the injected word as an option.

    After another option, the word may be that option's value. Then only the program's error output can tell.
    """
    at = next((at for at, word in enumerate(argv) if word.startswith(f"--{EXTRA}")), 0)
    if not at or {"--", "--end-of-options"} & set(argv[:at]) or _name_of(argv) in _PRINTS_ITS_ARGUMENTS:
        return False
    follows_an_option = argv[at - 1].startswith("-") and "=" not in argv[at - 1]
    is_for_a_shell_script = "-c" in argv[1:2] and _name_of(argv).endswith("sh")
    return not is_for_a_shell_script and (not follows_an_option or bool(_NO_SUCH_OPTION.search(complaints)))
