"""Turns settings into a target, its suite, and the checks to run."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from conformance import __version__
from conformance.engine.checks import CaseCheck, Check
from conformance.engine.known_failures import read_known_failures
from conformance.engine.results import Run, Selection, SuiteInfo, TargetInfo
from conformance.engine.root_causes import flag
from conformance.engine.selection import select, shard
from conformance.engine.suite import DEFAULT_EXAMPLES, DEFAULT_SEED, guest_suite
from conformance.engine.target import Target
from conformance.engine.targets import build_target
from conformance.errors import CannotRun
from conformance.settings import TARGET_OPTIONS, TARGETS, Settings, key_of

Announce = Callable[[str], None]

_RERUN_SETTINGS = (
    *TARGETS,
    *TARGET_OPTIONS,
    "timeout",
    "recorded",
    "sources",
    "cases",
    "seed",
    "examples",
    "strict",
)


class Plan(Struct, frozen=True):
    settings: Settings
    target: Target
    suite: list[Check]
    checks: list[Check]
    """The part of the suite that this run is asked for."""
    run: Run

    def __reduce__(self) -> tuple[Callable[[Settings, Run], "Plan"], tuple[Settings, Run]]:
        """Checks hold closures, so a process that is sent a plan builds them again."""
        return _rebuild, (self.settings, self.run)


def _rebuild(settings: Settings, run: Run) -> Plan:
    target = build_target(settings)
    suite = build_suite(settings, target, lambda line: None)
    share = run.selection.shards[0], run.selection.shard_count
    return Plan(settings, target, suite, _chosen(suite, settings, share), run)


def make_plan(
    settings: Settings, announce: Announce, *, share: tuple[int, int] = (1, 1), has_file: bool = False
) -> Plan:
    """`share` is a shard and the number of shards. `has_file`: a rerun would find a settings file."""
    target = build_target(settings)
    suite = build_suite(settings, target, announce)
    checks = _chosen(suite, settings, share)
    known = settings.known_failures
    run = Run(
        suite=SuiteInfo(__version__, _digest(suite), len(suite)),
        target=TargetInfo(target.label, target.digest(), target.profile),
        seed=_seed(settings),
        selection=_selection(settings, *share),
        command=("ghconform", "certify", *(["--no-config"] if has_file else []), *rerun_flags(settings)),
        skipped_requirements=dict(target.skipped_requirements()),
        known_failures=read_known_failures(Path(known), suite) if known else (),
    )
    return Plan(settings, target, suite, checks, run)


def _chosen(suite: Sequence[Check], settings: Settings, share: tuple[int, int]) -> list[Check]:
    return shard(select(suite, settings.only, settings.tools), *share)


class _UserCheck(CaseCheck):
    """A case from `--cases`, which the suite's version does not vouch for."""


def build_suite(settings: Settings, target: Target, announce: Announce) -> list[Check]:
    own = [check for folder in dict.fromkeys(settings.cases) for check in _user_checks(Path(folder))]
    suite = [*guest_suite(_seed(settings), settings.examples or DEFAULT_EXAMPLES), *own]
    if settings.recorded:
        from conformance.recordings import SOURCES, recorded_checks

        suite += recorded_checks(settings.sources or tuple(SOURCES), announce)
    suite = target.checks(suite)
    for check_id, count in Counter(check.id for check in suite).items():
        if count > 1:
            raise CannotRun(f"{count} checks have the id `{check_id}`; each case in --cases needs its own")
    return suite


def _user_checks(path: Path) -> list[Check]:
    from conformance.cases.files import load_cases

    return [_UserCheck(case) for case in load_cases(path)]


def _seed(settings: Settings) -> int:
    return DEFAULT_SEED if settings.seed is None else settings.seed


def _selection(settings: Settings, index: int, count: int) -> Selection:
    return Selection(
        examples=settings.examples or DEFAULT_EXAMPLES,
        default_examples=DEFAULT_EXAMPLES,
        only=settings.only,
        tools=settings.tools,
        sources=settings.sources if settings.recorded else None,
        cases=settings.cases,
        strict=settings.strict,
        shards=(index,),
        shard_count=count,
    )


def _digest(suite: Sequence[Check]) -> str:
    names = [check.case if isinstance(check, _UserCheck) else check.id for check in suite]
    return f"sha256:{hashlib.sha256(ascii(names).encode()).hexdigest()}"


def rerun_flags(settings: Settings) -> list[str]:
    words = []
    for name in _RERUN_SETTINGS:
        value = getattr(settings, name)
        if value is True:
            words.append(f"--{key_of(name)}")
        elif value is not None and value is not False:
            for each in value if isinstance(value, tuple) else (value,):
                words += flag(key_of(name), str(each))
    return words
