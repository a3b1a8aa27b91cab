"""Spreads batches of checks over worker processes, each with its own implementation running."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from conformance.core.allocator import keep_freed_memory
from conformance.core.errors import CannotRun
from conformance.engine.checks import Check
from conformance.engine.executor import Attempt, Executor
from conformance.engine.plan import Plan

MAX_DEFAULT_JOBS = 4
"""Each worker holds the suite, and a container may see far more cores than it has memory or quota for."""
EXIT_SECONDS = 5.0
SEND_SECONDS = 0.1
SENT_AT_ONCE = 64
"""This many results at the start of a batch are sent one by one, so that a hang cannot hold them back."""

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}


def jobs_for(plan: Plan) -> int:
    settings = plan.settings
    if settings.jobs:
        return settings.jobs
    # --in-process is there for debuggers, which see one process.
    if "COVERAGE_RUN" in os.environ:  # `coverage run` sets this, and does not follow a fork.
        return 1
    if settings.in_process or settings.unconfined or plan.target.copies == "one at a time":
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_DEFAULT_JOBS)


def attempt_in_workers(
    plan: Plan, batches: Sequence[Sequence[Check]], jobs: int, *, until_a_failure: bool = False
) -> Iterator[Attempt]:
    """Runs the batches in `jobs` workers, and yields each attempt as it arrives.

    With `until_a_failure` it stops at the first failure and does not yield it. Each worker may then finish
    its current check and exit by itself.
    """
    waiting = deque(batches)
    workers: list[_Worker] = []
    try:
        for _ in range(min(jobs, len(batches))):
            workers.append(_Worker(plan))
            workers[-1].assign(waiting.popleft())
        while busy := [worker for worker in workers if worker.pending]:
            ready = wait([worker.connection for worker in busy])
            for worker in (worker for worker in busy if worker.connection in ready):
                attempts = worker.receive()
                if until_a_failure and any(attempt.went_wrong for attempt in attempts):
                    for each in workers:
                        each.pending.clear()
                    return
                if waiting and not worker.pending:
                    worker.assign(waiting.popleft())
                yield from attempts
    finally:
        for worker in workers:
            worker.dismiss()
        deadline = time.monotonic() + EXIT_SECONDS
        for worker in workers:
            worker.reap(deadline)


def _may_fork() -> bool:
    """Whether to fork, which inherits the built suite. It is safe only on Linux and with a single thread."""
    return len(list(Path("/proc/self/task").glob("*"))) == 1


class _Worker:
    def __init__(self, plan: Plan) -> None:
        context = multiprocessing.get_context("fork") if _may_fork() else multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.pending: list[Check] = []
        self._process = context.Process(target=_work, args=(theirs, plan))
        # The worker inherits the mask, so that no Ctrl-C reaches it before its handlers are installed.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        theirs.close()

    def assign(self, batch: Sequence[Check]) -> None:
        self.pending = list(batch)
        self._send([check.id for check in batch])

    def receive(self) -> list[Attempt]:
        try:
            message: list[Attempt] | CannotRun = self.connection.recv()
        except (EOFError, OSError):
            self._process.join(EXIT_SECONDS)
            status = self._process.exitcode
            raise CannotRun(
                f"a worker died (exit status {status}) at or after {self.pending[0].id}"
            ) from None
        if isinstance(message, CannotRun):
            raise message
        del self.pending[: len(message)]
        return message

    def dismiss(self) -> None:
        if self.pending:
            self._process.terminate()
        else:
            # An empty batch means stop. Closing would not do, as forked workers hold copies of this end.
            self._send([])
        self.connection.close()

    def reap(self, deadline: float) -> None:
        self._process.join(max(deadline - time.monotonic(), 0))
        self._process.kill()
        self._process.join()

    def _send(self, ids: list[str]) -> None:
        with suppress(ConnectionError):  # `receive` reports a dead worker.
            self.connection.send(ids)


def _work(connection: Connection, plan: Plan) -> None:
    gc.freeze()  # A collection would touch, and so copy, every page of the suite.
    keep_freed_memory()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    sys.stdout = sys.stderr
    # The parent handles Ctrl-C. This is not SIG_IGN, which the implementation would inherit.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        try:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
            _serve(connection, plan)
        except CannotRun as error:
            connection.send(error)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _serve(connection: Connection, plan: Plan) -> None:
    suite = {check.id: check for check in plan.suite}
    with closing(Executor(plan)) as executor:
        while ids := connection.recv():
            for attempts in _in_chunks(executor.attempt_all(suite[check_id] for check_id in ids)):
                connection.send(attempts)
                if connection.poll():  # The parent has sent the next batch, or the order to stop.
                    break


def _in_chunks(attempts: Iterator[Attempt]) -> Iterator[list[Attempt]]:
    """Groups results, since a message costs about as much as a quick check. A failure is sent at once."""
    chunk: list[Attempt] = []
    due = time.monotonic() + SEND_SECONDS
    for number, attempt in enumerate(attempts):
        chunk.append(attempt)
        if attempt.result.status == "failed" or number < SENT_AT_ONCE or time.monotonic() >= due:
            yield chunk
            chunk, due = [], time.monotonic() + SEND_SECONDS
    if chunk:
        yield chunk


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
