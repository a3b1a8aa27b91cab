"""The limits on the resources of one instance of a component."""

from typing import NamedTuple

MIB = 1024 * 1024

IRONCLAW = "IronClaw at 01ded0ecf5"
IRONCLAW_ABI = "0.4.1"


class Limits(NamedTuple):
    memory: int
    """The most bytes of memory. In the sandbox it applies to all memories together."""
    table_elements: int
    core_instances: int
    fuel: int | None = None
    reply: int | None = None
    memories: int = 10
    tables: int = 10


GENEROUS = Limits(memory=1024 * MIB, table_elements=1_000_000, core_instances=1000)
SANDBOX = Limits(memory=10 * MIB, table_elements=10_000, core_instances=10, fuel=500_000_000, reply=10 * MIB)
"""The limits that IronClaw applies."""

SANDBOX_IN_WORDS = (
    f"the sandbox has {SANDBOX.memory // MIB} MiB of memory in all, {SANDBOX.fuel:,} fuel, "
    f"{SANDBOX.core_instances} core instances and {SANDBOX.table_elements:,} elements a table"
)
