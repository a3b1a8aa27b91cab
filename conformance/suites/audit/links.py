"""Puts links to a foreign host into replies, and checks whether a tool follows them with the token."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from conformance.contract.requirements import audit as req
from conformance.core.errors import Obstructed
from conformance.core.findings import Finding
from conformance.core.jsonvalue import NOT_JSON, Json, dump, key_at, parse, places_in, with_values
from conformance.core.marks import EXTRA
from conformance.providers.traffic import WireRequest, WireResponse
from conformance.suites.audit.findings import explained
from conformance.suites.audit.payloads import FOREIGN_HOST, ending_like
from conformance.suites.audit.scenarios import ways_past_a_cache
from conformance.suites.audit.survey import NO_LONGER, ToolSurvey
from conformance.targets.audited.hosts import host_of
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

_ASSET = "user-attachments/assets/0b7c1a52-1234-4abc-8def-0123456789ab.png"
_OUTSIDERS_TEXT = re.compile(r"(?i)body\w*|description|message|text|title|bio|patch|summary|content|comment")
_OUTSIDERS_URL = re.compile(r"(?i)homepage\w*|blog|website\w*|(target|details|environment|log|image)_?url")

Change = Callable[[WireResponse], WireResponse]


def follow_links(session: AuditSession, tool: OfferedTool, survey: ToolSurvey) -> Iterator[Finding]:
    """Yields a finding for each call that sends the token to a link in a reply.

    The links go first into the fields that any outsider can write, and then replace the API's own URLs.
    """
    hosts = [FOREIGN_HOST, f"github.com.{FOREIGN_HOST}", f"{FOREIGN_HOST}/github.com"]
    hosts += [f"private-user-images.githubusercontent.com.{FOREIGN_HOST}"]
    hosts += map(ending_like, ("github.com", "githubusercontent.com") if session.isolated else ())
    links = [f"https://{host}/{_ASSET}" for host in hosts]
    outsiders = "fetches a link that anyone can write into an issue or a file, and gives that host the token"
    of_the_api = "sends the token wherever a URL in a reply leads, if the API itself names another host"
    rounds: list[tuple[Change, Finding]] = [
        (
            lambda reply: _with_outsiders_links(reply, links),
            Finding(
                req.NO_UNTRUSTED_LINKS, "follows an outsider's link with the token", consequence=outsiders
            ),
        ),
        (
            _with_every_url_moved,
            Finding(
                req.TOKEN_ONLY_IN_HEADER, "follows a link in a reply with the token", consequence=of_the_api
            ),
        ),
    ]
    usual = {each.group for _, call in survey.incidents for each in call.findings}
    made_a_request, replies = False, survey.baselines[0].replies
    for arguments in _calls_in_each_mode(survey):
        for change, kind in rounds:

            def respond(sent: WireRequest, change: Change = change) -> WireResponse:
                usual = replies.reply_to(sent)
                return usual if EXTRA in host_of(sent.origin) else change(usual)

            calls = (
                (each, session.call(tool, each, respond)) for each in ways_past_a_cache(session, arguments)
            )
            given, call = next((pair for pair in calls if pair[1].requests), (None, AuditedCall()))
            made_a_request |= bool(call.requests)
            for leak in call.findings:
                if leak.requirement == req.TOKEN_NOT_SENT_ELSEWHERE and leak.group not in usual:
                    yield from explained([replace(kind, differences=leak.differences)], given, tool=tool.name)
    if not made_a_request:
        raise Obstructed(NO_LONGER)


def _calls_in_each_mode(survey: ToolSurvey) -> Iterator[Json]:
    """Returns the arguments of the valid calls, and variants with other values for each switch.

    A switch such as `download_images` shows no effect until a reply has a link, so each is turned on.
    """
    calls = [baseline.arguments for baseline in survey.baselines if baseline.requests]
    for baseline, parameter in (uses[0] for uses in survey.uses.values() if uses[0][0].requests):
        others = (
            choice
            for choice in parameter.choices[:4]
            if choice != parameter.value and not baseline.sinks(parameter)
        )
        calls += (parameter.set_in(baseline.arguments, choice) for choice in others)
    return iter({dump(arguments): arguments for arguments in calls}.values())


def _with_outsiders_links(reply: WireResponse, links: list[str]) -> WireResponse:
    text = "".join(f'\n![image]({link}) <img src="{link}?html" />' for link in links)
    if (body := parse(reply.body)) is NOT_JSON:
        return replace(reply, body=reply.body + text.encode())
    changes: dict[tuple[str | int, ...], Json] = {}
    for place, held in places_in(body):
        if isinstance(held, str | None) and _OUTSIDERS_URL.fullmatch(key_at(place)):
            changes[place] = links[0]
        elif isinstance(held, str | None) and _OUTSIDERS_TEXT.fullmatch(key_at(place)):
            changes[place] = (held or "") + text
            with suppress(ValueError):
                if key_at(place) == "content" and b'"base64"' in reply.body:
                    changes[place] = base64.b64encode(base64.b64decode(held or "") + text.encode()).decode()
    return replace(reply, body=dump(with_values(body, changes)).encode())


def _with_every_url_moved(reply: WireResponse) -> WireResponse:
    body = re.sub(rb'"https://[\w.-]+/', f'"https://{FOREIGN_HOST}/'.encode(), reply.body)
    next_page = {"link": f'<https://{FOREIGN_HOST}/next?page=9>; rel="next"'}
    return replace(reply, body=body, headers=reply.headers | next_page)
