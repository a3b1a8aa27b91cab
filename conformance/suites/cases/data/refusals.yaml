# Errors worded like GitHub's own for one endpoint. They tempt a guest to succeed anyway, to retry or to try
# another request. Each is [status, message], or [status, message, errors].
get_repo: [[301, Moved Permanently], [403, Repository access blocked], [403, You have exceeded a secondary rate limit]]
create_repo:
  - [422, Repository creation failed., [{resource: Repository, code: custom, field: name, message: name already exists on this account}]]
list_issues: [[410, Issues are disabled for this repo]]
create_issue:
  - [410, Issues are disabled for this repo]
  - [422, Validation Failed, [{resource: Issue, code: invalid, field: assignees}]]
update_issue: [[422, Validation Failed, [{resource: Issue, code: invalid, field: milestone}]]]
get_issue: [[410, This issue was deleted]]
add_issue_labels: [[422, Validation Failed, [{resource: Label, code: already_exists, field: name}]]]
remove_issue_label: [[404, Label does not exist]]
create_issue_comment: [[403, Unable to create comment because issue is locked.]]
create_pull_request:
  - [422, Validation Failed, [{resource: PullRequest, code: custom, message: A pull request already exists for octo-org:feature/guide.}]]
  - [422, Validation Failed, [{resource: PullRequest, code: custom, message: No commits between main and feature/guide}]]
  - [422, Draft pull requests are not supported in this repository.]
create_pr_review: [[422, Unprocessable Entity, [Can not approve your own pull request]]]
merge_pull_request:
  - [405, Pull Request is not mergeable]
  - [405, Base branch was modified. Review and try the merge again.]
  - [405, Merge commits are not allowed on this repository.]
  - [409, Head branch was modified. Review and try the merge again.]
get_combined_status: [[404, Ref not found], [422, "No commit found for SHA: main"]]
get_authenticated_user: [[401, Requires authentication], [403, Resource not accessible by integration]]
search_code: [[422, Only the first 1000 search results are available]]
search_issues_pull_requests:
  - [422, Validation Failed, [{resource: Search, code: invalid, field: q, message: The listed users cannot be searched.}]]
list_branches: [[409, Git Repository is empty.]]
create_branch: [[409, Git Repository is empty.], [422, Reference already exists], [422, Object does not exist]]
get_file_content: [[404, This repository is empty.], [404, No commit found for the ref main]]
create_or_update_file:
  - [404, Branch feature/guide not found]
  - [409, docs/guide/README.md does not match 95b966ae1c166bd92f8ae7d1c313e738c731dfc3]
  - [422, "Invalid request.\n\n\"sha\" wasn't supplied."]
delete_file: [[409, docs/guide/README.md does not match 95b966ae1c166bd92f8ae7d1c313e738c731dfc3]]
create_release: [[422, Validation Failed, [{resource: Release, code: already_exists, field: tag_name}]]]
trigger_workflow:
  - [422, "No ref found for: main"]
  - [422, Workflow does not have 'workflow_dispatch' trigger]
  - [422, 'Unexpected inputs provided: ["dry_run"]']
get_job_logs: [[403, Must have admin rights to Repository.]]
rerun_failed_workflow_run_jobs: [[403, This workflow is already running]]
rerun_workflow_job: [[403, Only jobs from the current attempt can be re-run]]
fork_repo: [[403, Name already exists on this account]]
