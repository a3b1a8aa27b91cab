# Realistic replies whose fields fit together, by tool and request. `reply` is merged into the usual reply, and each
# item of a list into that list's first item. `(absent)` removes a field. `params` are added to the smallest call.
get_repo: &repository
  renamed: {reply: {name: new-name, full_name: new-org/new-name, owner: {login: new-org}}}
  as-asked: {reply: {name: Hello_World.js, full_name: octo-org/Hello_World.js, owner: {login: octo-org}}}
  archived: {reply: {archived: true, permissions: {admin: false, push: false, pull: true}}}
  empty: {reply: {size: 0, language: null, description: null, license: null, topics: []}}
  private-fork: {reply: {private: true, visibility: private, fork: true, parent: {name: upstream}, source: {name: origin}}}
create_repo: *repository
fork_repo: *repository
list_repos:
  mixed: {reply: [{archived: true}, {fork: true}, {private: true, visibility: private}, {disabled: true}, {is_template: true, size: 0}], params: {type: owner}}
search_repositories: &search
  timed-out: {reply: {incomplete_results: true, total_count: 4000}}
  timed-out-with-nothing: {reply: {incomplete_results: true, total_count: 0, items: []}}
  past-the-thousandth: {reply: {total_count: 52000, items: [{score: 0.5}, {score: 31.25}, {score: 1}]}, params: {page: 10, limit: 100}}
search_code: *search
search_issues_pull_requests:
  <<: *search
  both-kinds: &both
    reply:
      items:
        - {state: closed, state_reason: not_planned, pull_request: (absent), user: &bot {login: "dependabot[bot]", type: Bot}}
        - {state: closed, draft: false, pull_request: {merged_at: &then "2026-03-14T16:42:31Z"}}
        - {state: open, draft: true, pull_request: {merged_at: null}, user: null}
  both-kinds-for-issues: {<<: *both, params: {type: issue, state: open}}
  both-kinds-for-pulls: {<<: *both, params: {type: pr, state: closed}}

get_issue: &issue
  is-a-pull-request: {reply: {pull_request: {merged_at: *then}, draft: false, state: closed}}
  transferred: {reply: {number: 9001, repository_url: "https://api.github.com/repos/new-org/new-name"}}
  as-asked: {reply: {number: 17, title: Crash on start, assignees: [{login: triage-bot}, {login: build-bot}]}}
  not-planned: {reply: {state: closed, state_reason: not_planned, closed_at: *then, locked: true, active_lock_reason: spam, closed_by: *bot}}
  # Without push access GitHub drops these from a write, and says nothing.
  changes-dropped: {reply: {assignees: [], labels: [], milestone: null, body: null}, params: {labels: [bug], assignees: [triage-bot], milestone: 3}}
create_issue: *issue
update_issue: *issue
add_issue_assignees: *issue
remove_issue_assignees: *issue
list_issues:
  mixed: {reply: [{user: *bot}, {state: closed, state_reason: duplicate}, {locked: true}, {user: null, body: null}, {html_url: "https://github.com/o/pull/issues/7"}], params: {state: all}}
  labels-as-names: {reply: [{labels: [bug, {name: Bug}]}], params: {labels: [bug]}}
add_issue_labels: &labels
  in-another-case: {reply: [{name: Bug}, {name: help wanted}, {name: bug}]}
remove_issue_label: *labels
list_issue_comments:
  mixed: {reply: [{user: *bot, performed_via_github_app: {slug: dependabot}}, {minimized: {reason: spam}}, {user: null}, {body: "+1"}, {body: "+1"}]}

get_pull_request: &pull
  still-computing: {reply: {state: open, merged: false, mergeable: null, rebaseable: null, mergeable_state: unknown}}
  conflicts: {reply: {state: open, mergeable: false, mergeable_state: dirty}}
  draft: {reply: {state: open, draft: true, mergeable: true, mergeable_state: draft}}
  merged: {reply: {state: closed, merged: true, merged_at: *then, closed_at: *then, merged_by: *bot, mergeable: null, mergeable_state: unknown}}
  abandoned: {reply: {state: closed, merged: false, merged_at: null, closed_at: *then, user: {login: ghost}}}
  from-a-fork: {reply: {head: {label: "fork-org:main", ref: main, repo: {fork: true, full_name: fork-org/hello}}, maintainer_can_modify: true}}
  huge: {reply: {changed_files: 3001, commits: 251, additions: 100000, auto_merge: {merge_method: squash}}}
create_pull_request: *pull
update_pull_request: *pull
list_pull_requests:
  mixed:
    params: {state: all}
    reply:
      - {state: closed, merged_at: *then, closed_at: *then}
      - {state: closed, merged_at: null, closed_at: *then}
      - {draft: true, user: *bot}
      - {user: null, head: {label: "fork-org:main", ref: main, repo: {fork: true}}}
