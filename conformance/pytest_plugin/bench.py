"""One pytest process's plan and running implementation. It turns results into pytest's outcomes."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pytest

from conformance.app.planning import make_plan
from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable
from conformance.core.escape import visible
from conformance.core.jsonvalue import Json
from conformance.core.settings import Settings, find_settings_file, read_settings, with_flags
from conformance.engine.checks import Check
from conformance.engine.executor import Attempt, Executor
from conformance.engine.known_failures import judge_pattern, still_fails
from conformance.engine.patience import Responsiveness, RunPatience, ToolPatience
from conformance.engine.plan import Plan
from conformance.engine.results import CheckResult, KnownPattern
from conformance.engine.runner import in_batches
from conformance.engine.selection import globbed
from conformance.pytest_plugin import ConformanceWarning
from conformance.pytest_plugin.transcripts import transcribe
from conformance.reports import text


class Bench:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._executor = Executor(plan.target, plan.run, plan.settings.call_timeout)
        self._attempts: dict[str, Attempt] = {}
        self._tool_patience: defaultdict[str | None, ToolPatience] = defaultdict(ToolPatience)
        self._patience = RunPatience()
        self._ended = ""
        self._checks = {check.id: check for batch in in_batches(plan.checks) for check in batch}
        self._items = {check.id: partial(self._run_check, check) for check in self._checks.values()}
        for number, known in enumerate(plan.run.known_failures, 1):
            self._items[f"known-failure-{number}:{known.pattern}"] = partial(self._confirm, known)

    @property
    def item_names(self) -> list[str]:
        return list(self._items)

    @property
    def tools(self) -> list[str]:
        """All of them, whatever the filter: syrupy deletes the snapshot of an item that is not there."""
        return list(dict.fromkeys(check.tool for check in self._plan.suite if check.tool))

    def run_item(self, name: str) -> None:
        self._items[name]()

    def transcript(self, tool: str) -> dict[str, Json]:
        if all(check.tool != tool for check in self._plan.checks):
            pytest.skip("a filter left this tool out")
        with self._asking():
            try:
                transcript = transcribe(tool, self._plan.suite, self._executor.session)
            except ImplementationFault as fault:  # never a value, or a snapshot could approve of it
                self._patience.note(tool, Responsiveness.CRASHED)
                raise _failure(f"the implementation {fault}\n{fault.log}") from None
            self._patience.note(tool, Responsiveness.ANSWERED)
            return transcript

    def close(self) -> None:
        self._executor.close()

    def _run_check(self, check: Check) -> None:
        result = self._result(check)
        match result.status:
            case "failed":
                pytest.fail(text.account(result, self._plan.run), pytrace=False)
            case "known-failure":
                pytest.xfail(visible(result.known[0].reason))
            case "not-run":
                pytest.skip(visible(result.reason))
            case "warned":
                for finding in result.findings:
                    warnings.warn(text.headline(finding), ConformanceWarning, stacklevel=1)

    def _confirm(self, known: KnownPattern) -> None:
        """It runs the pattern's checks itself, since under xdist no process sees every result."""
        results = []
        for check in globbed(known.pattern, self._checks):
            results.append(self._result(check))
            if still_fails(known, results[-1]):
                return
        judged = judge_pattern(known, results, self._plan.run.selection)
        if judged.is_stale:
            raise _failure(f"the known failure {text.staleness(judged)}")
        pytest.skip("this run cannot tell whether the pattern is stale")

    def _result(self, check: Check) -> CheckResult:
        if check.id not in self._attempts:
            with self._asking():
                attempt = self._executor.attempt_within(check, self._tool_patience[check.tool])
            self._attempts[check.id] = attempt
            self._patience.note(check.tool, attempt.responsiveness)
        attempt = self._attempts[check.id]
        if attempt.error:
            raise _failure(f"{attempt.error.reason}\n{attempt.error.detail}")
        return attempt.result

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """What ends the run fails one item, and skips the rest."""
        if self._ended:
            pytest.skip(self._ended)
        try:
            if self._patience.exhausted:
                raise CannotRun(f"gave up: {self._patience.exhausted}")
            yield
        except NotApplicable as refusal:
            pytest.skip(visible(str(refusal)))
        except CannotRun as error:
            self._ended = f"the run has ended: {visible(str(error).splitlines()[0])}"
            raise _failure(error) from None


def _failure(message: object) -> BaseException:
    return pytest.fail.Exception(visible(f"ghconform: {message}", keep="\n"), pytrace=False)


_BENCH = pytest.StashKey[Bench]()


def bench_for(config: pytest.Config) -> Bench:
    if _BENCH not in config.stash:
        try:
            config.stash[_BENCH] = Bench(_plan_for(config))
        except CannotRun as error:
            raise _failure(error) from None
    return config.stash[_BENCH]


def _plan_for(config: pytest.Config) -> Plan:
    path = find_settings_file(config.rootpath)
    from_file = read_settings(path) if path else None
    flags = {name: config.getoption(f"ghconform_{name}", None) for name in Settings.__struct_fields__}
    settings = with_flags(from_file or Settings(), flags, dashes="--ghconform-")
    if not settings.names_a_target:  # The reference would pass, and say nothing of this project.
        raise CannotRun(
            "name your implementation in [tool.ghconform] in pyproject.toml, or with --ghconform-python, "
            "--ghconform-exec, --ghconform-wasm, --ghconform-package or --ghconform-mcp"
        )
    return make_plan(settings, lambda line: None, has_file=from_file is not None)
