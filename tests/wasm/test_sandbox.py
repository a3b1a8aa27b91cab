"""`--sandbox` gives a component what IronClaw gives it, and no more."""

import pytest

from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.messages import Success
from conformance.targets.wasm import memories
from tests.wasm.components import ABIS, ECHO, RELAY, SPIN, fault_of, instances, replying

MIB = 1024 * 1024

# The component has one page of memory, takes another for the params, and has two instances.
AT_AND_OVER = {
    "memory in all": (instances(2, "(memory 79)"), instances(2, "(memory 80)")),
    "three large memories": (instances(1, "(memory 150)"), instances(3, "(memory 150)")),
    "memories": (instances(3, "(memory 0)" * 3), instances(2, "(memory 0)" * 5)),
    "table elements": (instances(2, "(table 10000 funcref)"), instances(1, "(table 10001 funcref)")),
    "tables": (instances(2, "(table 1 funcref)" * 5), instances(3, "(table 1 funcref)" * 4)),
    "instances": (instances(8), instances(9)),
}


@pytest.mark.parametrize("limit", AT_AND_OVER)
def test_a_limit_may_be_reached_and_not_passed(start, limit):
    at, over = (start(execute=ECHO, beside=beside, sandbox=True) for beside in AT_AND_OVER[limit])
    assert [at.execute("y", None, replying()) for _ in range(2)] == [Success("y")] * 2
    assert fault_of(over).cause == "traps in the sandbox"


@pytest.mark.parametrize("limit", ["memory in all", "table elements", "instances"])
def test_outside_the_sandbox_there_is_more(start, limit):
    assert start(execute=ECHO, beside=AT_AND_OVER[limit][1]).execute("y", None, replying()) == Success("y")


@pytest.mark.parametrize(
    ("growth", "granted"),
    [
        ("(memory.grow $second (i32.const 58))", True),
        ("(memory.grow $second (i32.const 59))", False),
        ("(drop (memory.grow (i32.const 59))) (memory.grow $second (i32.const 58))", True),
        ("(drop (memory.grow (i32.const 58))) (memory.grow $second (i32.const 1))", False),
        ("(table.grow (ref.null func) (i32.const 10000))", True),
        ("(table.grow (ref.null func) (i32.const 10001))", False),
    ],
)
def test_growth_past_a_limit_is_refused_without_a_trap(start, growth, granted):
    execute = f"(call $succeed (local.get $params) (i32.ge_s (block (result i32) {growth}) (i32.const 0)))"
    guest = start(execute=execute, extra="(memory $second 100) (table 0 funcref)", sandbox=True)
    assert guest.execute("y", None, replying()) == Success("y" if granted else "")


@pytest.mark.parametrize("address", [2 * 65536 - 3, 12 * MIB, -4])
def test_an_address_past_the_memory_traps(start, address):
    fault = fault_of(start(execute=f"(i32.load (i32.const {address}))", sandbox=True))
    assert "out of bounds" in fault.detail


def test_each_call_gives_its_memories_back(start):
    before = set(memories._memories)
    start(execute=ECHO, sandbox=True).execute("y", None, replying())
    fault_of(start(beside=instances(3, "(memory 70)"), sandbox=True))
    assert set(memories._memories) <= before


@pytest.mark.parametrize(
    "code",
    ["(drop (i32.atomic.load (i32.const 0)))", "(i64.mul_wide_s (i64.const 1) (i64.const 1)) drop drop"],
)
def test_an_instruction_that_ironclaw_lacks_is_refused(start, code):
    assert start(execute=f"{code} {ECHO}").execute("y", None, replying()) == Success("y")
    with pytest.raises(CannotRun, match=r"not a valid component: .* \(with IronClaw's features"):
        start(execute=f"{code} {ECHO}", sandbox=True)


def test_fuel_is_finite(start):
    fault = fault_of(start(execute=SPIN, sandbox=True))
    assert fault.cause == "traps in the sandbox"
    assert "all fuel consumed" in fault.detail


@pytest.mark.parametrize("abi", ABIS)
def test_a_trap_on_a_large_reply_has_one_cause_and_tells_the_size(start, abi):
    nearly_full = f"(drop (memory.grow (i32.const 144))) {RELAY}"
    guest = start(abi, nearly_full, sandbox=True)
    for size in (MIB, MIB + 1):
        fault = fault_of(guest, provider=replying(b" " * size))
        assert fault.cause == "traps on a large reply in the sandbox"
        assert f"a reply of {size:,} bytes" in fault.detail
    assert start(abi, nearly_full).execute("{}", None, replying(b" " * MIB)) == Success(" " * MIB)


def test_a_reply_that_ironclaw_would_never_hand_over_is_not_held_against_a_component(start):
    with pytest.raises(NotApplicable, match="no reply of over 10 MiB"):
        start(sandbox=True).execute("{}", None, replying(b" " * (10 * MIB + 1)))
