"""Contract section 3 and the tool table: the request that valid params make."""

import re
from base64 import b64encode
from urllib.parse import quote

from conformance.cases.model import ExpectedRequest
from conformance.contract.catalogue import Tool
from conformance.contract.search import JOINED_FIELDS, joined_query
from conformance.jsonvalue import Json, dump

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def encode(value: object, *, keep_slashes: bool = False) -> str:
    return quote(str(value), safe="/" if keep_slashes else "").replace("~", "%7E")


def with_defaults(tool: Tool, values: dict[str, Json]) -> dict[str, Json]:
    return {name: field.default for name, field in tool.fields.items() if field.default is not None} | values


def request_for(tool: Tool, values: dict[str, Json]) -> ExpectedRequest:
    rest = with_defaults(tool, values)
    if tool.graphql:
        return ExpectedRequest("POST", "/graphql", body={"query": tool.graphql, "variables": rest})
    template = next(path for path in tool.paths if set(PLACEHOLDER.findall(path)) <= rest.keys())
    path = PLACEHOLDER.sub(lambda name: encode(rest.pop(name[1]), keep_slashes=name[1] == "path"), template)
    if tool.method == "GET":
        return ExpectedRequest("GET", path, _query(tool, rest))
    if "content" in rest:
        rest["content"] = b64encode(rest["content"].encode()).decode()
    return (
        ExpectedRequest(tool.method, path, body=rest)
        if tool.sends_body
        else ExpectedRequest(tool.method, path)
    )


def _query(tool: Tool, values: dict[str, Json]) -> dict[str, str]:
    query = {"q": joined_query(values)} if tool.is_issue_search else {}
    for name, value in values.items():
        if value == [] or (tool.is_issue_search and name in JOINED_FIELDS):
            continue
        text = (
            ",".join(value) if isinstance(value, list) else value if isinstance(value, str) else dump(value)
        )
        query[tool.fields[name].sent_as or name] = text
    return query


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
    return request_for(tool, {"owner": values["owner"], "repo": values["repo"], "ref": ref, "sha": sha})
