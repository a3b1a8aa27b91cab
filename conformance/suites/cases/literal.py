"""Makes checks of the cases that are written out in data/literal/."""

from collections.abc import Iterator
from functools import partial

from msgspec import UNSET
from msgspec.structs import replace

from conformance.contract import Contract, Tool
from conformance.contract.params import context_for, dispatch
from conformance.contract.predict import predict_in_context
from conformance.contract.stock import stock_answers, valid_case
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.documents import read_document
from conformance.core.jsonvalue import dump
from conformance.core.messages import Answer
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.entries import case_of, params_of
from conformance.suites.cases.file_format import CaseEntry, CaseFile, answer_of
from conformance.suites.cases.tables import DATA

LITERAL_FILES = sorted((DATA / "literal").glob("*.yaml"))


def literal_checks(contract: Contract) -> Iterator[Check]:
    build = _case_from_model if contract.files else case_of
    for entry in _entries(contract):
        if entry.steps:
            if not contract.files or _is_valid_workflow(contract, entry):
                yield CaseCheck(entry.id, None, partial(case_of, contract, entry.id, entry))
            continue
        tool = dispatch(contract, _context(entry))
        name = tool.name if isinstance(tool, Tool) else None
        if name or not entry.tool:
            yield CaseCheck(entry.id, name, partial(build, contract, entry.id, entry))


def _entries(contract: Contract) -> Iterator[CaseEntry]:
    for file in LITERAL_FILES:
        yield from read_document(file, CaseFile).cases
    for name in contract.removed:
        yield CaseEntry(f"dispatch/context/removed/{name}", context=context_for(name))


def _is_valid_workflow(contract: Contract, workflow: CaseEntry) -> bool:
    """Whether a case of several steps is valid under a user's contract, which may lack a tool or field."""
    try:
        last = case_of(contract, workflow.id, workflow)
    except ValueError:
        return False
    return not any(step.rejects for step in (*last.before, last))


def _context(entry: CaseEntry) -> str | None:
    return context_for(entry.tool) if entry.tool else None if entry.context is UNSET else entry.context


def _case_from_model(contract: Contract, id: str, entry: CaseEntry) -> Case:
    """Builds a case from the model's prediction, since the entry's expectations are for the built-in
    contract.
    """
    tool, stated = dispatch(contract, _context(entry)), iter(entry.exchanges or ())

    def respond(request: ExpectedRequest) -> Answer:
        assert isinstance(tool, Tool)
        exchange = next(stated, None)
        is_stated = exchange and (exchange.reply or exchange.host_failure)
        return answer_of(exchange) if exchange and is_stated else stock_answers(tool)(request)

    case = predict_in_context(contract, id, _context(entry), params_of(entry), respond)
    if not isinstance(tool, Tool) or not case.rejects:
        return replace(case, acceptance=entry.requirement or case.acceptance)
    try:
        return replace(case, twin=valid_case(tool, dump(entry.twin or tool.smallest)))
    except ValueError:
        return replace(case, twin=valid_case(tool, dump(tool.smallest)))
