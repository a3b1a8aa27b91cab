# The tools that sequences across tools are made of, where the contract has them. They are written out, so
# that no check's input changes when a contract gains a tool.
[get_repo, create_repo, list_issues, create_issue, update_issue, add_issue_labels, remove_issue_label,
 add_issue_assignees, remove_issue_assignees, get_issue, list_issue_comments, create_issue_comment, comment_issue,
 list_pull_requests, create_pull_request, update_pull_request, get_pull_request, get_pull_request_files,
 create_pr_review, list_pull_request_comments, reply_pull_request_comment, get_pull_request_reviews,
 list_pull_request_review_threads, resolve_review_thread, unresolve_review_thread, get_combined_status,
 merge_pull_request, get_authenticated_user, list_repos, search_repositories, search_code,
 search_issues_pull_requests, search_issues, list_branches, create_branch, get_file_content, create_or_update_file,
 delete_file, list_releases, create_release, trigger_workflow, get_workflow_runs, get_workflow_run_jobs,
 get_job_logs, get_workflow_run_artifacts, rerun_failed_workflow_run_jobs, rerun_workflow_job, fork_repo,
 handle_webhook]
