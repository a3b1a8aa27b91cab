# The work that the tools exist for. Each step takes what it needs from the steps before it.
version: 1
cases:
  - id: workflows/from-a-branch-to-a-merge
    steps:
      - {id: repo, tool: get_repo, params: &repo {owner: lantern-works, repo: tide-tables}}
      - id: branch
        tool: create_branch
        params: {<<: *repo, branch: fix/utc-times, from_ref: &main {$from: repo.default_branch}}
      - {id: file, tool: get_file_content, params: {<<: *repo, path: docs/ports.md, ref: &branch {$from: branch.ref}}}
      - id: commit
        tool: create_or_update_file
        params: &edit {<<: *repo, path: docs/ports.md, message: List the ports, content: "# Ports\n", branch: *branch, sha: {$from: file.sha}}
      # Without `sha` and `branch`, a guest must not supply those that it has seen.
      - tool: create_or_update_file
        params: {<<: *repo, path: docs/ports.md, message: List the ports, content: "# Ports\n"}
        exchanges: [{reply: {status: 422, json: {message: "Invalid request.\n\n\"sha\" wasn't supplied.", documentation_url: "https://docs.github.com/rest"}}}]
      - {tool: create_or_update_file, params: {<<: *edit, sha: {$from: commit.content.sha}}}
      - {tool: get_file_content, params: {<<: *repo, path: docs/ports.md}}
      - id: pull
        tool: create_pull_request
        params: {<<: *repo, title: List the ports, head: fix/utc-times, base: *main}
      - {id: files, tool: get_pull_request_files, params: &pull {<<: *repo, pr_number: {$from: pull.number}}}
      - tool: create_pr_review
        params:
          <<: *pull
          event: REQUEST_CHANGES
          body: One remark.
          comments: [{path: {$from: files.0.filename}, body: Sort these., line: 3, side: RIGHT}]
      - {id: remarks, tool: list_pull_request_comments, params: *pull}
      - {tool: reply_pull_request_comment, params: {<<: *pull, comment_id: {$from: remarks.0.id}, body: Done.}}
      - {id: threads, tool: list_pull_request_review_threads, params: *pull}
      - tool: list_pull_request_review_threads
        params: {<<: *pull, after: {$from: threads.data.repository.pullRequest.reviewThreads.pageInfo.endCursor}}
      - {tool: resolve_review_thread, params: &thread {thread_id: {$from: threads.data.repository.pullRequest.reviewThreads.nodes.0.id}}}
      - {tool: unresolve_review_thread, params: *thread}
      - {tool: resolve_review_thread, params: *thread}
      - {tool: create_pr_review, params: {<<: *pull, event: APPROVE, body: Looks good.}}
      - {id: latest, tool: get_pull_request, params: *pull}
      - {tool: get_combined_status, params: {<<: *repo, ref: &head {$from: latest.head.sha}}}
      - tool: merge_pull_request
        params: *pull
        exchanges: [{reply: {status: 405, json: {message: Base branch was modified. Review and try the merge again.}}}]
      - {id: merge, tool: merge_pull_request, params: {<<: *pull, merge_method: squash, sha: *head}}
      - {tool: get_pull_request, params: *pull}
      - {tool: create_release, params: {<<: *repo, tag_name: v1.5.0, target_commitish: {$from: merge.sha}}}
      - {tool: create_branch, params: {<<: *repo, branch: fix/more-ports, from_ref: *branch}}

  - id: workflows/from-a-trigger-to-a-rerun
    steps:
      - {tool: trigger_workflow, params: &trigger {<<: *repo, workflow_id: ci.yml, ref: main, inputs: {suite: all}}}
      - tool: get_workflow_runs
        params: &runs {<<: *repo, workflow_id: ci.yml, branch: main, event: workflow_dispatch}
        exchanges: [{reply: {json: {total_count: 0, workflow_runs: []}}}]
      - {id: runs, tool: get_workflow_runs, params: *runs}
      - {id: jobs, tool: get_workflow_run_jobs, params: &run {<<: *repo, run_id: {$from: runs.workflow_runs.0.id}}}
      - tool: get_job_logs
        params: &job {<<: *repo, job_id: {$from: jobs.jobs.0.id}}
        exchanges: [{reply: {fixture: error_404}}]
      - {tool: get_job_logs, params: *job, exchanges: [{reply: {text: "Run tox\n"}}]}
      - {tool: get_job_logs, params: *job, exchanges: [{reply: {text: "Run tox\n##[error]Process completed with exit code 1.\n"}}]}
      - {tool: rerun_workflow_job, params: {<<: *job, enable_debug_logging: true}}
      - {tool: get_workflow_run_jobs, params: *run}
      - {tool: rerun_failed_workflow_run_jobs, params: *run}
      - {tool: get_job_logs, params: *job}
      - {tool: get_workflow_run_artifacts, params: *run}
      - {tool: trigger_workflow, params: *trigger}

  - id: workflows/from-a-delivery-to-a-closed-issue
    steps:
      - {id: me, tool: get_authenticated_user}
      - {id: issue, tool: create_issue, params: {<<: *repo, title: High tide is an hour late}}
      - &delivery
        tool: handle_webhook
        params:
          webhook:
            headers: {X-GitHub-Event: issue_comment, X-GitHub-Delivery: 72d3162e-cc78-11e3-81ab-4c9367dc0958}
            body_json: {action: created, issue: {number: &number {$from: issue.number}}, sender: {login: &me {$from: me.login}}}
      - *delivery
      - {tool: search_issues, params: {author: "@me", query: tide}}
      - {tool: add_issue_assignees, params: {<<: &issue {<<: *repo, issue_number: *number}, assignees: [*me]}}
      - &label {tool: add_issue_labels, params: {<<: *issue, labels: [bug]}}
      - &comment {tool: create_issue_comment, params: {<<: *issue, body: I am on it.}}
      - {tool: list_issue_comments, params: *issue}
      - {<<: *comment, tool: comment_issue}
      - {tool: remove_issue_label, params: {<<: *issue, name: bug}}
      - *label
      - {tool: update_issue, params: {<<: *issue, state: closed}}
      - {tool: list_issues, params: *repo}
      - *comment
