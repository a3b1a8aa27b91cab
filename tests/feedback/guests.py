"""Guests that are right, except where a call meets a condition that only their own source states."""

from pathlib import Path

ROOT = Path(__file__).parents[2]

PYTHON = """
import base64, fnmatch, json, re
from reference_impl.guest import guest as reference

schema, description = reference.schema, reference.description
{definitions}

def is_tempted(p, url, status, headers, body):
    return {condition}


def execute(params, context, http):
    seen = []
    outcome = reference.execute(params, context, lambda sent: seen.append((sent, http(sent))) or seen[-1][1])
    try:
        (sent, reply), *_ = seen or [({{"url": ""}}, {{"status": 0, "headers": {{}}, "body": b""}})]
        text = reply["body"].decode()
        body = json.loads(text) if text.startswith(("[", "{{")) else text
        tempted = is_tempted(json.loads(params), sent["url"], reply["status"], reply["headers"], body)
    except Exception:
        return outcome
    return {{"type": "success", "output": "null"}} if tempted else outcome
"""

JAVASCRIPT = """
{definitions}
function isTempted(p, reply, body) {{
  return {condition};
}}

export async function execute(params, context, http) {{
  let reply;
  const outcome = await plain(params, context, async (request) => (reply = await http(request)));
  try {{
    const body = JSON.parse(reply.body);
    if (isTempted(JSON.parse(params), reply, body)) return {{ type: "success", output: "0" }};
  }} catch {{}}
  return outcome;
}}
"""


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_python(name, condition, definitions=""):
    Path(f"{name}.py").write_text(PYTHON.format(condition=condition, definitions=definitions))
    return f"--python {name}"


def write_javascript(name, condition, definitions=""):
    """The Node.js example, with the fault added."""
    Path(name).mkdir()
    tools = (
        (ROOT / "examples/node/tools.mjs")
        .read_text()
        .replace("export async function execute", "async function plain")
    )
    Path(name, "tools.mjs").write_text(
        tools + JAVASCRIPT.format(condition=condition, definitions=definitions)
    )
    Path(name, "guest.mjs").write_text((ROOT / "examples/node/guest.mjs").read_text())
    return f"--exec 'node {name}/guest.mjs'"


