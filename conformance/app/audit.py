"""Finds out what a target offers, and makes the checks of an audit from that."""

from collections.abc import Callable

from conformance.contract import Contract
from conformance.core.errors import CannotRun
from conformance.core.settings import Settings
from conformance.engine.checks import Check
from conformance.engine.target import Target


def prepare_audit(
    settings: Settings, contract: Contract, announce: Callable[[str], None]
) -> tuple[Target, list[Check]]:
    raise CannotRun("the audit has no checks yet")
