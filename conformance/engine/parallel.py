"""Spreads batches of checks over worker processes, each with its own implementation running."""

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

from conformance.engine.checks import Check
from conformance.engine.executor import Attempt, Executor
from conformance.engine.plan import Plan, build_suite
from conformance.engine.results import Run
from conformance.engine.target import Target
from conformance.errors import CannotRun
from conformance.settings import Settings

EXIT_SECONDS = 5.0


def attempt_in_workers(plan: Plan, batches: Sequence[Sequence[Check]]) -> Iterator[Attempt]:
    waiting = deque(batches)
    workers: list[_Worker] = []
    try:
        while waiting and len(workers) < plan.settings.jobs:
            workers.append(_Worker(plan))
            workers[-1].assign(waiting.popleft())
        while busy := [worker for worker in workers if worker.owed]:
            ready = wait([worker.connection for worker in busy])
            for worker in (worker for worker in busy if worker.connection in ready):
                yield worker.receive()
                if waiting and not worker.owed:
                    worker.assign(waiting.popleft())
    finally:
        for worker in workers:
            worker.dismiss()
        deadline = time.monotonic() + EXIT_SECONDS
        for worker in workers:
            worker.reap(deadline)


class _Worker:
    def __init__(self, plan: Plan) -> None:
        # Not fork: the progress bar and some adapters have threads. So each worker builds the suite again.
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.owed: deque[str] = deque()
        self._process = context.Process(target=_work, args=(theirs, plan.settings, plan.target, plan.run))
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for this process to handle.
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()

    def assign(self, batch: Sequence[Check]) -> None:
        self.owed.extend(check.id for check in batch)
        with suppress(ConnectionError):  # `receive` reports a dead worker
            self.connection.send(list(self.owed))

    def receive(self) -> Attempt:
        try:
            message: Attempt | CannotRun = self.connection.recv()
        except (EOFError, OSError):
            self._process.join(EXIT_SECONDS)
            raise CannotRun(
                f"a worker died (exit status {self._process.exitcode}) in {self.owed[0]}"
            ) from None
        if isinstance(message, CannotRun):
            raise message
        self.owed.popleft()
        return message

    def dismiss(self) -> None:
        if self.owed:
            self._process.terminate()
        self.connection.close()

    def reap(self, deadline: float) -> None:
        self._process.join(max(deadline - time.monotonic(), 0))
        self._process.kill()
        self._process.join()


def _work(connection: Connection, settings: Settings, target: Target, run: Run) -> None:
    # A handler, because the implementation would inherit SIG_IGN.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    sys.stdout = sys.stderr
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _serve(connection, settings, target, run)
        except CannotRun as error:
            connection.send(error)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _serve(connection: Connection, settings: Settings, target: Target, run: Run) -> None:
    suite = {check.id: check for check in build_suite(settings, target, lambda _: None)}
    with closing(Executor(target, run, settings.call_timeout)) as executor:
        while True:
            for attempt in executor.attempt_all(suite[check_id] for check_id in connection.recv()):
                connection.send(attempt)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
