"""Writes cases as the content of a case file. docs/cases.md describes the format."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable

import msgspec

from conformance.contract.fixtures import fixture, fixture_names
from conformance.contract.params import context_for
from conformance.core.cases import Case, Exchange, ExpectedFailure, ExpectedSuccess, Latitude
from conformance.core.jsonvalue import NOT_JSON, Json, dump, parse
from conformance.core.messages import Reply

FORMAT_VERSION = 1
EARLIER_OUTPUT = "$from"


def case_file(cases: Iterable[Case]) -> Json:
    """A case file that states everything that these cases expect. Cases that share an id are numbered."""
    seen: Counter[str] = Counter()
    documents = []
    for case in whole_cases(cases):
        seen[case.id] += 1
        name = case.id if seen[case.id] == 1 else f"{case.id}#{seen[case.id]}"
        calls = [_call_document(each) for each in (*case.before, case)]
        documents.append({"id": name, **({"steps": calls} if case.before else calls[0])})
    return {"version": FORMAT_VERSION, "cases": documents}


def whole_cases(cases: Iterable[Case]) -> list[Case]:
    """Leaves out the calls that are only the earlier steps of another case."""
    listed = list(cases)
    steps = {id(step) for case in listed for step in case.before}
    return [case for case in listed if case.before or id(case) not in steps]


def _call_document(case: Case) -> dict[str, Json]:
    document: dict[str, Json] = {}
    by_name = case.tool is not None and case.context == context_for(case.tool)
    document |= {"tool": case.tool} if by_name else {"context": case.context}
    params = parse(case.params)
    # Params are written as a mapping only if that keeps their text. A repeated key may be the case's point.
    plain = isinstance(params, dict) and dump(params) == case.params and EARLIER_OUTPUT not in case.params
    document |= {"params": params} if plain else {"params_text": case.params}
    document["exchanges"] = [_exchange_document(exchange) for exchange in case.exchanges]
    document["expect"] = _outcome_document(case.outcome)
    if case.latitude is not Latitude.EXACT:
        document["latitude"] = case.latitude.value
    if case.twin is not None:
        document["twin"] = parse(case.twin.params)
    return document


def _exchange_document(exchange: Exchange) -> dict[str, Json]:
    request = {
        key: value for key, value in msgspec.to_builtins(exchange.request).items() if key != "query" or value
    }
    if isinstance(exchange.answer, Reply):
        return {"request": request, "reply": _reply_document(exchange.answer)}
    return {"request": request, "host_failure": msgspec.to_builtins(exchange.answer)}


def _outcome_document(outcome: ExpectedSuccess | ExpectedFailure) -> dict[str, Json]:
    if isinstance(outcome, ExpectedFailure):
        error = outcome.errors[0]
        return {"code": error.code, "kind": error.kinds[0], "message": outcome.message}
    output = parse(outcome.output)
    return {"output_text": outcome.output} if output is NOT_JSON else {"output": output}


def _reply_document(reply: Reply) -> dict[str, Json]:
    """Writes a reply in the most readable form that keeps every byte."""
    name = reply.source.removeprefix("fixture:")
    if name in fixture_names() and fixture(name) == reply:
        return {"fixture": name}
    document: dict[str, Json] = {"status": reply.status, "provenance": reply.provenance}
    document |= {key: value for key in ("source", "malformed", "headers") if (value := getattr(reply, key))}
    try:
        text = reply.body.decode()
    except UnicodeDecodeError:
        return document | {"base64": b64encode(reply.body).decode()}
    value = parse(text)
    return document | ({"json": value} if value is not NOT_JSON and dump(value) == text else {"text": text})
