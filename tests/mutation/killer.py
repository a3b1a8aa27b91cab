"""The only test that mutmut runs: the whole guest suite, as `ghconform certify --strict --fail-fast`."""

import random
import resource
import sys
from pathlib import Path

from conformance.app.build import REFERENCE
from conformance.targets.python import PythonTarget
from tests.built_in import guest_suite

MAX_MEMORY = 4 << 30

# mutmut forks each mutant's process from one that has run this test, so the cases are built once.
SUITE = guest_suite()
random.Random(0).shuffle(SUITE)
PAST_KILLERS = Path("past-killers.txt")


def test_the_guest_is_certified():
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))  # a mutant may grow a list forever
    for name in [name for name in sys.modules if name.startswith("reference_impl")]:
        del sys.modules[name]  # a mutant may sit in code that runs on import
    session = PythonTarget(REFERENCE, in_process=True, timeout=10).open()

    # The order changes only how soon a mutant dies.
    PAST_KILLERS.touch()
    proven = set(PAST_KILLERS.read_text().splitlines())
    for check in sorted(SUITE, key=lambda check: (check.id not in proven, check.area == "properties")):
        findings = check.run(session)
        if findings:
            with PAST_KILLERS.open("a") as file:
                print(check.id, file=file)
        assert not findings, check.id
