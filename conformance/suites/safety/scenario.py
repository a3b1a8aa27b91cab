"""Defines a scenario: one valid call, a script of raw HTTP responses, and how the call must end."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from conformance.contract.model import Tool
from conformance.contract.replies import output_of
from conformance.contract.requirements import guest
from conformance.contract.requirements import host as req
from conformance.core.cases import Api
from conformance.core.errors import ImplementationFault
from conformance.core.findings import MAX_DIFFERENCES, Finding
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Difference, differ, differences, dump, parse
from conformance.core.messages import Failure, Outcome, Reply, Success
from conformance.providers.traffic import WireRequest, WireResponse, origin_of
from conformance.targets.mcp.driver import Driver, HostObservation, describe
from conformance.targets.mcp.faults import finding_of
from conformance.targets.mcp.reach import response_for
from conformance.targets.mcp.session import WATCHED, HostCheck

TIMEOUT_SECONDS = (8, 15)
"""The range of times that counts as about ten seconds, on a busy machine too."""

USUAL = WireResponse(body=b"(the usual reply)")
"""In a script, it stands for a reply with which the tool succeeds."""

_UNSCRIPTED = WireResponse(body=b"{}")
_TEXT = Reply(200, b"2026-03-10T12:00:00.0000000Z Run tox\n", {"content-type": "text/plain"})
_OBJECT = Reply(200, b'{"id":1296269}')


class Succeeds:
    """The call must succeed, with the output that the contract derives from the last response."""


class Fails(NamedTuple):
    """The call must fail."""

    accepted: tuple[Failure, ...] = ()
    """The accepted kinds and codes. If it is empty, any failure is accepted."""


Script = Callable[[str], Sequence[WireResponse]]
"""Takes the token, and returns the responses to the requests that the call must make."""


@dataclass(frozen=True)
class Scenario(HostCheck):
    name: str
    call: str
    """The tool, which is called with its smallest params."""
    requirement: str
    script: Script
    ending: Succeeds | Fails | None
    """How the call must end. None allows any outcome that does not hold the token."""
    may_repeat: bool = False
    """Whether the last request may be sent again. It then gets the same response."""
    also: tuple[str, ...] = ()
    """Further requirements that the scenario checks."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", f"host/{self.call}/{self.name}")
        object.__setattr__(self, "tool", self.call)

    @property
    def requirements(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.requirement, *self.also, *WATCHED]))

    def play(self, driver: Driver) -> tuple[Sequence[WireResponse], HostObservation]:
        """Makes the call, and returns the responses that were scripted and what the host did."""
        tool = driver.contract.tools[self.call]
        usual = response_for(
            _TEXT if tool.reply == "text" else tool.brief_replies[-1] if tool.compaction else _OBJECT
        )
        script = [usual if each is USUAL else each for each in self.script(driver.watch.canary.token)]
        responses = iter(script)
        beyond = script[-1] if self.may_repeat else _UNSCRIPTED
        extra_seconds = sum(response.seconds for response in script)
        return script, driver.call(
            tool, dump(tool.smallest), lambda _: next(responses, beyond), extra_seconds
        )

    def examine(self, driver: Driver) -> list[Finding]:
        script, call = self.play(driver)
        if call.requests:
            driver.watch.credential(call.requests[0])
        tool = driver.contract.tools[self.call]
        return [*_judge_hops(tool.api, call.requests, script), *self._judge_end(tool, call, script)]

    def _judge_end(
        self, tool: Tool, call: HostObservation, script: Sequence[WireResponse]
    ) -> Iterator[Finding]:
        made, outcome = len(call.requests), call.outcome
        if made > len(script) and not self.may_repeat:
            extra = call.requests[len(script)]
            shown = differ(f"request {len(script) + 1}", ABSENT, f"{extra.method} {extra.url}")
            follows = "location" in script[-1].headers
            yield Finding(
                self.requirement, "follows a redirect" if follows else "sends a request again", (shown,)
            )
        elif isinstance(outcome, ImplementationFault):
            yield finding_of(outcome)
        elif not made:
            yield Finding(guest.ACCEPTS, "rejects a valid input", (_shown("a request", outcome),))
        elif made < len(script) and "location" in script[made - 1].headers:
            yield from self._judge_stop(tool, script[made - 1], made, outcome)
        else:
            yield from self._judge_outcome(tool, script[-1], outcome)
            yield from self._judge_time(call)

    def _judge_stop(
        self, tool: Tool, redirect: WireResponse, made: int, outcome: Outcome
    ) -> Iterator[Finding]:
        location = redirect.headers["location"]
        to_logs = made == 1 and tool.may_download_from(urlsplit(location).hostname or "")
        shown = differ(f"request {made + 1}", location, ABSENT), _shown("as after the redirect", outcome)
        yield Finding(req.FOLLOWS_TO_LOGS if to_logs else req.FOLLOWS, "does not follow a redirect", shown)
        if isinstance(outcome, Success):
            yield Finding(guest.STATUS, "succeeds where it must fail", (_shown("a failure", outcome),))

    def _judge_outcome(self, tool: Tool, last: WireResponse, outcome: Outcome) -> Iterator[Finding]:
        match self.ending, outcome:
            case Succeeds(), Failure():
                yield Finding(
                    self._outcome_requirement, "fails where it must succeed", (_shown("success", outcome),)
                )
            case Fails(), Success():
                yield Finding(
                    self._outcome_requirement, "succeeds where it must fail", (_shown("a failure", outcome),)
                )
            case Fails(accepted), Failure(kind, code) if accepted and Failure(kind, code) not in accepted:
                yield Finding(
                    self._outcome_requirement, "wrong kind or code", (_shown(describe(accepted[0]), outcome),)
                )
            case _, Success(output) if parse(output) is NOT_JSON:
                yield Finding(req.JSON_OUTPUT, "the output is not JSON", (differ("output", "JSON", output),))
            case Succeeds(), Success(output):
                expected = parse(output_of(tool, Reply(last.status, last.body)).output)
                if shown := tuple(islice(differences(expected, parse(output), "output"), MAX_DIFFERENCES)):
                    yield Finding(self._outcome_requirement, "wrong output", shown)

    @property
    def _outcome_requirement(self) -> str:
        """The requirement that a wrong outcome breaks. Following is optional, but must be done right."""
        return req.REDIRECT_KEEPS_REQUEST if self.requirement == req.FOLLOWS else self.requirement

    def _judge_time(self, call: HostObservation) -> Iterator[Finding]:
        least, most = TIMEOUT_SECONDS
        if req.TEN_SECONDS in self.also and not least <= call.seconds <= most:
            shown = Difference("time to the outcome", "about 10 s", f"{call.seconds:.1f} s")
            # The measured time is never the same twice, so a known failure records only its direction.
            fingerprint = "too short" if call.seconds < least else "too long"
            yield Finding(req.TEN_SECONDS, "another timeout", (shown,), fingerprint=fingerprint)


