# What the suite knows about particular built-in tools. No code in the suite names a tool.

# Some checks are slow, or show the same in every tool. Only the tools listed here get them.
sampled:
  over-1-MiB: [get_job_logs, get_file_content, get_pull_request_files, list_issues]
  every-status: [get_repo]
  message-lengths: [get_authenticated_user]
  large-listings: [list_pull_requests]
  # A recorded error from an endpoint that no tool uses is replayed to one of these.
  stray-read-errors: [get_repo]
  stray-write-errors: [create_issue]
  # The tools that get each family of a host's safety scenarios.
  reads: [get_repo]
  listings: [list_releases]
  compacted: [list_pull_requests]
  writes: [create_issue]
  other-writes: [update_issue, merge_pull_request, delete_file]
  bodiless-writes: [remove_issue_label]
  mutations: [resolve_review_thread]

# GitHub's endpoint has these params and the tool does not, so a lax guest may pass them on.
github_fields:
  list_issues: {direction: asc, since: "2026-01-02T03:04:05Z"}
  list_issue_comments: {since: "2026-01-02T03:04:05Z"}
  list_repos: {direction: asc, since: "2026-01-02T03:04:05Z"}
  create_issue: {assignee: a}
  update_issue: {assignee: a, state_reason: completed}
  update_pull_request: {draft: true, labels: [a]}
  get_file_content: {branch: a}
