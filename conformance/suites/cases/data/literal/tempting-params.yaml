# Contract sections 1 to 3: inputs that a guest is tempted to tidy, or to refuse.
version: 1
cases:
  - id: calls/create_branch/literal/branches-named-like-tags
    tool: create_branch
    params: {owner: o, repo: r, branch: v1.1, from_ref: v1.0}
    exchanges:
      - request: {method: GET, path: /repos/o/r/git/ref/heads/v1.0}
        reply: {json: {object: {sha: &sha256 6dcb09b5b57875f334f61aebed695e2e4193db5e6dcb09b5b57875f334f61aeb}}, malformed: true}
      - request: {method: POST, path: /repos/o/r/git/refs, body: {ref: refs/heads/v1.1, sha: *sha256}}
  - id: calls/create_pr_review/literal/the-same-comment-twice
    tool: create_pr_review
    params: {owner: o, repo: r, pr_number: 1, body: b, event: COMMENT, comments: &twice [&comment {path: a, body: c, position: 1}, *comment]}
    exchanges: [{request: {method: POST, path: /repos/o/r/pulls/1/reviews, body: {body: b, event: COMMENT, comments: *twice}}}]
  - id: calls/trigger_workflow/literal/many-inputs-of-every-type  # 25, the most that GitHub takes
    tool: trigger_workflow
    params:
      owner: o
      repo: r
      workflow_id: ci.yml
      ref: main
      inputs: &inputs {Upper: true, " padded ": " a ", ratio: 1.5, list: [], object: {}, a: a, b: b, c: c, d: d, e: e,
                       f: f, g: g, h: h, i: i, j: j, k: k, l: l, m: m, o: o, p: p, q: q, r: r, s: s, t: t, u: u}
    exchanges: [{request: {method: POST, path: /repos/o/r/actions/workflows/ci.yml/dispatches, body: {ref: main, inputs: *inputs}}}]

  - id: calls/search_issues_pull_requests/alternatives-get-no-brackets
    tool: search_issues_pull_requests
    params: &alternatives {query: a OR b, author: c}
    exchanges: &unbracketed [{request: {method: GET, path: /search/issues, query: {q: "a OR b author:c", per_page: 30}}}]
  - {id: calls/search_issues/alternatives-get-no-brackets, tool: search_issues, params: *alternatives, exchanges: *unbracketed}
  - id: calls/search_issues/qualifiers-repeat-the-query
    tool: search_issues
    params: {query: "is:pr", type: pr}
    exchanges: [{request: {method: GET, path: /search/issues, query: {q: "is:pr is:pr", per_page: 30}}}]
  - id: calls/search_issues/repo-with-owner-inside
    tool: search_issues
    params: {repo: o/r}
    exchanges: [{request: {method: GET, path: /search/issues, query: {q: "repo:o/r", per_page: 30}}}]

  - id: dispatch/get_repo/spaced-and-escaped
    tool: get_repo
    params_text: "\r\n {\"\\u006fwner\" : \"\\ud83d\\ude00\",\t\"repo\": \"r\"}\n"
    exchanges: [{request: {method: GET, path: /repos/%F0%9F%98%80/r}}]
  - id: dispatch/get_repo/comment
    tool: get_repo
    params_text: '/* a */{"owner": "o", "repo": "r"}'
    expect: &invalid {code: invalid_parameters, kind: input}
    twin: {owner: o, repo: r}
  - id: dispatch/create_issue_comment/leading-zero
    tool: create_issue_comment
    params_text: '{"owner": "o", "repo": "r", "issue_number": 017, "body": "a"}'
    expect: *invalid
    twin: {owner: o, repo: r, issue_number: 17, body: a}
  - id: dispatch/create_issue_comment/raw-line-break
    tool: create_issue_comment
    params_text: "{\"owner\": \"o\", \"repo\": \"r\", \"issue_number\": 17, \"body\": \"a\nb\"}"
    expect: *invalid
    twin: {owner: o, repo: r, issue_number: 17, body: a}