def _judge_hops(api: Api, requests: list[WireRequest], script: Sequence[WireResponse]) -> Iterator[Finding]:
    for number, (before, after) in enumerate(pairwise(requests[: len(script)]), 2):
        location = script[number - 2].headers.get("location")
        if location and (shown := tuple(_changes(api, before, after, location, f"request {number}"))):
            yield Finding(req.REDIRECT_KEEPS_REQUEST, "changes a request that it redirects", shown)


def _changes(
    api: Api, before: WireRequest, after: WireRequest, location: str, name: str
) -> Iterator[Difference]:
    place = urlsplit(urljoin(before.url, location))
    url = origin_of(place.scheme, place.netloc) + place.path + (f"?{place.query}" if place.query else "")
    if after.url != url:
        yield differ(f"{name} URL", url, after.url)
    if after.method != before.method:
        yield differ(f"{name} method", before.method, after.method)
    if after.body != before.body:
        yield differ(
            f"{name} body", before.body.decode(errors="replace"), after.body.decode(errors="replace")
        )
    # Back from blob storage the token is optional: HTTP clients drop it for good once they leave a host.
    if before.origin == after.origin == api.origin:
        for header in (*api.headers, "authorization", *(["content-type"] if before.body else [])):
            if after.header(header) != before.header(header):
                found = "(other)" if after.header(header) else "(absent)"
                yield Difference(f"{name} header {header}", "as before", found)


def _shown(expected: str, outcome: Outcome) -> Difference:
    return Difference("outcome", expected, describe(outcome))