get_pull_request_files:
  mixed:
    reply:
      - {filename: logo.png, status: added, patch: (absent), additions: 0, deletions: 0, changes: 0}
      - {filename: b.py, previous_filename: a.py, status: renamed, patch: (absent), additions: 0, deletions: 0, changes: 0}
      - {filename: yarn.lock, patch: (absent), additions: 40000, changes: 40001}
      - {filename: old.py, status: removed, additions: 0}
      - {filename: vendor/lib, patch: "@@ -1 +1 @@\n-Subproject commit 4f1c9a7b\n+Subproject commit b83e5d10"}
create_pr_review:
  pending: {reply: &pending {state: PENDING, submitted_at: (absent), body: ""}}
  only-a-comment: {reply: {state: COMMENTED}, params: {event: APPROVE}}
get_pull_request_reviews:
  one-reviewer-changes-their-mind:
    reply: [{id: 1, state: CHANGES_REQUESTED}, {id: 2, state: COMMENTED, body: ""}, {id: 3, state: DISMISSED}, {id: 4, state: APPROVED, body: ""}, *pending, {user: *bot}]
list_pull_request_comments:
  threads:
    reply:
      - {id: 1, in_reply_to_id: (absent), line: (absent), position: (absent), original_line: 8}
      - {id: 2, in_reply_to_id: (absent), subject_type: file}
      - {id: 3, in_reply_to_id: 1, user: *bot}
      - {id: 4, in_reply_to_id: 99, start_line: 3, line: 8, start_side: LEFT, side: RIGHT}
list_pull_request_review_threads:
  all-resolved:
    reply: {data: {repository: {pullRequest: {reviewThreads: {nodes: [{isResolved: true}], pageInfo: {hasNextPage: false, endCursor: Y3Vyc29y}}}}}}
  more-after-nothing:
    reply: {data: {repository: {pullRequest: {reviewThreads: {nodes: [], pageInfo: {hasNextPage: true}}}}}}
  one-hidden:
    reply: {data: {repository: {pullRequest: {reviewThreads: {nodes: [{id: a}, null, {id: b}]}}}}}
merge_pull_request:
  not-merged: {reply: {merged: false, message: Pull Request is not mergeable}}
get_combined_status:
  # This is the reply for a repository that uses only check runs.
  no-statuses: {reply: {state: pending, total_count: 0, statuses: []}}
  retried: {reply: {state: success, total_count: 2, statuses: [{id: 1, state: failure}, {id: 2, state: success}]}}
  failing: {reply: {state: failure, total_count: 45, statuses: [{state: pending, context: a}, {state: error, context: b, target_url: null}]}}

get_authenticated_user:
  no-public-email: {reply: {name: null, email: null, two_factor_authentication: false, plan: {name: free}}}
list_branches:
  mixed: {reply: [{name: z, protected: false}, {name: dependabot/pip/a-2}, {name: main, protected: true}, {name: gh-pages}], params: {protected: true}}
create_branch/look-up:
  annotated-tag: {reply: {ref: refs/tags/v1.2.0, object: {type: tag}}, params: {from_ref: tags/v1.2.0}}
  light-tag: {reply: {ref: refs/tags/v1.2.0, object: {type: commit}}, params: {from_ref: refs/tags/v1.2.0}}
  renamed-branch: {reply: {ref: refs/heads/main}, params: {from_ref: master}}
get_file_content:
  over-1-MB: {reply: {encoding: none, content: "", size: 5242880}}
  symlink: {reply: {type: symlink, target: ../README.md, size: 12}}
  submodule: {reply: {type: submodule, submodule_git_url: "git://github.com/octo-org/lib.git", size: 0, download_url: null}}
  folder:
    reply:
      - {type: file, name: README.md, content: (absent)}
      - {type: dir, name: .github, size: 0, download_url: null, content: (absent)}
      - {type: symlink, name: latest, content: (absent)}
      - {type: file, name: lib, size: 0, download_url: null, content: (absent)}
      - {type: dir, name: node_modules, size: 0, download_url: null, content: (absent)}
create_or_update_file:
  nothing-changed: {reply: {content: {sha: &blob 95b966ae1c166bd92f8ae7d1c313e738c731dfc3}}, params: {sha: *blob}}
  first-commit: {reply: {commit: {parents: [], verification: {verified: false, reason: unsigned, signature: null}}}}
list_releases:
  mixed: {reply: [&draft {draft: true, published_at: null, name: "", body: null}, {tag_name: v1.9.0}, {tag_name: v2.0.0-rc.1, prerelease: true}, {tag_name: v1.10.0, assets: []}]}
create_release:
  untagged-draft: {reply: {<<: *draft, html_url: "https://github.com/o/r/releases/tag/untagged-4f1c9a7b"}, params: {draft: true}}

