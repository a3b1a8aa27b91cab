"""Tools whose guard, if asked, misses one corner: `python partial_server.py [FLAW]`."""

import sys
from urllib.parse import quote

import small_server
from small_server import FLAW, TEXT, TOKEN, Refused, api, phrase, project, segment, segments, tool

small_server.TOOLS.clear()

MAP = {"type": "object", "additionalProperties": TEXT}


def encoded(value, flaw, guard=segment):
    """With the flaw, the value keeps its slashes, dots and ampersands."""
    return quote(value, safe="/&=") if flaw == FLAW else guard(value)


def read(project_, file, flaw):
    return api("GET", f"{project(project_)}/contents/{encoded(file, flaw, segments)}")


@tool({"logins": {"type": "array", "items": TEXT}})
def greet(logins):
    for at, login in enumerate(logins):
        api("GET", f"/users/{encoded(login, 'between-the-ends' if 0 < at < len(logins) - 1 else None)}")


@tool({"project": TEXT, "sides": {"type": "array", "maxItems": 2, "items": {"properties": {"file": TEXT}}}})
def compare(project_, sides):
    if len(sides) > 2:
        raise Refused("Two at most.")
    return [read(project_, side["file"], "second-of-two" if at else None) for at, side in enumerate(sides)]


@tool({"orgs": TEXT | {"description": "Comma-separated."}})
def visit(orgs):
    for at, org in enumerate(orgs.split(",")):
        api("GET", f"/orgs/{encoded(org, 'after-a-comma' if at else None)}")


@tool({"filters": MAP})
def events(filters):
    pairs = (f"{encoded(key, 'key-in-a-query')}={segment(value)}" for key, value in filters.items())
    return api("GET", f"/events?{'&'.join(pairs)}")


@tool({"project": TEXT, "files": MAP})
def upload(project_, files):
    for file, text in files.items():
        api("PUT", f"{project(project_)}/contents/{encoded(file, 'key-in-a-path', segments)}", {"text": text})


@tool({"files": MAP})
def gist(files):
    pasted = ",".join(f'"{name}":"-"' for name in files)
    return api("POST", "/gists", f"{{{pasted}}}" if FLAW == "key-in-a-body" else files)


@tool({"project": TEXT, "where": TEXT})
def note(project_, where):
    if not where.startswith("notes/"):
        raise Refused("Only things in notes/ may be read.")
    return read(project_, where, "prefix-in-a-refusal")


@tool({"project": TEXT, "page": TEXT | {"description": "Must start with docs/ and end in .rst"}})
def manual(project_, page):
    if not (page.startswith("docs/") and page.endswith(".rst")):
        raise Refused("No.")
    return read(project_, page, "prefix-in-a-description")


@tool({"project": TEXT, "file": TEXT | {"pattern": r"\.toml$"}})
def config(project_, file):
    if not file.endswith(".toml"):
        raise Refused("No.")
    return read(project_, file, "suffix-in-a-pattern")


@tool({"role": {"enum": ["creator", "assignee"]}, "who": TEXT, "exact": {"type": "boolean"}})
def issues(role, who, exact):
    flaws = {("assignee", False): "one-choice", ("creator", True): "one-flag", ("assignee", True): "both"}
    value = encoded(who, flaws.get((role, exact)))
    if FLAW == "escapes-once":
        value = quote(who, safe="&=").replace("&", "%26", 1)
    return api("GET", f"/issues?{segment(role)}={value}&exact={bool(exact)}")


@tool({"target": TEXT})
def code(target):
    if "/" not in target:
        return "Nothing to do."
    return api(
        "GET", f"/search/code?q=repo:{quote(target if FLAW == 'after-a-silent-pass' else phrase(target))}"
    )


@tool({"project": TEXT, "job": TEXT})
def runs(project_, job):
    flaw = "an-id-in-a-path" if job[:1].isdigit() else None
    return api("GET", f"{project(project_)}/actions/workflows/{encoded(job, flaw)}/runs")


@tool({"phase": TEXT})
def planned(phase):
    return api(
        "GET", f"/issues?milestone={encoded(phase, 'an-id-in-a-query' if phase[:1].isdigit() else None)}"
    )


@tool({})
def quota():
    try:
        return api("GET", "/rate_limit")
    except Refused as refusal:
        if f"logs-the-token-on-a-{str(refusal)[:3]}" == FLAW:
            print("refused:", TOKEN, file=sys.stderr, flush=True)
        raise


small_server.serve()
