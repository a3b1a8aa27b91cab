"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from conformance.engine.results import CheckResult

BAR_SECONDS = 0.1
LINE_SECONDS = 10.0


@contextmanager
def progress(total: int, console: Console) -> Iterator[Callable[[CheckResult], None]]:
    """Gives the function to call with each result."""
    if not console.is_interactive:

        def print_line(done: int, failed: int) -> None:
            console.print(f"{done:,} of {total:,} checks, {failed:,} failed")

        yield _throttled(print_line, LINE_SECONDS)
        return

    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}"
    # No thread of its own, and no hold on the streams: the run may fork its workers.
    bar = Progress(
        *columns,
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    with bar:
        task = bar.add_task("", total=total)

        def move_bar(done: int, failed: int) -> None:
            failures = f"[red]{failed:,} failed" if failed else ""
            bar.update(task, completed=done, description=failures, refresh=True)

        yield _throttled(move_bar, BAR_SECONDS)


def _throttled(show: Callable[[int, int], None], seconds: float) -> Callable[[CheckResult], None]:
    done = failed = 0
    shown = time.monotonic()

    def count(result: CheckResult) -> None:
        nonlocal done, failed, shown
        done += 1
        failed += result.status == "failed"
        if (now := time.monotonic()) - shown >= seconds:
            shown = now
            show(done, failed)

    return count
