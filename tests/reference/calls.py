"""Calling the guest against scripted replies, and one full example for each tool."""

import json

import pytest

from reference_impl.guest import guest
from reference_impl.host import ToolError

REPO = {"owner": "octo", "repo": "demo"}
ISSUE = REPO | {"issue_number": 7}
PULL = REPO | {"pr_number": 8}
PAGE = {"page": 2, "limit": 5}
SHA = "0123456789abcdef0123456789abcdef01234567"
_PERSON = {"name": "Mona", "email": "mona@example.com"}
_FILE = REPO | {"path": "docs/a b.md", "message": "Edit", "sha": "abc", "branch": "dev", "committer": _PERSON}
_SEARCH = {"query": "crash", "author": "a", "assignee": "b", "involves": "c", "state": "open", "type": "pr"}

EXAMPLES = {
    "get_authenticated_user": {},
    "list_repos": {"type": "owner"} | PAGE,
    "get_repo": REPO,
    "create_repo": {"name": "demo", "org": "octo", "private": True, "license_template": "mit"},
    "fork_repo": REPO | {"organization": "forks", "name": "copy", "default_branch_only": False},
    "list_releases": REPO,
    "create_release": REPO | {"tag_name": "v1.0", "target_commitish": "main", "name": "One", "body": ""},
    "list_branches": REPO | {"protected": False},
    "create_branch": REPO | {"branch": "heads/fix/x", "from_ref": "refs/tags/v1"},
    "get_file_content": REPO | {"path": "docs/é~.md", "ref": "fix/x"},
    "create_or_update_file": _FILE | {"content": "héllo\n"},
    "delete_file": _FILE | {"author": _PERSON},
    "list_issues": REPO | {"labels": ["bug", "to do"], "assignee": "none", "milestone": "*"},
    "get_issue": ISSUE,
    "create_issue": REPO | {"title": "Bug", "body": "Text", "milestone": 3, "labels": ["bug"]},
    "update_issue": ISSUE | {"title": None, "body": None, "milestone": None, "assignees": []},
    "add_issue_labels": ISSUE | {"labels": ["bug"]},
    "remove_issue_label": ISSUE | {"name": "area/ui"},
    "add_issue_assignees": ISSUE | {"assignees": ["mona"]},
    "remove_issue_assignees": ISSUE | {"assignees": ["mona"]},
    "list_issue_comments": ISSUE | PAGE,
    "create_issue_comment": ISSUE | {"body": "Thanks"},
    "comment_issue": ISSUE | {"body": "Thanks"},
    "list_pull_requests": REPO | {"state": "all", "head": "octo:fix", "sort": "updated", "direction": "asc"},
    "get_pull_request": PULL,
    "get_pull_request_files": PULL | PAGE,
    "create_pull_request": REPO | {"title": "Fix", "head": "octo:fix", "base": "main", "head_repo": "fork"},
    "update_pull_request": PULL | {"state": "closed", "maintainer_can_modify": False},
    "get_combined_status": REPO | {"ref": "fix/x"},
    "merge_pull_request": PULL | {"sha": SHA},
    "get_pull_request_reviews": PULL,
    "create_pr_review": PULL
    | {
        "body": "Nit",
        "event": "COMMENT",
        "comments": [{"path": "a", "body": "b", "line": 2, "side": "LEFT"}],
    },
    "list_pull_request_comments": PULL | {"sort": "created", "since": "2026-01-31T09:00:00+01:00"},
    "reply_pull_request_comment": PULL | {"comment_id": 2**40, "body": "Done"},
    "list_pull_request_review_threads": PULL | {"after": "cursor"},
    "resolve_review_thread": {"thread_id": "PRRT_1"},
    "unresolve_review_thread": {"thread_id": "PRRT_1"},
    "search_repositories": {"query": "parser language:rust", "sort": "stars", "order": "desc"},
    "search_code": {"query": "a&b repo:octo/demo"} | PAGE,
    "search_issues_pull_requests": _SEARCH | REPO | {"sort": "reactions-+1"},
    "search_issues": {"repository": "octo/demo"},
    "trigger_workflow": REPO | {"workflow_id": "ci.yml", "ref": "main", "inputs": {"fast": True}},
    "get_workflow_runs": REPO | {"workflow_id": "ci.yml", "status": "failure", "created": ">=2026-01-31"},
    "get_workflow_run_jobs": REPO | {"run_id": 9, "filter": "all"},
    "get_job_logs": REPO | {"job_id": 10},
    "get_workflow_run_artifacts": REPO | {"run_id": 9, "name": "dist"},
    "rerun_failed_workflow_run_jobs": REPO | {"run_id": 9},
    "rerun_workflow_job": REPO | {"job_id": 10, "enable_debugger": False},
    "handle_webhook": {"webhook": {"headers": {"X-GitHub-Event": "ping"}, "body_json": {"zen": "Be kind"}}},
}


def response(body, status=200):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return {"type": "http_response", "status": status, "headers": {}, "body": content}


def run(tool, params, *replies):
    """The requests and the outcome. Params in a string go as they are; the last reply repeats."""
    requests = []

    def http(request):
        requests.append(request)
        return replies[min(len(requests), len(replies)) - 1] if replies else response({"id": 1})

    text = params if isinstance(params, str) else json.dumps(params)
    return requests, guest.execute(text, json.dumps({"capability_id": f"github.{tool}"}), http)


def output_of(tool, params, *replies):
    return json.loads(run(tool, params, *replies)[1]["output"])


def failure_of(call, *arguments, **options):
    with pytest.raises(ToolError) as caught:
        call(*arguments, **options)
    return caught.value
