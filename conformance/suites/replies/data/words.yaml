# What GitHub puts into fields that its description calls mere strings, by its docs, its GraphQL enums and the
# recordings. A key is `object.field`, with the names of GitHub's schemas, or a field of any object.
state: [open, closed]
state_reason: [completed, not_planned, duplicate, reopened]
active_lock_reason: [off-topic, too heated, resolved, spam]
mergeable_state: [clean, dirty, blocked, behind, unstable, draft, has_hooks, unknown]
pull-request-review.state: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED, PENDING]
simple-commit-status.state: &status [success, pending, failure, error]
combined-commit-status.state: *status
issue-comment-minimized.reason: [spam, outdated, off-topic]
simple-user.type: &accounts [User, Bot, Organization, Mannequin]
private-user.type: *accounts
public-user.type: *accounts
login: [ghost, "dependabot[bot]", "github-actions[bot]"]
user_view_type: [public, private]
visibility: [public, private, internal]
default_branch: [master]
spdx_id: [NOASSERTION]
git-ref.object.type: [commit, tag, tree, blob]
encoding: [base64, none]
file-commit.commit.verification.reason: [valid, unsigned, unknown_key, bad_email]
content_type: [application/octet-stream, text/plain]
workflow-run.status: [completed, in_progress, queued, requested, waiting, pending, action_required]
conclusion: [success, failure, neutral, cancelled, skipped, timed_out, action_required, stale, startup_failure]
event: [push, pull_request, pull_request_target, workflow_dispatch, schedule, merge_group, dynamic]
# These are for webhook payloads, where an object is named after the field that holds it.
review.state: [approved, changes_requested, commented, dismissed]
merge_group.head_ref: [refs/heads/gh-readonly-queue/main/pr-7-4f1c9a7b]
merge_group.base_ref: [refs/heads/main]
workflow_run.event: [push, pull_request, merge_group]
