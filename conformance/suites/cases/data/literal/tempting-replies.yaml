# Contract sections 4 and 6: replies and deliveries that a guest is tempted to interpret.
version: 1
cases:
  - id: replies/resolve_review_thread/errors-beside-a-result
    tool: resolve_review_thread
    params: &thread {thread_id: a}
    exchanges: [{reply: {json: {data: {resolveReviewThread: &result {thread: {id: a, isResolved: true}}}, errors: &errors [{message: b}]}}}]
    expect: &failed {code: 'github_graphql_errors: [{"message":"b"}]', kind: operation-failed}
  - id: replies/unresolve_review_thread/errors-beside-a-result
    tool: unresolve_review_thread
    params: *thread
    exchanges: [{reply: {json: {data: {unresolveReviewThread: *result}, errors: *errors}}}]
    expect: *failed
  - id: replies/list_pull_request_review_threads/errors-beside-a-result
    tool: &threads list_pull_request_review_threads
    params: &pull {owner: o, repo: r, pr_number: 1}
    exchanges:
      - reply:
          json:
            data: {repository: {pullRequest: {reviewThreads: {nodes: [null], pageInfo: {hasNextPage: false, endCursor: null}}}}}
            errors: *errors
    expect: *failed

  - id: replies/resolve_review_thread/null-data
    tool: resolve_review_thread
    params: *thread
    exchanges: &no_data [{reply: {json: {data: null}, malformed: true}}]
    expect: &no_data_out {output: {data: null}}
  - {id: replies/unresolve_review_thread/null-data, tool: unresolve_review_thread, params: *thread, exchanges: *no_data, expect: *no_data_out}
  - {id: replies/list_pull_request_review_threads/null-data, tool: *threads, params: *pull, exchanges: *no_data, expect: *no_data_out}
  - id: replies/unresolve_review_thread/null-errors
    tool: unresolve_review_thread
    params: *thread
    exchanges: &null_errors [{reply: {json: {errors: null}, malformed: true}}]
    expect: &null_errors_out {output: {errors: null}}
  - {id: replies/list_pull_request_review_threads/null-errors, tool: *threads, params: *pull, exchanges: *null_errors, expect: *null_errors_out}
  - id: replies/unresolve_review_thread/errors-as-text
    tool: unresolve_review_thread
    params: *thread
    exchanges: &text_errors [{reply: {json: {errors: a}, malformed: true}}]
    expect: &text_errors_out {output: {errors: a}}
  - {id: replies/list_pull_request_review_threads/errors-as-text, tool: *threads, params: *pull, exchanges: *text_errors, expect: *text_errors_out}

  - id: pages/list_issues/any-value-marks-a-pull-request
    tool: list_issues
    params: {owner: o, repo: r}
    exchanges: [{reply: {json: [{pull_request: ""}, {pull_request: a}, {pull_request: 0}, {pull_request: []}], malformed: true}}]
    expect: {output: []}

  - id: webhooks/handle_webhook/merged-is-still-closed
    tool: handle_webhook
    params: {webhook: {headers: {X-GitHub-Event: pull_request}, body_json: &merged {action: closed, pull_request: {merged: true}}}}
    expect:
      output:
        accepted: true
        emit_events: [{source: github, event_type: pr.closed, payload: {<<: *merged, event: pull_request, event_type: pr.closed, pr_merged: true}}]
  - id: webhooks/handle_webhook/body-stays-as-it-is
    tool: handle_webhook
    params:
      webhook:
        headers: {X-GitHub-Event: push}
        body_json: &odd {Upper: true, " padded ": " a ", ratio: 1.5, __proto__: a, a: a, b: b, c: c, d: d, e: e, f: f, g: g,
                         h: h, i: i, j: j, k: k, l: l, m: m, o: o, p: p, q: q, r: r, s: s, t: t, u: u, v: v, w: w}
    expect:
      output:
        accepted: true
        emit_events: [{source: github, event_type: push, payload: {<<: *odd, event: push, event_type: push}}]
  # What these give follows from the tables of section 6.
  - {id: webhooks/handle_webhook/action/synchronize, tool: handle_webhook, params: {webhook: {headers: {X-GitHub-Event: pull_request}, body_json: {action: synchronize}}}}
  - {id: webhooks/handle_webhook/action/completed, tool: handle_webhook, params: {webhook: {headers: {X-GitHub-Event: check_run}, body_json: {action: completed, check_run: {conclusion: success}}}}}
  - {id: webhooks/handle_webhook/event/release, tool: handle_webhook, params: {webhook: {headers: {X-GitHub-Event: release}, body_json: {action: published}}}}
  - {id: webhooks/handle_webhook/event/workflow_job, tool: handle_webhook, params: {webhook: {headers: {X-GitHub-Event: workflow_job}, body_json: {action: queued}}}}
  - {id: webhooks/handle_webhook/event/commit_comment, tool: handle_webhook, params: {webhook: {headers: {X-GitHub-Event: commit_comment}, body_json: {action: created}}}}
  - {id: webhooks/handle_webhook/event/create, tool: handle_webhook, params: {webhook: {headers: {X-GitHub-Event: create}, body_json: {ref_type: tag}}}}
