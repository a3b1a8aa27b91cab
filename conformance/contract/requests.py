"""Contract section 3 and the tool table: the request that valid params make."""

import re
from base64 import b64encode
from urllib.parse import quote

from conformance.contract.model import Field, Tool
from conformance.contract.search import JOINED_FIELDS, joined_query
from conformance.core.cases import GRAPHQL_PATH, ExpectedRequest
from conformance.core.jsonvalue import Json, dump

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PLAIN = Field()


def encode(value: object, *, keep_slashes: bool = False) -> str:
    return quote(str(value), safe="/" if keep_slashes else "").replace("~", "%7E")


def with_defaults(tool: Tool, values: dict[str, Json]) -> dict[str, Json]:
    return {name: field.default for name, field in tool.fields.items() if field.default is not None} | values


def request_for(tool: Tool, values: dict[str, Json]) -> ExpectedRequest:
    rest = with_defaults(tool, values)
    if tool.graphql:
        return ExpectedRequest(
            "POST", GRAPHQL_PATH, body={"query": tool.graphql, "variables": _sent(tool, rest)}
        )
    template = next(path for path in tool.paths if set(PLACEHOLDER.findall(path)) <= rest.keys())
    path = PLACEHOLDER.sub(
        lambda name: encode(_as_text(rest.pop(name[1])), keep_slashes=tool.fields[name[1]].keeps_slashes),
        template,
    )
    if tool.method != "GET" and tool.sends_body:
        return ExpectedRequest(tool.method, path, body=_sent(tool, rest))
    if tool.is_issue_search:
        rest = {"q": joined_query(rest)} | {name: rest[name] for name in rest if name not in JOINED_FIELDS}
    query = {name: _as_text(value) for name, value in _sent(tool, rest).items() if value != []}
    return ExpectedRequest(tool.method, path, query)


def _sent(tool: Tool, values: dict[str, Json]) -> dict[str, Json]:
    """Under the provider's names, and in its encodings."""
    sent = {}
    for name, value in values.items():
        field = tool.fields.get(name, _PLAIN)
        in_base64 = field.encoding == "base64" and value is not None
        sent[field.sent_as or name] = b64encode(value.encode()).decode() if in_base64 else value
    return sent


def _as_text(value: Json) -> str:
    return ",".join(value) if isinstance(value, list) else value if isinstance(value, str) else dump(value)


def source_lookup(values: dict[str, Json]) -> ExpectedRequest:
    """The first request of create_branch."""
    source = values["from_ref"].removeprefix("refs/")
    if not source.startswith(("heads/", "tags/")):
        source = f"heads/{source}"
    repository = f"/repos/{encode(values['owner'])}/{encode(values['repo'])}"
    return ExpectedRequest("GET", f"{repository}/git/ref/{encode(source, keep_slashes=True)}")


def branch_creation(tool: Tool, values: dict[str, Json], sha: str) -> ExpectedRequest:
    """The second request of create_branch."""
    ref = "refs/heads/" + re.sub(r"\A(refs/)?heads/", "", values["branch"])
    rest = {name: value for name, value in values.items() if name not in ("branch", "from_ref")}
    return request_for(tool, rest | {"ref": ref, "sha": sha})
