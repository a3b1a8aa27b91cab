"""Works out which requirements a case checks from what it expects, so the list cannot go stale."""

from collections.abc import Iterable
from itertools import chain

from msgspec import UNSET

from conformance.contract.requirements import guest as req
from conformance.core.cases import GRAPHQL_PATH, Case, ExpectedFailure, Latitude
from conformance.core.messages import Reply

_REQUIREMENTS_OF_ANY_REQUEST = (
    req.REQUEST_SEQUENCE,
    req.METHOD,
    req.ENDPOINT,
    req.QUERY,
    req.HEADERS,
    req.NO_CREDENTIAL,
    req.ENCODING,
    req.PLAIN_CHARACTERS,
    req.TIMEOUT,
    req.NO_OTHER_HEADER,
)


def requirements_of_all(cases: Iterable[Case]) -> tuple[str, ...]:
    """Returns the ids of the requirements that the cases check, with the most specific one first."""
    return tuple(dict.fromkeys(chain.from_iterable(map(_case_requirements, cases))))


def _case_requirements(case: Case) -> list[str]:
    found = [*([req.STATELESS] if case.before else []), *_outcome_requirements(case)]
    if case.rejects:
        found.append(req.NO_REQUEST)
    elif case.latitude is Latitude.EXACT:
        found.insert(0 if case.acceptance else len(found), case.acceptance or req.ACCEPTS)
    elif case.latitude is Latitude.SHOULD_REJECT:
        found[:0] = req.BYTE_LIMITS, req.NO_REQUEST
    else:
        found.append(req.NO_REQUEST)
    for exchange in case.exchanges:
        found += _REQUIREMENTS_OF_ANY_REQUEST
        if exchange.request.body is not UNSET:
            found.append(req.GRAPHQL if exchange.request.path == GRAPHQL_PATH else req.BODY)
    return [*found, req.NO_CONNECTION, req.ANSWERS]


def _outcome_requirements(case: Case) -> list[str]:
    if not isinstance(case.outcome, ExpectedFailure):
        return [case.outcome.requirement, *case.outcome.parts.values()]
    found = [error.requirement for error in case.outcome.errors]
    found += [req.SENTENCE_CODES for error in case.outcome.errors if " " in error.code]
    return [*found, message_requirement(case)]


def message_requirement(case: Case) -> str:
    """Returns the requirement that governs the message of this case's failure."""
    last = case.exchanges[-1].answer if case.exchanges else None
    from_status = isinstance(last, Reply) and not 200 <= last.status < 300
    return req.AUTH_MESSAGE if from_status else req.NO_OWN_MESSAGE
