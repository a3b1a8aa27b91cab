# The built-in contract, in the format of docs/change-the-contract.md.
# A field is a string of 1 to 65,536 characters under the text rule unless it says otherwise.
# `min` and `max` are the input schema's limits: characters, items or value. `rule` is the guest's own check.
# Examples differ from one another within a tool, to catch a guest that swaps two values.

version: 1
name: ironclaw-github-0.2.8
api_root: https://api.github.com
headers: {Accept: application/vnd.github+json, X-GitHub-Api-Version: 2026-03-10}
# What HTTP clients and tracers add. None of it changes what GitHub does or answers.
extra_headers: [accept-charset, accept-encoding, accept-language, baggage, cache-control, connection, content-length,
                date, keep-alive, pragma, proxy-connection, sec-fetch-mode, te, traceparent, tracestate,
                transfer-encoding, x-correlation-id, x-request-id]

# As much of GitHub's schema as the operations below touch; a test holds it against the whole.
graphql_schema: |
  type Query { repository(owner: String!, name: String!): Repository }
  type Repository { pullRequest(number: Int!): PullRequest }
  type PullRequest { reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection! }
  type PullRequestReviewThreadConnection { nodes: [PullRequestReviewThread] pageInfo: PageInfo! }
  interface Node { id: ID! }
  type PullRequestReviewThread implements Node { id: ID! isResolved: Boolean! }
  type PageInfo { hasNextPage: Boolean! endCursor: String }
  type Mutation {
    resolveReviewThread(input: ResolveReviewThreadInput!): ResolveReviewThreadPayload
    unresolveReviewThread(input: UnresolveReviewThreadInput!): UnresolveReviewThreadPayload
  }
  input ResolveReviewThreadInput { threadId: ID! }
  input UnresolveReviewThreadInput { threadId: ID! }
  type ResolveReviewThreadPayload { thread: PullRequestReviewThread }
  type UnresolveReviewThreadPayload { thread: PullRequestReviewThread }

groups:
  repo:
    owner: {required: true, max: 100, rule: segment, form: name, code: Invalid owner or repo name, example: octo-org}
    repo: {required: true, max: 100, rule: segment, form: name, code: Invalid owner or repo name, example: Hello_World.js}
  issue:
    issue_number: {type: integer, required: true, example: 17}
  pull:
    pr_number: {type: integer, required: true, aliases: [number, pull_number], example: 42}
  run:
    run_id: {type: integer, bits: 64, required: true, example: 30433642001}
  job:
    job_id: {type: integer, bits: 64, required: true, example: 39944449602}
  paging:
    page: {type: integer, rule: page, example: 2}
    limit: &limit {type: integer, rule: limit, max: 100, default: 30, sent_as: per_page, example: 5}
  order:
    order: {type: enum, values: [asc, desc], code: "Invalid order: must be 'asc' or 'desc'"}
  thread:
    thread_id: {required: true, rule: thread_id, example: PRRT_kwDOAbc123}
  commit:
    path: {required: true, rule: path, example: docs/guide/README.md}
    message: {required: true, example: Update the guide}
    branch: {min: 0, max: 255, rule: ref, example: feature/guide}
    committer: &identity
      type: object
      example: {name: Build Bot, email: build@example.com}
      fields:
        name: {required: true, example: Build Bot}
        email: {required: true, max: 320, example: build@example.com}
    author: {<<: *identity, example: {name: Docs Bot, email: docs@example.com}}