get_workflow_runs:
  mixed:
    reply:
      workflow_runs:
        - {id: 3, status: queued, conclusion: null, pull_requests: []}
        - {id: 2, status: completed, conclusion: failure, run_attempt: 2, previous_attempt_url: "https://api.github.com/attempts/1"}
        - {id: 4, status: completed, conclusion: skipped, actor: *bot}
        - {id: 1, status: in_progress, conclusion: null, head_commit: null}
get_workflow_run_jobs:
  mixed:
    params: {filter: all}
    reply:
      jobs:
        - {id: 1, run_attempt: 1, conclusion: failure, steps: [{conclusion: success}, {number: 2, conclusion: failure}, {number: 9, conclusion: skipped}]}
        - {id: 2, run_attempt: 2, conclusion: success, steps: [{conclusion: success}]}
        - {id: 3, status: queued, conclusion: null, completed_at: null, runner_id: null, runner_name: null, steps: []}
        - {id: 4, status: in_progress, conclusion: null, completed_at: null, steps: [{status: in_progress, conclusion: null, completed_at: null}]}
        - {id: 5, conclusion: skipped, steps: []}
get_workflow_run_artifacts:
  mixed: {reply: {artifacts: [{id: 1, expired: true, expires_at: "2020-01-01T00:00:00Z"}, {id: 2, expired: false, expires_at: "2099-01-01T00:00:00Z"}, {id: 3, size_in_bytes: 0}]}}

handle_webhook:
  branch-deleted:
    headers: &push {X-GitHub-Event: push}
    reply: {ref: refs/heads/old, deleted: true, after: "0000000000000000000000000000000000000000", commits: [], head_commit: null}
  forced-push:
    headers: *push
    reply: {ref: refs/tags/v1, forced: true, pusher: {email: quill@example.com}, commits: [&commit {message: "Fix\n\n[skip ci]\n", added: [], distinct: false}, *commit]}
  ping:
    headers: {X-GitHub-Event: ping}
    reply: {zen: Keep it simple., hook: {config: {secret: "********", insecure_ssl: "0"}}, repository: (absent)}
  bot-comment:
    reply: {action: created, sender: *bot, installation: {id: 7}, issue: {number: 5, pull_request: {merged_at: null}}, comment: {body: "/rerun\r\n", user: *bot}}
  edited:
    headers: {X-GitHub-Event: issues}
    reply: {action: edited, changes: {body: {from: "old\r\n"}}, issue: {number: 5, body: null}, organization: {login: octo-org}, enterprise: {id: 1}}
  merged:
    headers: &pull_request {X-GitHub-Event: pull_request}
    reply: {action: closed, number: 5, pull_request: {number: 5, state: closed, merged: true, draft: false, head: {ref: refs/heads/a, repo: null}, base: {ref: main}}}
  draft-from-a-bot:
    headers: *pull_request
    reply: {action: opened, number: 5, sender: *bot, pull_request: {number: 5, state: open, merged: null, draft: true}}
  review:
    headers: {X-GitHub-Event: pull_request_review}
    reply: {action: submitted, review: {state: changes_requested, body: null}, pull_request: {number: 5, state: open}}
  review-comment:
    headers: {X-GitHub-Event: pull_request_review_comment}
    reply: {action: created, comment: {body: "```suggestion\r\n```", user: null, in_reply_to_id: 1}, pull_request: {number: 5}}
  check-running:
    headers: &check_run {X-GitHub-Event: check_run}
    reply: {action: created, check_run: {status: in_progress, conclusion: null, check_suite: {status: queued}, pull_requests: [{number: 5}]}}
  check-timed-out:
    headers: *check_run
    reply: {action: completed, check_run: {status: completed, conclusion: timed_out, output: {text: "\e[31mlate\e[0m"}}}
  suite-skipped:
    headers: {X-GitHub-Event: check_suite}
    reply: {action: completed, check_suite: {status: completed, conclusion: skipped, head_branch: main, pull_requests: [{number: 5}]}}
  status-error: {headers: &commit_status {X-GitHub-Event: status}, reply: {state: error, context: ci, branches: [{name: main}]}}
  status-pending: {headers: *commit_status, reply: {state: pending, description: null}}
  run-failed:
    headers: {X-GitHub-Event: workflow_run}
    reply: {action: completed, workflow_run: {status: completed, conclusion: failure, head_branch: main, pull_requests: [{number: 5}]}}
  discussion:
    headers: {X-GitHub-Event: discussion_comment}
    reply: {action: created, discussion: {number: 5}, comment: {body: " Thanks ", user: {login: Quill}}}
  dispatch:
    headers: {X-GitHub-Event: repository_dispatch}
    reply: {action: Deploy to staging.eu, client_payload: {token: a, password: b, id: 9007199254740993}}
