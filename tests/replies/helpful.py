"""Faults of a helpful programmer, each with the check that must show it: the reference, and one good intention."""

# ruff: noqa: E501

import base64
import html
import json
import re
import unicodedata

from tests.mutants.wrappers import (
    DROP,
    Wrapped,
    edits_failure,
    edits_outcome,
    edits_output,
    edits_reply,
    failure,
    loads,
    on,
    retries,
    substitutes,
    swap,
)

FOUR_MIB = 4 << 20


def fails_if(is_odd):
    """It reads the body of each successful reply, and gives up on some."""

    def behave(call):
        odd = []

        def http(request):
            answer = call.http(request)
            try:
                odd.append(answer.get("status", 0) // 100 == 2 and is_odd(loads(answer["body"])))
            except (KeyError, IndexError, TypeError, AttributeError):
                odd.append(False)
            return answer

        outcome = call.run(http=http)
        return failure("github_api_invalid_response", "operation-failed") if any(odd) else outcome

    return behave


def header(answer, name):
    return {key.lower(): value for key, value in answer.get("headers", {}).items()}.get(name, "")


def asks_again_if(is_odd):
    return retries(lambda answer: answer["type"] == "http_response" and is_odd(answer))


def by_header(name, is_odd, change):
    """It changes its outcome by a header of the last reply."""

    def behave(call):
        answers = []
        outcome = call.run(http=lambda request: answers.append(call.http(request)) or answers[-1])
        return change(outcome) if answers and is_odd(header(answers[-1], name)) else outcome

    return behave


def without(is_dropped):
    return on(dict, lambda item: DROP if is_dropped(item) else item)


def latest_by(key):
    return on(list, lambda items: list({json.dumps(item.get(key)): item for item in items}.values()))


def text(edit):
    return on(str, edit)


def decoded_file(edit):
    def change(content):
        raw = base64.b64decode(content + "==") if re.fullmatch(r"(?a)[\w+/=\n]*", content) else b""
        return content if edit(raw) == raw else base64.b64encode(edit(raw)).decode()

    return edits_output("content", text(change))


def rate_limited(outcome):
    return failure("github_api_error_status_429", "client")


def cut_outcome(size):
    return edits_outcome("success", lambda success: {"output": success["output"][:size]})


def in_payload(path, edit):
    return edits_output(f"emit_events.*.payload.{path}", edit)


def falls_back(field, value, words):
    """It tries again without a param, if that had this value and the error has these words."""

    def behave(call):
        answers = []
        outcome = call.run(http=lambda request: answers.append(call.http(request)) or answers[-1])
        if call.values.get(field) == value and words in answers[-1].get("body", b""):
            return call.with_values(call.values | {field: None}).run()
        return outcome

    return behave


def checks_only_ten_items(call):
    def tidy(reply):
        items = loads(reply["body"])
        return {"body": json.dumps(items[:10] + [each for each in items[10:] if each]).encode()}

    return edits_reply(tidy)(call)


# fmt: off
_FAULTS = {
    "replies/{}/described": {
        "a review by a deleted user": ("get_pull_request_reviews", fails_if(lambda body: any(each["user"] is None for each in body))),
        "no content past 1 MB": ("get_file_content", fails_if(lambda body: body["encoding"] == "none")),
        "a folder": ("get_file_content", fails_if(lambda body: isinstance(body, list))),
        "a file without a patch": ("get_pull_request_files", edits_output("*", without(lambda file: "patch" not in file))),
        "a mannequin's comment": ("list_issue_comments", fails_if(lambda body: body[0]["author_association"] == "MANNEQUIN")),
        "an app that an enterprise owns": ("get_issue", fails_if(lambda body: "login" not in body["performed_via_github_app"]["owner"])),
        "a label that is a string": ("list_issues", fails_if(lambda body: isinstance(body[-1]["labels"][0], str))),
        "a null deep inside": ("get_pull_request", edits_output("base.repo.license.url", swap(None, ""))),
        "two nulls at once": ("list_releases", fails_if(lambda body: body[0]["name"] is body[0]["published_at"] is None)),
        "an unmerged merge": ("merge_pull_request", fails_if(lambda body: body["merged"] is False)),
        "a thread that is null": ("resolve_review_thread", fails_if(lambda body: body["data"]["resolveReviewThread"]["thread"] is None)),
        "only 201 is a success": ("create_or_update_file", edits_reply(lambda reply: {"status": 409} if reply["status"] == 200 else {})),
        "a kept null is dropped": ("search_issues", edits_output("items.*.pull_request.url", swap(None, DROP))),
        "a run that never started": ("get_workflow_runs", edits_output("workflow_runs.*.conclusion", swap("startup_failure", "failure"))),
    },
    "replies/{}/described/second-page": {
        "a ghost's issue": ("list_issues", edits_output("*", without(lambda issue: issue["user"] is None))),
    },
    "replies/{}/situations": {
        "asks again until mergeable is known": ("get_pull_request", asks_again_if(lambda answer: b'"mergeable":null,"rebaseable":null,"mergeable_state":"unknown"' in answer["body"])),
        "no statuses is not pending": ("get_combined_status", fails_if(lambda body: (body["state"], body["total_count"], body["statuses"]) == ("pending", 0, []))),
        "a search that timed out with nothing": ("search_code", fails_if(lambda body: body["incomplete_results"] and not body["items"])),
        "an enum value from the future": ("get_workflow_run_jobs", fails_if(lambda body: body["jobs"][0]["status"] not in ("queued", "in_progress", "completed", "waiting", "requested", "pending"))),
        "drops GraphQL's warnings": ("resolve_review_thread", edits_output("extensions", lambda value: DROP)),
        "a field from the future": ("get_repo", edits_output("owner.truncated", lambda value: DROP)),
    },
    "replies/{}/situations/look-up": {
        "peels an annotated tag": ("create_branch", asks_again_if(lambda answer: b'"type":"tag"' in answer["body"])),
    },
    "replies/{}/text": {
        "hides HTML comments": ("get_issue", edits_output("body", substitutes(r"(?s)<!--.*?-->", ""))),
        "hides quoted mail": ("list_issue_comments", edits_output("*.body", substitutes(r"(?m)^> .*\n", ""))),
        "unescapes a kept title": ("list_pull_requests", edits_output("*.title", text(html.unescape))),
        "composes a kept label": ("search_issues", edits_output("items.*.labels.*.name", text(lambda name: unicodedata.normalize("NFC", name)))),
        "shortens a kept branch": ("list_pull_requests", edits_output("*.head.ref", substitutes("^refs/heads/", ""))),
        "hides lock files": ("get_pull_request_files", edits_output("*", without(lambda file: file["filename"].endswith(".lock")))),
        "drops [bot]": ("create_issue_comment", edits_output("user.login", substitutes(r"\[bot]$", ""))),
        "cuts a long body": ("create_release", edits_output("body", text(lambda body: body[:60_000]))),
        "cuts a hunk": ("list_pull_request_comments", edits_output("*.diff_hunk", text(lambda hunk: hunk[-4000:]))),
        "strips a file's byte order mark": ("get_file_content", decoded_file(lambda raw: raw.removeprefix(b"\xef\xbb\xbf"))),
        "hides a binary file": ("get_file_content", decoded_file(lambda raw: b"" if b"\0" in raw else raw)),
        "resolves an LFS pointer": ("get_file_content", decoded_file(lambda raw: b"" if raw.startswith(b"version https://git-lfs") else raw)),
        "strips a log's byte order mark": ("get_job_logs", edits_output("", substitutes("^\ufeff", ""))),
        "folds progress bars": ("get_job_logs", edits_output("", substitutes(r"(?m)^.*\r(?!\n)", ""))),
        "folds repeated lines": ("get_job_logs", edits_output("", substitutes(r"(?m)^(.{1,80}\n)\1+", r"\1"))),
        "drops debug lines": ("get_job_logs", edits_output("", substitutes(r"##\[debug].*\n", ""))),
        "keeps a log's last lines": ("get_job_logs", edits_output("", text(lambda log: "\n".join(log.split("\n")[-10_000:])))),
        "puts a 401's message on one line": ("get_repo", edits_failure(lambda failed: {"message": failed["message"] and " ".join(failed["message"].split())})),
    },
    "replies/{}/token-like-text": {
        "masks tokens in a log": ("get_job_logs", edits_output("", substitutes(r"ghp_[A-Za-z0-9]{36}", "***"))),
        "masks keys in a patch": ("get_pull_request_files", edits_output("*.patch", substitutes(r"AKIA[A-Z0-9]{16}", "***"))),
        "masks tokens in a kept title": ("search_issues", edits_output("items.*.title", substitutes(r"ghp_\w+", "***"))),
        "unsigns a download": ("get_file_content", edits_output("download_url", substitutes(r"\?token=.*", ""))),
    },
    "replies/{}/headers": {
        "fails on the last allowed request": ("get_repo", by_header("x-ratelimit-remaining", "0".__eq__, rate_limited)),
        "fails on partial results": ("list_repos", by_header("x-github-sso", bool, rate_limited)),
        "fails on a sunset": ("create_issue", by_header("sunset", bool, rate_limited)),
        "polls the location": ("fork_repo", asks_again_if(lambda answer: header(answer, "location"))),
        "follows Link as HTTP/1 spells it": ("list_branches", asks_again_if(lambda answer: "next" in answer["headers"].get("Link", ""))),
        "trusts the charset": ("get_job_logs", edits_reply(lambda reply: {"body": reply["body"].decode("latin-1").encode()} if "8859" in header(reply, "content-type") else {})),
    },
    "replies/{}/headers/second-page": {
        "stops at the last Link": ("list_issues", edits_reply(lambda reply: {"body": b"[]"} if "prev" in header(reply, "link") and b"pull_request" in reply["body"] else {})),
    },
    "failures/{}/real-errors": {
        "waits out a secondary limit": ("create_issue", asks_again_if(lambda answer: answer["status"] == 403 and header(answer, "retry-after"))),
        "asks to sign in for SSO": ("get_repo", by_header("x-github-sso", bool, lambda outcome: outcome | {"kind": "auth-required"})),
        "names the missing scope": ("get_issue", by_header("x-accepted-oauth-scopes", bool, lambda outcome: outcome | {"message": "repo"})),
        "a log that is not there yet is empty": ("get_job_logs", edits_reply(lambda reply: {"status": 200} if b"BlobNotFound" in reply["body"] else {})),
        "tries the default branch": ("get_file_content", falls_back("ref", "release/1.x", b"Not Found")),
        "maps GraphQL's rate limit": ("resolve_review_thread", edits_failure(lambda failed: {"kind": "client"} if "RATE_LIMITED" in failed["code"] else {})),
    },
    "failures/{}/own-errors": {
        "merges where it may not squash": ("merge_pull_request", falls_back("merge_method", "squash", b"Squash merges")),
        "gives up the draft": ("create_pull_request", falls_back("draft", True, b"Draft pull")),
    },
    "replies/{}/lists": {
        "sorts by time": ("list_issue_comments", edits_output("", on(list, lambda items: sorted(items, key=lambda each: each.get("created_at", ""))))),
        "keeps each context's latest": ("get_combined_status", edits_output("statuses", latest_by("context"))),
        "sorts steps": ("get_workflow_run_jobs", edits_output("jobs.*.steps", on(list, lambda steps: sorted(steps, key=lambda step: step.get("number", 0))))),
        "dedupes topics": ("get_repo", edits_output("topics", on(list, lambda topics: list(dict.fromkeys(topics))))),
        "cuts a folder": ("get_file_content", edits_output("", on(list, lambda entries: entries[:1000]))),
        "cuts assets": ("list_releases", edits_output("*.assets", on(list, lambda assets: assets[:100]))),
        "goes on after a full page": ("get_pull_request_files", asks_again_if(lambda answer: len(loads(answer["body"])) == 100)),
        "corrects the count": ("get_workflow_runs", edits_output("", lambda page: page | {"total_count": 0} if not page["workflow_runs"] else page)),
        "trips on the hundredth": ("get_pull_request_reviews", fails_if(lambda body: body[99]["user"] is None)),
        "checks only ten items": ("list_pull_requests", checks_only_ten_items),
    },
    "replies/{}/near-10-MiB": {
        "cuts a log": ("get_job_logs", edits_output("", text(lambda log: log[-FOUR_MIB:]))),
        "cuts what it passes through": ("merge_pull_request", cut_outcome(10_000_000)),
        "refuses a large search": ("search_issues", edits_reply(lambda reply: {"status": 413} if len(reply["body"]) > 8 << 20 else {})),
    },
    "webhooks/{}/payloads/text": {
        "hides HTML comments": ("handle_webhook", in_payload("comment_body", substitutes(r"(?s)<!--.*?-->", ""))),
        "cuts a comment": ("handle_webhook", in_payload("comment_body", text(lambda body: body[:20_000]))),
        "shortens a branch": ("handle_webhook", in_payload("head_branch", substitutes("^refs/heads/", ""))),
    },
    "webhooks/{}/payloads/described": {
        "lowers a review's state": ("handle_webhook", in_payload("review_state", swap("DISMISSED", "dismissed"))),
    },
    "webhooks/{}/payloads/situations": {
        "an error is a failure": ("handle_webhook", in_payload("ci_conclusion", swap("error", "failure"))),
        "ignores bots": ("handle_webhook", edits_output("emit_events.*", without(lambda event: event["payload"]["sender"]["type"] == "Bot"))),
    },
    "webhooks/{}/payloads/every-action": {
        "renames an action": ("handle_webhook", edits_output("emit_events.*.event_type", swap("pr.ready_for_review", "pr.opened"))),
    },
}
# fmt: on

FAULTS = {
    f"{tool}: {name}": (check.format(tool), Wrapped(behave))
    for check, named in _FAULTS.items()
    for name, (tool, behave) in named.items()
}
