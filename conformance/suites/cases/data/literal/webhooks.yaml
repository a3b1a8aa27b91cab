# Contract section 6, written out.
version: 1
cases:
  - id: webhooks/handle_webhook/comment-on-a-pull-request
    tool: handle_webhook
    params:
      webhook:
        headers: {x-github-event: " issue_comment\n", X-GITHUB-DELIVERY: " d-1 "}
        body_json: &comment
          action: created
          issue: {number: 7, pull_request: {}}
          comment: {body: Looks good., user: {login: docs-bot}}
          repository: {full_name: o/r, owner: {login: o}}
          sender: {login: build-bot}
    expect:
      output:
        accepted: true
        emit_events:
          - source: github
            event_type: pr.comment.created
            payload:
              <<: *comment
              event: issue_comment
              event_type: pr.comment.created
              delivery_id: " d-1 "
              repository_name: o/r
              repository_owner: o
              sender_login: build-bot
              comment_author: docs-bot
              comment_body: Looks good.
              issue_number: 7
              pr_number: 7
  - id: webhooks/handle_webhook/review
    tool: handle_webhook
    params:
      webhook:
        headers: {X-GitHub-Event: pull_request_review}
        body_json: &review
          action: submitted
          review: {state: approved}
          pull_request: {number: 8, state: open, merged: false, draft: null, base: {ref: main}, head: {ref: topic}}
    expect:
      output:
        accepted: true
        emit_events:
          - source: github
            event_type: pr.review.submitted
            payload:
              <<: *review
              event: pull_request_review
              event_type: pr.review.submitted
              review_state: approved
              pr_number: 8
              pr_state: open
              pr_merged: false
              pr_draft: null
              base_branch: main
              head_branch: topic
  - id: webhooks/handle_webhook/check-run-under-way
    tool: handle_webhook
    params:
      webhook:
        headers: {X-GitHub-Event: check_run}
        body_json: &run {check_run: {status: queued, conclusion: null}, state: success, event: mine}
    expect:
      output:
        accepted: true
        emit_events: [{source: github, event_type: ci.check_run, payload: {<<: *run, event_type: ci.check_run, ci_status: queued}}]
  - id: webhooks/handle_webhook/body-as-text
    tool: handle_webhook
    params: {webhook: {headers: {X-GitHub-Event: push}, body_json: '{"action": "opened"}'}}
    latitude: may-reject
    expect:
      output: {accepted: true, emit_events: [{source: github, event_type: push, payload: {event: push, event_type: push}}]}
  - id: webhooks/handle_webhook/no-event
    tool: handle_webhook
    params: {webhook: {headers: {X-GitHub-Delivery: d-1}, body_json: {event: push}}}
    twin: &push {webhook: {headers: {X-GitHub-Event: push}, body_json: {}}}
    expect: {code: Missing X-GitHub-Event header, kind: operation-failed}
  - id: webhooks/handle_webhook/no-body
    tool: handle_webhook
    params: {webhook: {headers: {X-GitHub-Event: push}, body_json: null}}
    twin: *push
    expect: {code: Missing webhook.body_json, kind: operation-failed}
