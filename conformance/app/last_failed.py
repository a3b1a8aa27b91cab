"""Remembers which checks failed, for `--last-failed`. It is a cache: without it, every check runs."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace
from platformdirs import user_cache_path

from conformance.app.planning import whole_command
from conformance.core.documents import write_atomically
from conformance.core.errors import CannotRun
from conformance.core.settings import Settings
from conformance.engine.plan import Plan
from conformance.engine.results import Report


class _Failures(msgspec.Struct):
    version: Literal[1] = 1
    checks: dict[str, list[str]] = {}
    """Maps the id of each failed check to the checks, or whole tools, that must run before it."""


def narrowed(plan: Plan) -> Plan | None:
    """Narrows a plan to the checks that failed when they last ran. Returns None if there are none."""
    remembered = _read(plan.settings)
    failed = {check.id for check in plan.checks if check.id in remembered}
    if not failed:
        return None
    earlier = {each for check_id in failed for each in remembered[check_id]}
    return replace(
        plan,
        settings=replace(plan.settings, jobs=1) if earlier else plan.settings,
        checks=[check for check in plan.suite if check.id in failed or {check.id, check.tool} & earlier],
        run=replace(plan.run, selection=replace(plan.run.selection, last_failed=True)),
    )


def remember(settings: Settings, report: Report) -> None:
    """Stores this run's failures. An earlier failure of a check that did not run stays stored."""
    failures = _read(settings)
    for result in report.results:
        if result.status == "failed":
            failures[result.id] = [each for finding in result.findings for each in finding.after]
        elif not result.was_skipped:
            failures.pop(result.id, None)
    with suppress(CannotRun, OSError, RuntimeError, UnicodeError):  # A run needs no writable home.
        if failures:
            write_atomically(_file(settings), msgspec.json.encode(_Failures(checks=failures)))
        else:
            _file(settings).unlink(missing_ok=True)


def _read(settings: Settings) -> dict[str, list[str]]:
    try:
        return msgspec.json.decode(_file(settings).read_bytes(), type=_Failures).checks
    except (OSError, RuntimeError, msgspec.DecodeError):
        return {}


def _file(settings: Settings) -> Path:
    """Returns the cache file for this folder, target and suite. Another seed makes another suite."""
    command = whole_command(replace(settings, timeout=None, in_process=False), has_file=False)
    name = hashlib.sha256(ascii((str(Path.cwd()), command)).encode()).hexdigest()[:32]
    return user_cache_path("ghconform", appauthor=False) / "last-failed" / f"{name}.json"
