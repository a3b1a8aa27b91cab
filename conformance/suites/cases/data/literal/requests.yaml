# The requests that are more than a copy of the params, written out. They also guard the model in contract/.
version: 1
cases:
  - id: calls/create_repo/literal/in-an-organization
    tool: create_repo
    params: {name: r, org: o, description: ""}
    exchanges: [{request: {method: POST, path: /orgs/o/repos, body: {name: r, description: "", private: false, auto_init: false}}}]
  - id: calls/list_issues/literal/filters
    tool: list_issues
    params: {owner: o, repo: r, labels: [a b, c&d], milestone: "*", assignee: none}
    exchanges:
      - request:
          method: GET
          path: /repos/o/r/issues
          query: {state: open, per_page: 30, page: 1, labels: "a b,c&d", milestone: "*", assignee: none}
  - id: calls/update_issue/literal/clears
    tool: update_issue
    params: {owner: o, repo: r, issue_number: 1, title: null, body: null, milestone: null, labels: [], assignees: []}
    exchanges: [{request: {method: PATCH, path: /repos/o/r/issues/1, body: {body: null, milestone: null, labels: [], assignees: []}}}]
  - id: calls/remove_issue_label/literal/slash
    tool: remove_issue_label
    params: {owner: o, repo: r, issue_number: 1, name: area/é x}
    exchanges: [{request: {method: DELETE, path: /repos/o/r/issues/1/labels/area%2F%C3%A9%20x}}]
  - id: calls/remove_issue_assignees/literal/body
    tool: remove_issue_assignees
    params: {owner: o, repo: r, issue_number: 1, assignees: [a]}
    exchanges: [{request: {method: DELETE, path: /repos/o/r/issues/1/assignees, body: {assignees: [a]}}}]
  - id: calls/create_pull_request/literal/from-an-issue
    tool: create_pull_request
    params: {owner: o, repo: r, head: "f:a", base: b, issue: 3, maintainer_can_modify: false}
    exchanges:
      - request: {method: POST, path: /repos/o/r/pulls, body: {head: "f:a", base: b, issue: 3, maintainer_can_modify: false, draft: false}}
  - id: calls/create_pull_request/literal/issue-and-empty-title
    tool: create_pull_request
    params: {owner: o, repo: r, head: a, base: b, issue: 3, title: ""}
    exchanges: [{request: {method: POST, path: /repos/o/r/pulls, body: {head: a, base: b, issue: 3, title: "", draft: false}}}]
  - id: calls/create_pull_request/literal/blank-title
    tool: create_pull_request
    params: {owner: o, repo: r, head: a, base: a, title: " "}
    exchanges: [{request: {method: POST, path: /repos/o/r/pulls, body: {head: a, base: a, title: " ", draft: false}}}]
  - id: calls/merge_pull_request/literal/default
    tool: merge_pull_request
    params: {owner: o, repo: r, pull_number: 2}
    exchanges: [{request: {method: PUT, path: /repos/o/r/pulls/2/merge, body: {merge_method: merge}}}]
  - id: calls/get_combined_status/literal/slash
    tool: get_combined_status
    params: {owner: o, repo: r, ref: "release/1#2"}
    exchanges: [{request: {method: GET, path: /repos/o/r/commits/release%2F1%232/status}}]
  - id: calls/search_code/literal/query
    tool: search_code
    params: {query: " a+b & c ", page: 2}
    exchanges: [{request: {method: GET, path: /search/code, query: {q: " a+b & c ", per_page: 30, page: 2}}}]
  - id: calls/list_branches/literal/false
    tool: list_branches
    params: {owner: o, repo: r, protected: false, limit: 100}
    exchanges: [{request: {method: GET, path: /repos/o/r/branches, query: {protected: "false", per_page: 100}}}]
  - id: calls/create_branch/literal/from-a-tag
    tool: create_branch
    params: {owner: o, repo: r, branch: "heads/a/b#1", from_ref: "refs/tags/v1/rc#1"}
    exchanges:
      - request: {method: GET, path: /repos/o/r/git/ref/tags/v1/rc%231}
        reply: {json: {object: {sha: abc}}, malformed: true}
      - request: {method: POST, path: /repos/o/r/git/refs, body: {ref: "refs/heads/a/b#1", sha: abc}}
  - id: calls/get_file_content/literal/path-and-ref
    tool: get_file_content
    params: {owner: o, repo: r, path: "a b/c?.md", ref: x/y}
    exchanges: [{request: {method: GET, path: /repos/o/r/contents/a%20b/c%3F.md, query: {ref: x/y}}}]
  - id: calls/create_or_update_file/literal/base64
    tool: create_or_update_file
    params: {owner: o, repo: r, path: a, message: m, content: "é???>>>\r\n"}
    exchanges: [{request: {method: PUT, path: /repos/o/r/contents/a, body: {message: m, content: w6k/Pz8+Pj4NCg==}}}]
  - id: calls/trigger_workflow/literal/inputs-stay-as-they-are
    tool: trigger_workflow
    params:
      owner: o
      repo: r
      workflow_id: a b.yml
      ref: refs/heads/a
      inputs: &inputs {"": "", none: null, no: false, zero: 0, ratio: 0.25, big: 9007199254740993, list: [null, {}], __proto__: a, ref: b}
    exchanges:
      - request: {method: POST, path: /repos/o/r/actions/workflows/a%20b.yml/dispatches, body: {ref: refs/heads/a, inputs: *inputs}}
  - id: calls/get_workflow_runs/literal/of-one-workflow
    tool: get_workflow_runs
    params: {owner: o, repo: r, workflow_id: ci.yml, created: 2026-01-01..2026-02-01, exclude_pull_requests: false}
    exchanges:
      - request:
          method: GET
          path: /repos/o/r/actions/workflows/ci.yml/runs
          query: {created: 2026-01-01..2026-02-01, exclude_pull_requests: "false", per_page: 30}
  - id: calls/rerun_workflow_job/literal/empty-body
    tool: rerun_workflow_job
    params: {owner: o, repo: r, job_id: 9007199254740993}
    exchanges: [{request: {method: POST, path: /repos/o/r/actions/jobs/9007199254740993/rerun, body: {}}}]
  - id: calls/create_pr_review/literal/range-that-runs-backwards
    tool: create_pr_review
    params:
      owner: o
      repo: r
      pr_number: 1
      body: b
      event: COMMENT
      comments: &comments
        - {path: a, body: " ", line: 2, side: LEFT, start_line: 5, start_side: RIGHT}
        - {path: a, body: " ", line: 2, side: LEFT, start_line: 2, start_side: LEFT}
    exchanges: [{request: {method: POST, path: /repos/o/r/pulls/1/reviews, body: {body: b, event: COMMENT, comments: *comments}}}]
  - id: calls/get_workflow_runs/literal/created-at-an-instant
    tool: get_workflow_runs
    params: {owner: o, repo: r, created: &instant "2026-01-02T03:04:05.120+00:00"}
    exchanges: [{request: {method: GET, path: /repos/o/r/actions/runs, query: {created: *instant, per_page: 30}}}]