tools:
  get_repo: {access: read, method: GET, paths: ["/repos/{owner}/{repo}"], groups: [repo]}

  create_repo:
    access: write
    method: POST
    paths: ["/orgs/{org}/repos", /user/repos]
    fields:
      name: {required: true, max: 100, rule: segment, also_text: true, code: Invalid repository name, example: new-repo}
      description: {min: 0, example: A new repository}
      private: {type: boolean, default: false}
      auto_init: {type: boolean, default: false}
      gitignore_template: {min: 0, max: 100, example: Python}
      license_template: {min: 0, max: 100, example: mit}
      org: {min: 0, max: 100, rule: segment, code: Invalid org name, example: octo-org}

  list_issues:
    access: read
    behaviour: issue_scan
    method: GET
    paths: ["/repos/{owner}/{repo}/issues"]
    groups: [repo]
    fields:
      state: &state_filter {type: enum, values: [open, closed, all], default: open, code: invalid_state}
      labels: &labels {type: names, min: 0, max: 100, example: [bug, help wanted]}
      assignee: {max: 100, example: triage-bot}
      milestone: {rule: milestone_filter, form: milestone, example: "3"}
      page: {type: integer, rule: page, max: 10, example: 2}
      limit: *limit

  create_issue:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/issues"]
    groups: [repo]
    fields:
      title: {required: true, example: Crash on start}
      body: &optional_body {min: 0, example: "Steps:\n1. Start it"}
      milestone: {type: integer, rule: milestone, example: 3}
      labels: *labels
      assignees: &assignees {type: names, min: 0, max: 100, example: [triage-bot, build-bot]}

  update_issue:
    access: write
    method: PATCH
    paths: ["/repos/{owner}/{repo}/issues/{issue_number}"]
    groups: [repo, issue]
    needs_one_of: [title, body, state, milestone, labels, assignees]
    fields:
      title: {example: Crash on start}
      body: {<<: *optional_body, sends_null: true}
      state: &state {type: enum, values: [open, closed]}
      milestone: {type: integer, rule: milestone, sends_null: true, example: 3}
      labels: *labels
      assignees: *assignees

  add_issue_labels:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/issues/{issue_number}/labels"]
    groups: [repo, issue]
    fields:
      labels: {<<: *labels, required: true, min: 1}

  remove_issue_label:
    access: write
    method: DELETE
    sends_body: false
    paths: ["/repos/{owner}/{repo}/issues/{issue_number}/labels/{name}"]
    groups: [repo, issue]
    fields:
      name: {required: true, max: 100, rule: label, example: bug}

  add_issue_assignees:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/issues/{issue_number}/assignees"]
    groups: [repo, issue]
    fields:
      assignees: {<<: *assignees, required: true, min: 1, max: 10}

  remove_issue_assignees:
    access: write
    method: DELETE
    paths: ["/repos/{owner}/{repo}/issues/{issue_number}/assignees"]
    groups: [repo, issue]
    fields:
      assignees: {<<: *assignees, required: true, min: 1}

  get_issue: {access: read, method: GET, paths: ["/repos/{owner}/{repo}/issues/{issue_number}"], groups: [repo, issue]}

  list_issue_comments:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/issues/{issue_number}/comments"]
    groups: [repo, issue, paging]

  create_issue_comment:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/issues/{issue_number}/comments"]
    groups: [repo, issue]
    fields:
      body: &body {required: true, example: Looks good.}

  comment_issue: {alias_of: create_issue_comment}

  list_pull_requests:
    access: read
    keeps: [number, title, state, draft, locked, html_url, created_at, updated_at, closed_at, author_association,
            "user?.login", "labels[].name", "assignees[].login", "milestone?.title",
            merged_at, "requested_reviewers[].login", "requested_teams[].slug", head.ref, head.sha, base.ref, base.sha]
    method: GET
    paths: ["/repos/{owner}/{repo}/pulls"]
    groups: [repo, paging]
    fields:
      state: *state_filter
      head: {example: "octo-org:feature/guide"}
      base: {example: main}
      sort: {type: enum, values: [created, updated, popularity, long-running], code: invalid_sort}
      direction: {type: enum, values: [asc, desc], code: invalid_direction}

  create_pull_request:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/pulls"]
    groups: [repo]
    needs_one_of: [title, issue]
    fields:
      title: {empty_counts: false, example: Add a guide}
      head: {required: true, max: 255, example: feature/guide}
      base: {required: true, max: 255, example: main}
      body: *optional_body
      issue: {type: integer, example: 17}
      head_repo: {max: 100, rule: segment, code: Invalid repository name, example: hello-fork}
      maintainer_can_modify: {type: boolean}
      draft: {type: boolean, default: false}

  update_pull_request:
    access: write
    method: PATCH
    paths: ["/repos/{owner}/{repo}/pulls/{pr_number}"]
    groups: [repo, pull]
    needs_one_of: [title, body, state, base, maintainer_can_modify]
    fields:
      title: {example: Add a guide}
      body: *optional_body
      state: *state
      base: {max: 255, example: main}
      maintainer_can_modify: {type: boolean}

  get_pull_request: {access: read, method: GET, paths: ["/repos/{owner}/{repo}/pulls/{pr_number}"], groups: [repo, pull]}

  get_pull_request_files:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/pulls/{pr_number}/files"]
    groups: [repo, pull, paging]

  create_pr_review:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/pulls/{pr_number}/reviews"]
    groups: [repo, pull]
    fields:
      body: *body
      event: {type: enum, required: true, values: [APPROVE, REQUEST_CHANGES, COMMENT]}
      commit_id: {max: 100, example: ecdd80bb57125d7ba9641ffaa4d7d2c19d3f3091}
      comments:
        type: comments
        max: 100
        example:
          - {path: README.md, body: One place., position: 4}
          - {path: src/app.py, body: One line., line: 8, side: LEFT}
          - {path: src/lib/util.py, body: A range., line: 12, side: RIGHT, start_line: 9, start_side: LEFT}
        fields:
          path: {required: true, max: 1024, rule: path, example: src/app.py}
          body: {required: true, example: A remark.}
          position: {type: integer, example: 4}
          line: {type: integer, example: 12}
          side: {type: enum, values: [LEFT, RIGHT]}
          start_line: {type: integer, example: 9}
          start_side: {type: enum, values: [LEFT, RIGHT]}

  list_pull_request_comments:
    access: read
    differences:
      query.since: GitHub takes a date-time, and a guest sends any string on.
    method: GET
    paths: ["/repos/{owner}/{repo}/pulls/{pr_number}/comments"]
    groups: [repo, pull, paging]
    fields:
      sort: {type: enum, values: [created, updated]}
      direction: &direction {type: enum, values: [asc, desc]}
      since: {max: 100, form: date-time, example: "2026-01-02T03:04:05+01:00"}

  reply_pull_request_comment:
    access: write
    differences:
      path.comment_id: &unsigned GitHub takes a signed integer, and a guest sends any unsigned one on.
    method: POST
    paths: ["/repos/{owner}/{repo}/pulls/{pr_number}/comments/{comment_id}/replies"]
    groups: [repo, pull]
    fields:
      comment_id: {type: integer, bits: 64, required: true, example: 5123456789}
      body: *body

  get_pull_request_reviews:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/pulls/{pr_number}/reviews"]
    groups: [repo, pull, paging]

  list_pull_request_review_threads:
    access: read
    differences:
      variables.pr_number: *unsigned
    groups: [repo, pull]
    fields:
      first: {type: integer, rule: limit, max: 100, default: 30, example: 5}
      after: {example: "Y3Vyc29yOnYyOpK0MjAyNg=="}
    graphql: >-
      query($owner: String!, $repo: String!, $pr_number: Int!, $first: Int!, $after: String) {
      repository(owner: $owner, name: $repo) { pullRequest(number: $pr_number) {
      reviewThreads(first: $first, after: $after) { nodes { id isResolved } pageInfo { hasNextPage endCursor } } } } }

  resolve_review_thread:
    access: write
    groups: [thread]
    graphql: "mutation($thread_id: ID!) { resolveReviewThread(input: {threadId: $thread_id}) { thread { id isResolved } } }"

  unresolve_review_thread:
    access: write
    groups: [thread]
    graphql: "mutation($thread_id: ID!) { unresolveReviewThread(input: {threadId: $thread_id}) { thread { id isResolved } } }"

  get_combined_status:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/commits/{ref}/status"]
    groups: [repo]
    fields:
      ref: {required: true, max: 255, rule: ref, also_text: true, example: main}

  merge_pull_request:
    access: write
    method: PUT
    paths: ["/repos/{owner}/{repo}/pulls/{pr_number}/merge"]
    groups: [repo, pull]
    fields:
      commit_title: {min: 0, example: Add a guide}
      commit_message: {min: 0, example: It explains the setup.}
      merge_method: {type: enum, values: [merge, squash, rebase], default: merge}
      sha: {form: sha, example: 6dcb09b5b57875f334f61aebed695e2e4193db5e}

  get_authenticated_user: {access: read, method: GET, paths: [/user]}

  list_repos:
    access: read
    method: GET
    paths: [/user/repos]
    groups: [paging]
    fields:
      type: {type: enum, values: [all, owner, public, private, member]}

  search_repositories:
    access: read
    differences:
      query.sort: GitHub lists the orders, and a guest sends any string on.
    method: GET
    paths: [/search/repositories]
    groups: [order, paging]
    fields:
      query: {required: true, max: 512, sent_as: q, example: "tetris language:assembly"}
      sort: {min: 0, form: unbounded, example: stars}

  search_code:
    access: read
    differences:
      query.sort: GitHub has deprecated it and lists one order, and a guest sends any string on.
      query.order: GitHub has deprecated it, and the extension still offers it.
    always_asks: true
    method: GET
    paths: [/search/code]
    groups: [order, paging]
    fields:
      query: {required: true, max: 512, sent_as: q, example: "addClass repo:octo-org/hello"}
      sort: {min: 0, form: unbounded, example: indexed}

  search_issues_pull_requests:
    access: read
    behaviour: issue_search
    differences:
      keeps.assignees: GitHub may send null for this list. A guest may then fail the call, or succeed with any output.
    envelope: {items: items, keeps: [total_count, incomplete_results]}
    keeps: [number, title, state, draft, locked, html_url, created_at, updated_at, closed_at, author_association,
            "user?.login", "labels[].name", "assignees[].login", "milestone?.title",
            state_reason, repository_url, comments, score, "pull_request?.url", pull_request.html_url, pull_request.merged_at]
    method: GET
    paths: [/search/issues]
    groups: [order, paging]
    needs_one_of: [query, repository, repo, author, assignee, involves]
    fields:
      query: {max: 512, rule: search, example: "crash in:title"}
      repository: {min: 3, max: 201, rule: search, example: octo-org/hello}
      owner: {max: 100, rule: search, example: octo-org}
      repo: {max: 201, rule: search, example: octo-org/hello}
      author: {max: 100, rule: search, example: docs-bot}
      assignee: {max: 100, rule: search, example: triage-bot}
      involves: {max: 100, rule: search, example: build-bot}
      state: {type: enum, values: [open, closed], code: invalid_state}
      type: {type: enum, values: [issue, pr], code: invalid_type}
      sort:
        type: enum
        code: invalid_sort
        values: [comments, created, updated, reactions, reactions-+1, reactions--1, reactions-smile,
                 reactions-thinking_face, reactions-heart, reactions-tada, interactions]

  search_issues: {alias_of: search_issues_pull_requests}

  list_branches:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/branches"]
    groups: [repo, paging]
    fields:
      protected: {type: boolean}

  create_branch:
    access: write
    steps:
      - name: look-up
        paths: ["/repos/{owner}/{repo}/git/ref/{from_ref}"]
        fixture: get_ref
        takes:
          sha:
            at: object.sha
            code: Source ref response missing object.sha
            not_json_code: "Invalid GitHub response for source ref: "
      - name: creation
        method: POST
        paths: ["/repos/{owner}/{repo}/git/refs"]
        body: {ref: "{branch}", sha: "{sha}"}
    groups: [repo]
    fields:
      branch: {required: true, max: 255, rule: new_branch, also_text: true, encoding: full_ref, example: feature/guide}
      from_ref: {required: true, max: 255, rule: source_ref, also_text: true, encoding: short_ref, example: main}

  get_file_content:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/contents/{path}"]
    groups: [repo]
    fields:
      path: {required: true, rule: path, example: docs/guide/README.md}
      ref: {min: 0, max: 255, rule: ref, example: release/1.x}

  create_or_update_file:
    access: write
    method: PUT
    paths: ["/repos/{owner}/{repo}/contents/{path}"]
    groups: [repo, commit]
    fields:
      content: {required: true, encoding: base64, example: "# Guide\n"}
      sha: {min: 0, max: 255, example: 95b966ae1c166bd92f8ae7d1c313e738c731dfc3}

  delete_file:
    access: write
    method: DELETE
    paths: ["/repos/{owner}/{repo}/contents/{path}"]
    groups: [repo, commit]
    fields:
      sha: {required: true, max: 255, example: 95b966ae1c166bd92f8ae7d1c313e738c731dfc3}

  list_releases: {access: read, method: GET, paths: ["/repos/{owner}/{repo}/releases"], groups: [repo, paging]}

  create_release:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/releases"]
    groups: [repo]
    fields:
      tag_name: {required: true, max: 255, rule: ref, example: v1.2.0}
      target_commitish: {min: 0, max: 255, rule: ref, example: release/1.x}
      name: {min: 0, example: Version 1.2}
      body: *optional_body
      draft: {type: boolean, default: false}
      prerelease: {type: boolean, default: false}
      generate_release_notes: {type: boolean, default: false}

  trigger_workflow:
    access: write
    differences:
      body.inputs: GitHub takes an object of up to 25 keys, and a guest sends any JSON value on.
    method: POST
    paths: ["/repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches"]
    groups: [repo]
    fields:
      workflow_id: {required: true, max: 255, rule: workflow, example: ci.yml}
      ref: {required: true, max: 255, rule: ref, example: main}
      inputs: {type: any, rule: inputs, example: {environment: staging, dry_run: "true"}}

  get_workflow_runs:
    access: read
    differences:
      query.created: The description calls it a date-time, though its prose says a range. A guest sends any string on.
      query.check_suite_id: *unsigned
    method: GET
    paths: ["/repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs", "/repos/{owner}/{repo}/actions/runs"]
    groups: [repo, paging]
    fields:
      workflow_id: {min: 0, max: 255, rule: workflow, example: ci.yml}
      actor: {max: 100, example: build-bot}
      branch: {max: 255, example: release/1.x}
      event: {max: 100, example: push}
      status:
        type: enum
        values: [completed, action_required, cancelled, failure, neutral, skipped, stale, success, timed_out,
                 in_progress, queued, requested, waiting, pending]
      created: {max: 100, example: ">=2026-01-01"}
      exclude_pull_requests: {type: boolean}
      check_suite_id: {type: integer, bits: 64, example: 41494433123}
      head_sha: {max: 100, example: 6dcb09b5b57875f334f61aebed695e2e4193db5e}

  get_workflow_run_jobs:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/actions/runs/{run_id}/jobs"]
    groups: [repo, run, paging]
    fields:
      filter: {type: enum, values: [latest, all]}

  get_job_logs:
    access: read
    differences:
      path.job_id: *unsigned
    method: GET
    paths: ["/repos/{owner}/{repo}/actions/jobs/{job_id}/logs"]
    groups: [repo, job]
    reply: text
    downloads_from: ["*.blob.core.windows.net"]

  get_workflow_run_artifacts:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/actions/runs/{run_id}/artifacts"]
    groups: [repo, run, paging]
    fields:
      name: {max: 255, example: coverage}
      direction: *direction

  rerun_failed_workflow_run_jobs:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs"]
    groups: [repo, run]
    fields:
      enable_debug_logging: {type: boolean}

  rerun_workflow_job:
    access: write
    differences:
      path.job_id: *unsigned
    method: POST
    paths: ["/repos/{owner}/{repo}/actions/jobs/{job_id}/rerun"]
    groups: [repo, job]
    fields:
      enable_debug_logging: {type: boolean}
      enable_debugger: {type: boolean}

  fork_repo:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/forks"]
    fields:
      owner: {required: true, max: 100, rule: segment, also_text: true, form: name, code: Invalid owner or repo name, example: octo-org}
      repo: {required: true, max: 100, rule: segment, also_text: true, form: name, code: Invalid owner or repo name, example: Hello_World.js}
      organization: {min: 0, max: 100, rule: segment, also_text: true, code: Invalid org name, example: fork-org}
      name: {min: 0, max: 100, rule: segment, also_text: true, code: Invalid fork name, example: hello-fork}
      default_branch_only: {type: boolean}

  handle_webhook:
    access: local
    behaviour: webhook
    always_asks: true
    fields:
      webhook:
        type: object
        required: true
        example:
          headers: {X-GitHub-Event: issues, X-GitHub-Delivery: 72d3162e-cc78-11e3-81ab-4c9367dc0958}
          body_json: {action: opened, issue: {number: 17}, repository: {full_name: octo-org/hello}}
        fields:
          headers: {type: headers, schema_requires: true, example: {X-GitHub-Event: issues}}
          body_json: {type: any, schema_requires: true, example: {action: opened}}
