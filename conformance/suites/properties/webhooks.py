"""Generated webhooks, whose bodies are built from the paths that the contract's tables read."""

from functools import reduce

from hypothesis import strategies as st

from conformance.contract.characters import WHITESPACE
from conformance.contract.model import Tool
from conformance.contract.webhooks import EVENT_TYPES
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json
from conformance.suites.cases.webhooks import SOURCES, merged, nest
from conformance.suites.properties.answers import with_one_value_replaced
from conformance.suites.properties.calls import Trials, cases_of
from conformance.suites.properties.text import any_text, json_values

_READ = [path for paths in SOURCES.values() for path in paths]
_PATHS = ["action", "issue.pull_request", *_READ, *SOURCES, "event", "event_type", "delivery_id"]


def _header(name: str, values: st.SearchStrategy[str]) -> st.SearchStrategy[dict[str, str]]:
    names = st.sampled_from([name, name.lower(), name.upper()])
    return st.tuples(names, values).map(lambda pair: dict([pair]))


def webhook_trials(id: str, tool: Tool) -> Trials:
    """A webhook, and the same one with a value in its body replaced by anything."""
    padded = st.tuples(st.sampled_from(list(EVENT_TYPES)), st.sampled_from(["", *WHITESPACE[::5]])).map(
        "".join
    )
    event = _header("X-GitHub-Event", st.just("issue_comment") | padded | any_text)
    delivery = st.just(dict[str, str]()) | _header("X-GitHub-Delivery", any_text)
    entries = st.tuples(st.sampled_from(_PATHS[:2]) | st.sampled_from(_PATHS), json_values(depth=1))
    bodies = st.lists(entries.map(lambda entry: nest(*entry)), max_size=10)

    def trial(drawn: tuple[dict[str, str], dict[str, str], list[Json], bytes, Json]) -> list[Case]:
        event, delivery, parts, route, other = drawn
        body = reduce(merged, parts, dict[str, Json]())
        pair = body, with_one_value_replaced(body, route, other)
        calls = ({"webhook": {"headers": event | delivery, "body_json": each}} for each in pair)
        return cases_of(id, tool, *calls)

    return st.tuples(event, delivery, bodies, st.binary(max_size=3), json_values(depth=1)).map(trial)
