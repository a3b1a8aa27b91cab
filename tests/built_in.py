"""The harness's functions under the built-in contract, with tools by name."""

from functools import partial

from conformance.contract import built_in, stock
from conformance.contract import predict as model
from conformance.core.settings import Settings
from conformance.suites import guest, package, recordings, safety
from conformance.suites.cases import description, entries, files, slots
from conformance.suites.properties import catalogue
from conformance.targets import mcp
from conformance.targets.mcp.launch import ServerLauncher

CONTRACT = built_in()
TOOLS = CONTRACT.tools


def _tool(tool):
    return TOOLS[tool] if isinstance(tool, str) else tool


def predict(id, tool, params, answers):
    return model.predict(id, _tool(tool), params, answers)


def slots_of(tool):
    return slots.slots_of(_tool(tool))


def stock_answers(tool):
    return stock.stock_answers(_tool(tool))


predict_in_context = partial(model.predict_in_context, CONTRACT)
guest_suite = partial(guest.guest_suite, CONTRACT)
fixed_checks = partial(guest.fixed_checks, CONTRACT)
host_checks = partial(safety.host_checks, CONTRACT)
package_checks = partial(package.package_checks, CONTRACT)
recorded_checks = partial(recordings.recorded_checks, CONTRACT)
properties = partial(catalogue.properties, CONTRACT)
case_of = partial(entries.case_of, CONTRACT)
predicted = partial(entries.predicted, CONTRACT)
load_cases = partial(files.load_cases, CONTRACT)
read_cases = partial(files.read_cases, CONTRACT)
DescriptionCheck = partial(description.DescriptionCheck, CONTRACT)


def mcp_target(command, timeout, **settings):
    return mcp.McpTarget(ServerLauncher.of(Settings(mcp=command, **settings)), timeout, CONTRACT)
