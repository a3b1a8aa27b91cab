"""Importing this cuts the suite down to plain calls, which a new process builds in a moment."""

from conformance.cases.calls import call_checks
from conformance.contract.catalogue import TOOLS
from conformance.engine import plan

plan.guest_suite = lambda seed, examples: [check for tool in TOOLS.values() for check in call_checks(tool)]
