"""How `list_pull_requests` copes with the large listing, as ratios within one run."""

import json
import statistics
import time
import tracemalloc
from collections.abc import Callable

from conformance.suites.cases.large_listing import large_listing
from reference_impl.guest import guest
from reference_impl.guest.messages import HttpResponse

TARGETS = {"time_vs_json_loads": 1 / 3, "time_at_10x": 12.0, "memory_at_10x": 12.0}
ROUNDS = 15


def compact(listing: bytes) -> str:
    reply: HttpResponse = {"type": "http_response", "status": 200, "headers": {}, "body": listing}
    context = '{"capability_id": "github.list_pull_requests"}'
    outcome = guest.execute('{"owner": "o", "repo": "r", "limit": 100}', context, lambda _request: reply)
    if outcome["type"] == "failure":
        raise RuntimeError(f"compaction failed: {outcome['code']}")
    return outcome["output"]


def cpu_seconds(work: Callable[[bytes], object], listing: bytes, repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        work(listing)
    return (time.process_time() - start) / repeats


def peak_bytes(listing: bytes) -> int:
    """What the call allocates, besides the listing itself."""
    tracemalloc.start()
    try:
        compact(listing)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def measure() -> dict[str, float]:
    """The median over rounds. A round's samples take about equally long, and meet the same noise."""
    listing, tenfold = large_listing(), large_listing(10)
    rounds = [
        (
            cpu_seconds(json.loads, listing, 3),
            cpu_seconds(compact, listing, 10),
            cpu_seconds(compact, tenfold, 1),
        )
        for _ in range(ROUNDS)
    ]
    return {
        "time_vs_json_loads": statistics.median(once / parsing for parsing, once, _ in rounds),
        "time_at_10x": statistics.median(larger / once for _, once, larger in rounds),
        "memory_at_10x": peak_bytes(tenfold) / peak_bytes(listing),
    }


def main() -> int:
    ratios = measure()
    for name, ratio in ratios.items():
        print(f"{name:20}{ratio:7.2f}  (target: at most {TARGETS[name]:.2f})")
    return int(any(ratio > TARGETS[name] for name, ratio in ratios.items()))


if __name__ == "__main__":
    raise SystemExit(main())
