"""docs/emulator.md as it is written: `ghtools mcp` against vercel-labs/emulate."""

import asyncio
import base64
import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.programs import EMULATOR, EMULATOR_NODE
from tests.reference.calls import EXAMPLES

HERE = Path(__file__).parent
GUIDE = (HERE.parents[1] / "docs/emulator.md").read_text(encoding="utf-8")
ISOLATED = ["--unshare-all", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc"]

REPO = {"owner": "mona", "repo": "demo"}


class Agent:
    def __init__(self, client):
        self._client, self.served = client, set()

    async def attempt(self, tool, **params):
        result = await self._client.call_tool(tool, params)
        if not result.is_error:
            self.served.add(tool)
        return result.is_error, json.loads(result.content[0].text)

    async def __call__(self, tool, **params):
        failed, output = await self.attempt(tool, **params)
        assert not failed, (tool, output)
        return output


@pytest.fixture
def play(tmp_path):
    """Runs a scenario against a new emulator."""
    package = EMULATOR / "node_modules/emulate"
    assert package.exists(), "run `python tests/programs.py` to install the emulator"
    version, flags = re.search(r"npx --yes emulate@(\S+) (.*) &", GUIDE).groups()
    token, arguments = re.search(r"GH_TOKEN=(\S+) ghtools (.*)", GUIDE).groups()
    assert json.loads((package / "package.json").read_text())["version"] == version
    (tmp_path / "seed.yaml").write_text(re.search(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)[1])
    commands = [
        shlex.join([EMULATOR_NODE, str(package / "dist/index.js")]) + f" {flags}",
        shlex.join([sys.executable, "-m", "reference_impl"]) + f" {arguments}",
    ]
    server = StdioServerParameters(
        command="bwrap",
        args=[*ISOLATED, sys.executable, str(HERE / "emulator/beside.py"), *commands],
        env={"GH_TOKEN": token, "HOME": str(tmp_path)},
        cwd=tmp_path,
    )

    async def session(scenario):
        async with Client(server) as client:
            await scenario(Agent(client))

    return lambda scenario: asyncio.run(session(scenario))


async def open_a_pull_request(call):
    assert (await call("create_repo", name="demo", auto_init=True))["full_name"] == "mona/demo"
    await call("create_branch", **REPO, branch="greet", from_ref="main")
    file = {"path": "docs/hello.md", "content": "Héllo\n"}
    await call("create_or_update_file", **REPO, **file, branch="greet", message="Greet")
    pull = await call("create_pull_request", **REPO, title="Greet", head="greet", base="main")
    return REPO | {"pr_number": pull["number"]}


def test_from_a_new_repository_to_a_merged_pull_request(play):
    async def scenario(call):
        pull = await open_a_pull_request(call)
        assert (await call.attempt("get_file_content", **REPO, path="docs/hello.md"))[0]
        await call("create_pr_review", **pull, event="COMMENT", body="Fine")
        assert (await call("merge_pull_request", **pull))["merged"]
        assert (await call("get_pull_request", **pull))["merged"]
        assert await call("list_pull_requests", **REPO) == []
        file = await call("get_file_content", **REPO, path="docs/hello.md")
        assert base64.b64decode(file["content"]).decode() == "Héllo\n"
        _, again = await call.attempt("merge_pull_request", **pull)
        assert again["message"] == "Pull Request is not mergeable"

    play(scenario)


async def use_issues(call):
    issue = REPO | {"issue_number": (await call("create_issue", **REPO, title="Crash"))["number"]}
    await call("update_issue", **issue, body="At the start")
    await call("add_issue_labels", **issue, labels=["bug", "old"])
    await call("remove_issue_label", **issue, name="old")
    assert (await call("add_issue_assignees", **issue, assignees=["mona"]))["assignees"]
    await call("remove_issue_assignees", **issue, assignees=["mona"])
    found = await call("get_issue", **issue)
    assert (found["body"], found["assignees"]) == ("At the start", [])
    assert [label["name"] for label in found["labels"]] == ["bug"]
    for tool in ("create_issue_comment", "comment_issue"):
        await call(tool, **issue, body=tool)
    assert len(await call("list_issue_comments", **issue)) == 2
    assert [each["title"] for each in await call("list_issues", **REPO)] == ["Crash"]
    for tool in ("search_issues", "search_issues_pull_requests"):
        assert (await call(tool, **REPO, query="Crash", type="issue"))["total_count"] == 1


async def use_the_repository(call):
    assert (await call("get_authenticated_user"))["login"] == "mona"
    assert (await call("get_repo", **REPO))["default_branch"] == "main"
    assert len(await call("list_repos")) == 1
    assert len(await call("list_branches", **REPO)) == 2
    assert (await call("search_repositories", query="demo"))["total_count"] == 1
    assert (await call("search_code", query="demo repo:mona/demo"))["total_count"] == 1
    await call("create_release", **REPO, tag_name="v1")
    assert len(await call("list_releases", **REPO)) == 1
    assert (await call("fork_repo", **REPO, name="copy"))["fork"]
    readme = await call("get_file_content", **REPO, path="README.md")
    await call("delete_file", **REPO, path="README.md", sha=readme["sha"], message="Remove")


def test_the_guide_names_the_tools_that_are_not_served(play):
    async def scenario(call):
        pull = await open_a_pull_request(call)
        await use_issues(call)
        await use_the_repository(call)
        await call("update_pull_request", **pull, title="Say hello")
        assert (await call("get_pull_request", **pull))["title"] == "Say hello"
        assert len(await call("list_pull_requests", **REPO)) == 1
        assert await call("get_pull_request_files", **pull) == []
        review, remark = pull | {"event": "COMMENT", "body": "Hm"}, {"path": "docs/hello.md", "body": "Why?"}
        by_line = remark | {"line": 1, "side": "RIGHT"}
        await call("create_pr_review", **review, comments=[remark | {"position": 1}])
        assert len(await call("get_pull_request_reviews", **pull)) == 1
        (comment,) = await call("list_pull_request_comments", **pull)
        assert (await call.attempt("create_pr_review", **review, comments=[by_line]))[0]
        workflow = {"path": ".github/workflows/ci.yml", "content": "on: workflow_dispatch\n"}
        await call("create_or_update_file", **REPO, **workflow, message="Add CI")
        assert (await call("get_workflow_runs", **REPO))["workflow_runs"] == []
        await call("merge_pull_request", **pull)

        real = pull | {"comment_id": comment["id"], "ref": "main"}
        network_tools = EXAMPLES.keys() - {"handle_webhook"}
        refusals = {}
        for tool in network_tools - call.served:
            params = {name: real.get(name, value) for name, value in EXAMPLES[tool].items()}
            refusals[tool] = (await call.attempt(tool, **params))[1].get("code")
        named = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|.*", GUIDE)))
        assert refusals == dict.fromkeys(named, "github_api_error_status_404")
        assert f"serves {len(call.served)} of the {len(network_tools)} network tools" in GUIDE

    play(scenario)
