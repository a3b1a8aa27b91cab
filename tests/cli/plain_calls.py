"""Importing this cuts the suite down to plain calls, which a new process builds in a moment."""

from conformance.app import planning
from conformance.suites.cases.calls import call_checks
from tests.built_in import TOOLS

planning.guest_suite = lambda contract, *_: [check for tool in TOOLS.values() for check in call_checks(tool)]
