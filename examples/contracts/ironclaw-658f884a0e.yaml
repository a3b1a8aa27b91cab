# Upstream's component at 658f884a0e: 34 tools, few filters, and every listing passed on whole.
version: 1
name: ironclaw-658f884a0e
groups:
  paging:
    page: {max: 100}
  pull:
    pr_number: {aliases: null}
tools:
  # Later releases brought these.
  get_authenticated_user: null
  update_issue: null
  add_issue_labels: null
  remove_issue_label: null
  add_issue_assignees: null
  remove_issue_assignees: null
  update_pull_request: null
  list_pull_request_review_threads: null
  resolve_review_thread: null
  unresolve_review_thread: null
  get_workflow_run_jobs: null
  get_job_logs: null
  get_workflow_run_artifacts: null
  rerun_failed_workflow_run_jobs: null
  rerun_workflow_job: null

  list_issues:
    behaviour: null  # one request, and pull requests stay in the list
    fields: {labels: null, assignee: null, milestone: null, page: {max: 100}}
  create_issue:
    fields: {milestone: null, assignees: null}
  list_pull_requests:
    keeps: null
    fields: {head: null, base: null, sort: null, direction: null}
  create_pull_request:
    needs_one_of: null
    fields: {title: {required: true}, issue: null, head_repo: null, maintainer_can_modify: null}
  get_pull_request_files:
    groups: [repo, pull]
  create_pr_review:
    fields: {commit_id: null, comments: null}
  list_pull_request_comments:
    fields: {sort: null, direction: null, since: null}
  merge_pull_request:
    fields: {sha: null}
  list_repos:
    paths: ["/users/{username}/repos"]
    fields:
      type: null
      username: {required: true, max: 100, rule: segment, code: Invalid username, example: octocat}
  search_issues_pull_requests:
    keeps: null
    envelope: null
    fields:
      sort: {values: [comments, created, updated]}
  get_workflow_runs:
    fields: {actor: null, branch: null, event: null, status: null, created: null, exclude_pull_requests: null,
             check_suite_id: null, head_sha: null}