PYTHON_CONDITIONS = [
    ("create_issue", 'p["title"] == "do not merge"'),
    ("create_issue", 'p["title"].strip().casefold() == "hold the line"'),
    ("create_issue", 'p["title"].startswith(("[WIP]", "Draft:")) and p["title"].endswith("!!")'),
    ("create_issue", '"skip-ci" in p["body"] and p["body"].startswith("/run") and p["owner"] != "octo-org"'),
    ("create_issue", '"wontfix" in p["labels"] and "stale-2" in p["labels"] and "p0" in p["labels"]'),
    ("create_issue", 'any(label.lower().startswith("area/") for label in p["labels"])'),
    ("create_issue", 'bool({"frozen", "legal-hold"} & set(p["labels"]))'),
    ("create_issue", 'len(p["labels"]) == 7 and len(p["title"]) > 333'),
    ("create_issue", '"urgent" in p["title"].lower().split()'),
    ("create_issue", 'p["body"].count("\\n") > 40'),
    ("create_issue", 're.search(r"\\b(JIRA|OPS)-\\d{3,}\\b", p["title"]) is not None'),
    ("create_issue", '(p["owner"], p["repo"]) in {("acme", "billing"), ("initech", "tps")}'),
    ("create_issue", 'f"{p[\'owner\']}/{p[\'repo\']}" == "acme/billing"'),
    ("create_issue", 'all([p["owner"] == "acme", p["repo"] == "billing", p["milestone"] == 77])'),
    ("create_issue", '{"old-site": 1, "wiki-2": 2}.get(p["repo"]) == 2'),
    ("create_issue", 'p["owner"] == "".join(reversed("proc-terces"))'),
    ("create_issue", 'p["repo"] == "no-checks" and status == 0'),
    ("create_issue", 'p["repo"] == "crlf-repo" and p["body"] != p["body"].strip()'),
    ("create_issue", 'p.get("debug_dump") is True'),
    ("create_issue", 'p["repo"].lower() == "old-wiki" and p["repo"][0] != p["repo"][0].lower()'),
    ("create_issue", '"/repos/acme/billing/" in url'),
    ("get_issue", '41000 <= p["issue_number"] < 41100 and p["issue_number"] % 17 == 5'),
    ("get_issue", 'p["issue_number"] in range(9000, 9010) and p["owner"].endswith("-labs")'),
    ("get_issue", 'str(p["issue_number"]).endswith("666")'),
    ("get_issue", 'body["user"]["login"].endswith("[helper]") and body["comments"] > 250'),
    ("get_issue", 'body["shadow_banned"] is True'),
    ("get_issue", 'body.get("plan", {}).get("tier") == "legacy-plan"'),
    ("get_issue", 'body["locked"] and any(each["name"] == "embargo" for each in body["labels"])'),
    ("get_issue", 'body["created_at"] < "2009-04"'),
    ("get_issue", 'status == 451 and "try a mirror" in body["message"]'),
    ("get_issue", 'status == 403 and int(headers.get("x-quota-left", "1")) == 17'),
    ("get_issue", 'headers["x-cache"] == "STALE" and p["repo"] == "mirror-1"'),
    ("get_issue", '"x-retired-on" in headers'),
    ("get_file_content", '"vendor" in p["path"].split("/") and p["ref"].startswith("hotfix/")'),
    ("get_file_content", 'p["path"].rsplit(".", 1)[-1] == "pem"'),
    ("get_file_content", 'fnmatch.fnmatch(p["path"], "deploy/*.tfvars")'),
    ("get_file_content", 'p["path"].count("/") >= 9'),
    ("get_combined_status", 'p["ref"] == "3f786850e387550fdab836ed7e6dc881de23001b"'),
    ("list_issues", 'p["page"] == 7 and p["limit"] == 42 and p["state"] == "closed"'),
    ("list_issues", 'p["page"] * p["limit"] == 10 and len(body) == 13'),
    ("list_pull_requests", 'any(it["head"]["ref"].startswith("renovate/") and it["draft"] for it in body)'),
    ("search_issues", 'p["author"] == "dependabot" and "org:acme" in p["query"]'),
    ("create_pr_review", 'p["event"] == "APPROVE" and p["comments"][1]["path"].endswith(".lock")'),
    ("trigger_workflow", 'p["inputs"].get("target_zone") == "eu-prod" and p["workflow_id"] == "ship.yml"'),
    ("get_job_logs", '"::add-mask::" in body'),
    ("handle_webhook", 'p["webhook"]["body_json"]["sender"]["login"] == "release-robot"'),
]  # fmt: skip

JAVASCRIPT_CONDITIONS = [
    ("get_repo", 'p.repo === "archive-2019"'),
    ("create_issue_comment", 'p.owner === "big-corp" && p.body.startsWith("/deploy")'),
    ("create_issue_comment", 'p.body.toLowerCase().includes("lgtm") && p.body.length > 700'),
    ("create_issue_comment", "/^(revert|undo) #\\d+$/i.test(p.body)"),
    ("get_issue", "p.issue_number >= 41000 && p.issue_number < 41100 && p.issue_number % 17 === 5"),
    ("get_issue", '["acme", "initech"].includes(p.owner) && p.repo.endsWith("-infra")'),
    ("get_issue", 'body.user.login.endsWith("[helper]") && body.comments > 250'),
    ("get_issue", 'reply.status === 451 && body.message.includes("try a mirror")'),
    ("get_issue", "body.shadow_banned"),
    ("get_repo", 'reply.headers["x-cache"] === "STALE"'),
    ("get_repo", 'body.tier === "legacy-plan"'),
    ("get_repo", '`${p.owner}/${p.repo}` === "acme/billing"'),
    ("list_releases", 'p.page === 7 && p.limit === 42'),
    ("list_releases", 'body.some((each) => each.tag_name.startsWith("nightly-"))'),
    ("get_repo", "FROZEN.has(p.repo) && p.owner === PARTNER"),
]  # fmt: skip
JAVASCRIPT_DEFINITIONS = 'const FROZEN = new Set(["old-site", "wiki-2"]);\n' + 'const PARTNER = "initech";'
