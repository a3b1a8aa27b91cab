"""Runs checks as pytest items, on one running target for each process, and reports pytest's outcomes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn

import pytest

from conformance.contract import load
from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable, Obstructed
from conformance.core.escape import visible
from conformance.core.jsonvalue import Json
from conformance.engine.batches import batches_of
from conformance.engine.checks import Check
from conformance.engine.executor import Attempt, Executor
from conformance.engine.give_up import GiveUpPolicy, Responsiveness
from conformance.engine.known_failures import judge_pattern, still_fails
from conformance.engine.plan import Plan
from conformance.engine.results import CheckResult, KnownPattern
from conformance.engine.selection import globbed
from conformance.engine.session import GuestSession
from conformance.engine.verdict import why_unexamined
from conformance.pytest_plugin import ITEM_RUNNER, ConformanceWarning
from conformance.pytest_plugin.planning import plan_for
from conformance.pytest_plugin.transcripts import transcribe
from conformance.reports import extent, text


class ItemRunner:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._contract = load(plan.settings.contract)
        self._executor = Executor(plan)
        self._attempts: dict[str, Attempt] = {}
        self._give_up = GiveUpPolicy()
        self._why_ended = ""
        self._reasons_failed: set[str] = set()
        batches = batches_of(plan)
        self._checks = {check.id: check for batch in batches for check in batch}
        self._batch_starts = {batch[0].id for batch in batches}
        self._items = {check.id: partial(self._run_check, check) for check in self._checks.values()}
        for number, known in enumerate(plan.run.known_failures, 1):
            self._items[f"known-failure-{number}:{known.pattern}"] = partial(self._check_known_failure, known)

    @property
    def item_names(self) -> list[str]:
        return list(self._items)

    @property
    def tools(self) -> list[str]:
        """Returns all tools, even with a filter, because syrupy deletes the snapshot of a missing item."""
        return list(dict.fromkeys(check.tool for check in self._plan.suite if check.tool))

    def run_item(self, name: str) -> None:
        self._items[name]()

    def transcript(self, tool: str) -> dict[str, Json]:
        if all(check.tool != tool for check in self._plan.checks):
            pytest.skip("a filter left this tool out")
        with self._using_target():
            try:
                session = self._executor.session
                assert isinstance(session, GuestSession), "the plugin runs no audit"
                transcript = transcribe(tool, self._contract, self._plan.suite, session)
            # A fault is never returned as a value, or a snapshot could approve it.
            except ImplementationFault as fault:
                self._give_up.note(tool, Responsiveness.CRASHED)
                raise _failure(f"the implementation {fault}\n{fault.log}") from None
            self._give_up.note(tool, Responsiveness.ANSWERED)
            return transcript

    def summary(self) -> list[str]:
        run = self._plan.run
        contract = (
            f", under the contract {run.contract.name} ({run.contract.digest[:19]})" if run.contract else ""
        )
        results = [attempt.result for attempt in self._attempts.values()]
        scope = extent.scope(run, results) or (
            f"{len(results):,} of {run.suite.checks:,} checks" if len(results) < run.suite.checks else ""
        )
        lines = [
            f"tested {run.target.label}{contract}{scope and f': {scope}'}",
            f"not covered: {'; '.join(extent.not_covered(run, results))}",
        ]
        return [visible(f"ghconform: {line}") for line in lines] if self._attempts else []

    def close(self) -> None:
        self._executor.close()

    def _run_check(self, check: Check) -> None:
        result = self._result(check)
        match result.status:
            case "failed":
                pytest.fail(text.account(result, self._plan.run), pytrace=False)
            case _ if result.was_skipped:
                self._fail_once_then_skip("; ".join(why_unexamined(result)))
            case "known-failure":
                pytest.xfail(visible(result.known[0].reason))
            case "not-run":
                pytest.skip(visible(result.reason))
            case "warned":
                for finding in result.findings:
                    warnings.warn(text.headline(finding), ConformanceWarning, stacklevel=1)

    def _fail_once_then_skip(self, reason: str) -> NoReturn:
        """Fails the first item that cannot run for this reason, and skips the others.

        An unchecked item may hide any fault, so skips alone must not end in a green run.
        """
        if reason in self._reasons_failed:
            pytest.skip(visible(reason))
        self._reasons_failed.add(reason)
        raise _failure(f"not run: {reason}. No known failure excuses that") from None

    def _check_known_failure(self, known: KnownPattern) -> None:
        """Fails if a known failure is stale.

        It runs the checks itself, as no xdist worker sees all results.
        """
        results = []
        for check in globbed(known.pattern, self._checks):
            results.append(self._result(check))
            if still_fails(known, results[-1]):
                return
        judged = judge_pattern(known, results, self._plan.run)
        if judged.is_stale:
            raise _failure(f"the known failure {text.staleness(judged)}")
        pytest.skip("this run cannot tell whether the pattern is stale")

    def _result(self, check: Check) -> CheckResult:
        if check.id not in self._attempts:
            with self._using_target():
                if check.id in self._batch_starts:
                    self._executor.start_afresh()
                attempt = self._executor.attempt_within(check, self._give_up)
            self._attempts[check.id] = attempt
        attempt = self._attempts[check.id]
        if attempt.error:
            raise _failure(f"{attempt.error.reason}\n{attempt.error.detail}")
        return attempt.result

    @contextmanager
    def _using_target(self) -> Iterator[None]:
        """Wraps a use of the target. An error that ends the run fails one item and skips the rest."""
        if self._why_ended:
            pytest.skip(self._why_ended)
        try:
            if reason := self._give_up.reason_to_stop():
                raise CannotRun(f"gave up: {reason}")
            yield
        except Obstructed as obstacle:
            self._fail_once_then_skip(str(obstacle))
        except NotApplicable as refusal:
            pytest.skip(visible(str(refusal)))
        except CannotRun as error:
            self._why_ended = f"the run has ended: {visible(str(error).splitlines()[0])}"
            raise _failure(error) from None


def _failure(message: object) -> BaseException:
    return pytest.fail.Exception(visible(f"ghconform: {message}", keep="\n"), pytrace=False)


def item_runner_for(config: pytest.Config) -> ItemRunner:
    if ITEM_RUNNER not in config.stash:
        try:
            config.stash[ITEM_RUNNER] = ItemRunner(plan_for(config))
        except CannotRun as error:
            raise _failure(error) from None
    return config.stash[ITEM_RUNNER]
