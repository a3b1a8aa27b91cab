"""The harness's own speed on the reference, as whole commands from start to exit."""

import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

FUZZED_INPUTS = 30_000
_TEN_TOOLS = Path(__file__).with_name("ten_tools") / "contract.yaml"


def _seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "conformance", *arguments, "--no-config"], capture_output=True, check=True
    )
    return time.perf_counter() - start


def certification_seconds(rounds: int) -> float:
    return statistics.median(_seconds("certify") for _ in range(rounds))


def ten_more_tools_against_whole(rounds: int) -> float:
    """Both run inside the harness, in one process and at the same time, so they meet the same noise."""
    fork = "--python=benchmarks.ten_tools.guest:guest", "--in-process", f"--contract={_TEN_TOOLS}"
    with ThreadPoolExecutor(2) as pool:
        timed = partial(pool.submit, _seconds, "certify", "--jobs=1")
        pairs = ((timed(*fork), timed()) for _ in range(rounds))
        return statistics.median(more.result() / usual.result() for more, usual in pairs)


def contract_check_seconds(rounds: int) -> float:
    return statistics.median(_seconds("contract", "--check") for _ in range(rounds))


def rerun_seconds(rounds: int) -> float:
    return statistics.median(_seconds("certify", "--only=rules/get_repo/owner/dot") for _ in range(rounds))


def fuzzed_inputs_a_second() -> float:
    return FUZZED_INPUTS / _seconds("fuzz", f"--examples={FUZZED_INPUTS}", "--seed=0")
