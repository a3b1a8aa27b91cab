"""The structure of a case file, version 1. docs/cases.md describes it."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from conformance.contract.fixtures import fixture, fixture_names
from conformance.core.cases import ExpectedRequest, Latitude
from conformance.core.jsonvalue import Json, dump
from conformance.core.messages import Answer, HostFailure, Kind, Provenance, Reply

MAX_STEPS = 1000
Id = Annotated[str, Meta(min_length=1, max_length=300)]


class _Entry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    def at_most_one_of(self, *keys: str) -> list[str]:
        given = [key for key in keys if getattr(self, key) is not UNSET]
        if len(given) > 1:
            raise ValueError(f"give only one of {', '.join(f'`{key}`' for key in given)}")
        return given


class RequestEntry(_Entry):
    method: Annotated[str, Meta(pattern="^[A-Z]+$")]
    path: Annotated[str, Meta(pattern="^/[^?#]*$")]
    query: dict[str, str | int | bool] = {}
    body: Json = UNSET

    def expected(self) -> ExpectedRequest:
        query = {key: value if isinstance(value, str) else dump(value) for key, value in self.query.items()}
        return ExpectedRequest(self.method, self.path, query, self.body)


class ReplyEntry(_Entry):
    status: Annotated[int, Meta(ge=100, le=599)] | UnsetType = UNSET
    headers: dict[str, str] = {}
    json: Json = UNSET
    text: str | UnsetType = UNSET
    base64: bytes | UnsetType = UNSET
    fixture: str | UnsetType = UNSET
    provenance: Provenance = "authored"
    source: str = ""
    malformed: bool = False

    def __post_init__(self) -> None:
        self.at_most_one_of("json", "text", "base64", "fixture")
        if self.fixture is UNSET:
            return
        if self.fixture not in fixture_names():
            raise ValueError(f"no fixture is named {self.fixture!r}")
        if self.provenance != "authored":
            raise ValueError("a fixture is authored, and cannot be given another provenance")


class HostFailureEntry(_Entry):
    kind: Kind
    code: str | None = None
    message: str | None = None
    request_sent: bool = False


class ExchangeEntry(_Entry):
    request: RequestEntry | UnsetType = UNSET
    reply: ReplyEntry | UnsetType = UNSET
    host_failure: HostFailureEntry | UnsetType = UNSET

    def __post_init__(self) -> None:
        self.at_most_one_of("reply", "host_failure")


class OutcomeEntry(_Entry):
    output: Json = UNSET
    output_text: str | UnsetType = UNSET
    code: str | UnsetType = UNSET
    kind: Kind | UnsetType = UNSET
    message: str | UnsetType | None = UNSET

    def __post_init__(self) -> None:
        if not self.at_most_one_of("output", "output_text", "code"):
            raise ValueError("give `output`, `output_text` or, for a failure, `code`")
        if self.code is UNSET and (self.kind is not UNSET or self.message is not UNSET):
            raise ValueError("`kind` and `message` belong to a failure, which needs `code`")


class StepEntry(_Entry):
    id: Id | UnsetType = UNSET
    tool: str | UnsetType = UNSET
    context: str | UnsetType | None = UNSET
    params: dict[str, Json] | UnsetType = UNSET
    params_text: str | UnsetType = UNSET
    exchanges: list[ExchangeEntry] | UnsetType = UNSET
    expect: OutcomeEntry | UnsetType = UNSET
    latitude: Latitude | UnsetType = UNSET
    twin: dict[str, Json] | UnsetType = UNSET
    requirement: str | UnsetType = UNSET
    note: str = ""

    def __post_init__(self) -> None:
        self.at_most_one_of("params", "params_text")
        if not self.at_most_one_of("tool", "context"):
            raise ValueError("give `tool`, or the raw `context`")


class CaseEntry(StepEntry):
    id: Id = ""
    steps: Annotated[list[StepEntry], Meta(min_length=1, max_length=MAX_STEPS)] | UnsetType = UNSET

    def __post_init__(self) -> None:
        if not self.id:
            raise ValueError("a case needs an `id`")
        if self.steps is UNSET:
            super().__post_init__()
            return
        for key in (
            "tool",
            "context",
            "params",
            "params_text",
            "exchanges",
            "expect",
            "latitude",
            "twin",
            "requirement",
        ):
            if getattr(self, key) is not UNSET:
                raise ValueError(f"a case with `steps` has no `{key}` of its own; give it in a step")


class CaseFile(Struct, forbid_unknown_fields=True):
    version: int
    cases: list[CaseEntry]


def answer_of(entry: ExchangeEntry) -> Answer:
    if (failure := entry.host_failure) is not UNSET:
        return HostFailure(failure.kind, failure.code, failure.message, failure.request_sent)
    reply = entry.reply or ReplyEntry()
    base = Reply() if reply.fixture is UNSET else fixture(reply.fixture)
    text = reply.text if reply.json is UNSET else dump(reply.json)
    body = (reply.base64 or base.body) if text is UNSET else text.encode()
    status, source = reply.status or base.status, reply.source or base.source
    return Reply(status, body, base.headers | reply.headers, reply.provenance, source, reply.malformed)
