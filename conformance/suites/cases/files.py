"""Loads and saves case files."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from conformance.contract import Contract
from conformance.contract.params import context_for
from conformance.core.cases import Case, Exchange, ExpectedFailure, ExpectedSuccess, Latitude
from conformance.core.documents import PARSERS, read_document, write_atomically
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import NOT_JSON, Json, dump, parse
from conformance.core.messages import Reply
from conformance.suites.cases.entries import case_of
from conformance.suites.cases.file_format import FORMAT_VERSION, CaseFile, reply_document

USER_AREA = "custom"


def load_cases(contract: Contract, path: Path) -> list[Case]:
    """The cases of one file, or of every case file under a folder. Ids become `custom/<file>/<id>`."""
    if not path.exists():
        raise CannotRun(f"{path}: no such file or folder of cases")
    if not path.is_dir():
        files = {path.stem: path}
    else:
        names = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.suffix.lower() in PARSERS]
        files = {}
        for name in names:
            if any(part.startswith(".") for part in name.parts):
                continue  # editors' and macOS's side files
            stem = name.with_suffix("").as_posix()
            if files.setdefault(stem, path / name) != path / name:
                raise CannotRun(
                    f"{path / name}: {files[stem].name} has the same name, so their ids would clash"
                )
    cases = [
        case for stem, file in files.items() for case in read_cases(contract, file, f"{USER_AREA}/{stem}/")
    ]
    if not cases:
        raise CannotRun(f"{path}: no cases here; a case file's name ends in one of {', '.join(PARSERS)}")
    return cases


def read_cases(contract: Contract, file: Path, id_prefix: str = "") -> list[Case]:
    cases: dict[str, Case] = {}
    for index, entry in enumerate(read_document(file, CaseFile, version=FORMAT_VERSION).cases):
        try:
            if entry.id in cases:
                raise ValueError("an earlier case has the same id")
            cases[entry.id] = case_of(contract, id_prefix + entry.id, entry)
        except (ValueError, TypeError, RecursionError) as error:
            raise CannotRun(f"{file}: case {entry.id!r}: {error} - at `$.cases[{index}]`") from None
    return list(cases.values())


def case_file(cases: Iterable[Case]) -> Json:
    """The content of a case file that states everything that these cases expect."""
    return {"version": FORMAT_VERSION, "cases": [_case_document(case) for case in cases]}


def save_cases(path: Path, cases: Iterable[Case]) -> None:
    write_atomically(path, json.dumps(case_file(cases), indent=2, ensure_ascii=False).encode() + b"\n")


def _case_document(case: Case) -> dict[str, Json]:
    document: dict[str, Json] = {"id": case.id}
    by_name = case.tool is not None and case.context == context_for(case.tool)
    document |= {"tool": case.tool} if by_name else {"context": case.context}
    params = parse(case.params)
    # Any other spelling, such as a repeated key, may be the point of the case.
    plain = isinstance(params, dict) and dump(params) == case.params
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
        return {"request": request, "reply": reply_document(exchange.answer)}
    return {"request": request, "host_failure": msgspec.to_builtins(exchange.answer)}


def _outcome_document(outcome: ExpectedSuccess | ExpectedFailure) -> dict[str, Json]:
    if isinstance(outcome, ExpectedFailure):
        error = outcome.errors[0]
        return {"code": error.code, "kind": error.kinds[0], "message": outcome.message}
    output = parse(outcome.output)
    return {"output_text": outcome.output} if output is NOT_JSON else {"output": output}
