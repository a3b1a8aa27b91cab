# Contract sections 4 and 5: replies and host failures whose meaning lies in their details.
version: 1
cases:
  - id: failures/get_authenticated_user/401/padded
    tool: &user get_authenticated_user
    exchanges: [{reply: {status: 401, json: {message: "\u3000\n Bad  credentials\t\x85"}}}]
    expect: {code: &401 github_api_error_status_401, kind: auth-required, message: Bad  credentials}
  - id: failures/get_authenticated_user/401/not-whitespace
    tool: *user
    exchanges: [{reply: {status: 401, json: {message: "\x1c\ufeffBad\ncredentials\ufeff\x1f"}}}]
    expect: {code: *401, message: "\x1c\ufeffBad\ncredentials\ufeff\x1f"}
  - id: failures/get_authenticated_user/401/blank
    tool: *user
    exchanges: [{reply: {status: 401, json: {message: " \n"}}}]
    expect: &silent {code: *401, kind: auth-required, message: null}
  - {id: failures/get_authenticated_user/401/empty-message, tool: *user, exchanges: [{reply: {status: 401, json: {message: ""}}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/no-message, tool: *user, exchanges: [{reply: {status: 401, json: {status: "401"}}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/null-message, tool: *user, exchanges: [{reply: {status: 401, json: {message: null}, malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/number-message, tool: *user, exchanges: [{reply: {status: 401, json: {message: 7}, malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/list-message, tool: *user, exchanges: [{reply: {status: 401, json: {message: [a]}, malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/array, tool: *user, exchanges: [{reply: {status: 401, json: [message], malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/string, tool: *user, exchanges: [{reply: {status: 401, json: message, malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/null, tool: *user, exchanges: [{reply: {status: 401, text: "null", malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/not-json, tool: *user, exchanges: [{reply: {status: 401, text: Unauthorized, malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/no-body, tool: *user, exchanges: [{reply: {status: 401, malformed: true}}], expect: *silent}
  - {id: failures/get_authenticated_user/401/not-utf-8, tool: *user, exchanges: [{reply: {status: 401, base64: /w==, malformed: true}}], expect: *silent}

  - id: failures/get_authenticated_user/422/any-case
    tool: *user
    exchanges: [{reply: {status: 422, json: {message: vALIDATION fAILED, errors: [null]}, malformed: true}}]
    expect: {code: github_api_error_status_422_validation, kind: input, message: null}
  - id: failures/get_authenticated_user/422/no-errors
    tool: *user
    exchanges: [{reply: {status: 422, json: {message: Validation Failed}, malformed: true}}]
    expect: &generic {code: github_api_error_status_422, kind: operation-failed, message: null}
  - {id: failures/get_authenticated_user/422/empty-errors, tool: *user, exchanges: [{reply: {status: 422, json: {message: Validation Failed, errors: []}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/errors-as-text, tool: *user, exchanges: [{reply: {status: 422, json: {message: Validation Failed, errors: a}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/errors-as-object, tool: *user, exchanges: [{reply: {status: 422, json: {message: Validation Failed, errors: {a: 1}}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/no-message, tool: *user, exchanges: [{reply: {status: 422, json: {errors: [a]}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/number-message, tool: *user, exchanges: [{reply: {status: 422, json: {message: 7, errors: [a]}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/other-message, tool: *user, exchanges: [{reply: {status: 422, json: {message: Invalid request, errors: [Validation Failed]}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/longer-message, tool: *user, exchanges: [{reply: {status: 422, json: {message: Validation Failed., errors: [a]}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/padded-message, tool: *user, exchanges: [{reply: {status: 422, json: {message: " Validation Failed\n", errors: [a]}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/dotless-i, tool: *user, exchanges: [{reply: {status: 422, json: {message: Valıdation Failed, errors: [a]}, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/array, tool: *user, exchanges: [{reply: {status: 422, json: [a], malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/not-json, tool: *user, exchanges: [{reply: {status: 422, text: Validation Failed, malformed: true}}], expect: *generic}
  - {id: failures/get_authenticated_user/422/not-utf-8, tool: *user, exchanges: [{reply: {status: 422, base64: /w==, malformed: true}}], expect: *generic}

  - id: failures/get_authenticated_user/host/redirect-denied
    tool: *user
    exchanges: [{host_failure: {kind: operation-failed, code: github_api_redirect_denied, request_sent: true}}]
    expect: {code: github_api_redirect_denied, kind: network-denied}
  - id: failures/get_authenticated_user/host/own-code
    tool: *user
    exchanges: [{host_failure: {kind: operation-failed, code: proxy_unreachable, message: Try later}}]
    expect: {code: proxy_unreachable, kind: operation-failed, message: null}
  - id: failures/get_authenticated_user/host/own-code-gives-the-kind
    tool: *user
    exchanges: [{host_failure: {kind: operation-failed, code: github_api_body_limit}}]
    expect: {code: github_api_body_limit, kind: output-too-large}
  - id: failures/get_authenticated_user/host/code-beside-client
    tool: *user
    exchanges: [{host_failure: {kind: client, code: github_api_timeout, message: Reset, request_sent: true}}]
    expect: {code: github_api_request_failed, kind: operation-failed, message: null}
  - id: failures/get_authenticated_user/host/code-beside-network-denied
    tool: *user
    exchanges: [{host_failure: {kind: network-denied, code: policy}}]
    expect: {code: github_api_egress_denied, kind: network-denied}
  - id: failures/get_authenticated_user/host/code-beside-auth-required
    tool: *user
    exchanges: [{host_failure: {kind: auth-required, code: no_token, message: Sign in}}]
    expect: {code: AuthRequired, kind: auth-required, message: null}

  - {id: replies/get_authenticated_user/utf-8/cut-short, tool: *user, exchanges: [{reply: {base64: IuKC, malformed: true}}], expect: &not_utf8 {code: github_api_invalid_utf8, kind: operation-failed}}
  - {id: replies/get_authenticated_user/utf-8/overlong, tool: *user, exchanges: [{reply: {base64: IsCvIg==, malformed: true}}], expect: *not_utf8}
  - {id: replies/get_authenticated_user/utf-8/surrogate, tool: *user, exchanges: [{reply: {base64: Iu2ggCI=, malformed: true}}], expect: *not_utf8}
  - id: replies/get_authenticated_user/utf-8/whatever-the-header-says
    tool: *user
    exchanges: [{reply: {text: '"é\uFFFD�"', headers: {content-type: "text/plain; charset=iso-8859-1"}, malformed: true}}]
    expect: {output: "é\uFFFD\uFFFD"}

  - id: replies/get_job_logs/as-runners-write-them
    tool: get_job_logs
    params: &job {owner: o, repo: r, job_id: 1}
    exchanges: [{reply: {text: "\ufeff2026-01-02T03:04:05Z \e[36;1m\"é😀\"\e[0m\\n\r\n\0\u2028\n\n"}}]
    expect: {output: "\ufeff2026-01-02T03:04:05Z \e[36;1m\"é😀\"\e[0m\\n\r\n\0\u2028\n\n"}
  - {id: replies/get_job_logs/json, tool: get_job_logs, params: *job, exchanges: [{reply: {text: '{"a": 1}'}}], expect: {output: '{"a": 1}'}}

  - id: replies/resolve_review_thread/errors-beside-data
    tool: resolve_review_thread
    params: &thread {thread_id: a}
    exchanges: &partial [{reply: {json: {data: {}, errors: [{message: "é: \"a\"", path: [a, 0]}, {message: b}]}, malformed: true}}]
    expect: &errors {code: 'github_graphql_errors: [{"message":"é: \"a\"","path":["a",0]},{"message":"b"}]', kind: operation-failed}
  - {id: replies/unresolve_review_thread/errors-beside-data, tool: unresolve_review_thread, params: *thread, exchanges: *partial, expect: *errors}
  - id: replies/list_pull_request_review_threads/errors-beside-data
    tool: &threads list_pull_request_review_threads
    params: &pull {owner: o, repo: r, pr_number: 1}
    exchanges: *partial
    expect: *errors
  - {id: replies/resolve_review_thread/empty-errors, tool: resolve_review_thread, params: *thread, exchanges: &none [{reply: {json: &no_errors {data: null, errors: []}, malformed: true}}], expect: {output: *no_errors}}
  - {id: replies/unresolve_review_thread/empty-errors, tool: unresolve_review_thread, params: *thread, exchanges: *none, expect: {output: *no_errors}}
  - {id: replies/list_pull_request_review_threads/empty-errors, tool: *threads, params: *pull, exchanges: *none, expect: {output: *no_errors}}
  - {id: replies/resolve_review_thread/null-errors, tool: resolve_review_thread, params: *thread, exchanges: [{reply: {json: {errors: null}, malformed: true}}], expect: {output: {errors: null}}}
  - {id: replies/resolve_review_thread/errors-as-text, tool: resolve_review_thread, params: *thread, exchanges: [{reply: {json: {errors: a}, malformed: true}}], expect: {output: {errors: a}}}
  - {id: replies/resolve_review_thread/errors-as-object, tool: resolve_review_thread, params: *thread, exchanges: [{reply: {json: {errors: {a: 1}}, malformed: true}}], expect: {output: {errors: {a: 1}}}}
  - {id: replies/resolve_review_thread/errors-in-data, tool: resolve_review_thread, params: *thread, exchanges: [{reply: {json: {data: {errors: [a]}}, malformed: true}}], expect: {output: {data: {errors: [a]}}}}
  - id: replies/resolve_review_thread/nan
    tool: resolve_review_thread
    params: *thread
    exchanges: [{reply: {text: '{"data": NaN}', malformed: true}}]
    expect: &not_json {code: "github_api_invalid_json: ", kind: operation-failed}

  - id: replies/create_branch/look-up/takes-the-objects-sha
    tool: create_branch
    params: &branch {owner: o, repo: r, branch: b, from_ref: tags/v1}
    exchanges:
      - reply: {json: {sha: outer, ref: refs/tags/v2, object: {type: tag, sha: " Not hex \"é"}}, malformed: true}
      - request: {method: POST, path: /repos/o/r/git/refs, body: {ref: refs/heads/b, sha: " Not hex \"é"}}
  - id: replies/create_branch/look-up/empty-sha
    tool: create_branch
    params: *branch
    exchanges:
      - reply: {json: {object: {sha: ""}}, malformed: true}
      - request: {method: POST, path: /repos/o/r/git/refs, body: {ref: refs/heads/b, sha: ""}}
  - id: replies/create_branch/look-up/outer-sha-alone
    tool: create_branch
    params: *branch
    exchanges: [{reply: {json: {sha: a, object: {}}, malformed: true}}]
    expect: &no_sha {code: Source ref response missing object.sha, kind: input}
  - {id: replies/create_branch/look-up/number-sha, tool: create_branch, params: *branch, exchanges: [{reply: {json: {object: {sha: 7}}, malformed: true}}], expect: *no_sha}
  - {id: replies/create_branch/look-up/null-sha, tool: create_branch, params: *branch, exchanges: [{reply: {json: {object: {sha: null}}, malformed: true}}], expect: *no_sha}
  - {id: replies/create_branch/look-up/null-object, tool: create_branch, params: *branch, exchanges: [{reply: {json: {object: null}, malformed: true}}], expect: *no_sha}
  - {id: replies/create_branch/look-up/text-object, tool: create_branch, params: *branch, exchanges: [{reply: {json: {object: sha}, malformed: true}}], expect: *no_sha}
  - {id: replies/create_branch/look-up/list-of-refs, tool: create_branch, params: *branch, exchanges: [{reply: {json: [{object: {sha: a}}], malformed: true}}], expect: *no_sha}

  - id: pages/list_issues/the-key-marks-a-pull-request
    tool: list_issues
    params: &repository {owner: o, repo: r}
    exchanges:
      - reply:
          malformed: true
          json: [{number: 1, pull_request: null}, {number: 2, pull_request: {}}, {number: 3, pull_request: false},
                 {number: 4, title: pull_request, draft: true, a: {pull_request: {}}}]
    expect: {output: [{number: 4, title: pull_request, draft: true, a: {pull_request: {}}}]}
  - id: pages/list_issues/items-that-are-no-objects
    tool: list_issues
    params: *repository
    exchanges: [{reply: {json: &odd [null, 7, pull_request, [pull_request], {}], malformed: true}}]
    expect: {output: *odd}
  - id: pages/list_issues/repeats-and-values-stay
    tool: list_issues
    params: *repository
    exchanges: [{reply: {json: &repeats [{id: 9007199254740993, body: null, a: 0.5}, {id: 9007199254740993, body: null, a: 0.5}], malformed: true}}]
    expect: {output: *repeats}
  - id: pages/list_issues/page-longer-than-asked
    tool: list_issues
    params: {owner: o, repo: r, limit: 2, page: 2}
    exchanges: [{reply: {json: [{number: 1}, {number: 2}, {number: 3}, {number: 4}, {number: 5}], malformed: true}}]
    expect: {output: [{number: 3}, {number: 4}]}
  - {id: pages/list_issues/cut-short, tool: list_issues, params: *repository, exchanges: [{reply: {text: '[{"number": 1}', malformed: true}}], expect: *not_json}

  # The damage lies in a field that compaction drops, where a decoder that skips may not look.
  - id: compaction/list_pull_requests/dropped-field/not-utf-8
    tool: list_pull_requests
    params: *repository
    exchanges: [{reply: {base64: W3siYm9keSI6Iv8ifV0=, malformed: true}}]
    expect: *not_utf8
  - id: compaction/search_issues_pull_requests/dropped-field/not-utf-8
    tool: search_issues_pull_requests
    params: {query: a}
    exchanges: [{reply: {base64: eyJpdGVtcyI6W3siYm9keSI6Iv8ifV19, malformed: true}}]
    expect: *not_utf8
  - {id: compaction/list_pull_requests/ends-inside-a-character, tool: list_pull_requests, params: *repository, exchanges: [{reply: {base64: W3t9Xea8, malformed: true}}], expect: *not_utf8}
  - id: compaction/list_pull_requests/dropped-field/not-json
    tool: list_pull_requests
    params: *repository
    exchanges: [{reply: {text: '[{"number": 1, "body": NaN}]', malformed: true}}]
    expect: &wrong_shape {code: github_api_invalid_response, kind: operation-failed}
  - {id: compaction/list_pull_requests/cut-short, tool: list_pull_requests, params: *repository, exchanges: [{reply: {text: '[{"number": 1}', malformed: true}}], expect: *wrong_shape}
  - {id: compaction/list_pull_requests/trailing-text, tool: list_pull_requests, params: *repository, exchanges: [{reply: {text: "[] []", malformed: true}}], expect: *wrong_shape}
  - id: compaction/list_pull_requests/keys-are-exact
    tool: list_pull_requests
    params: *repository
    exchanges: [{reply: {text: '[{"Number": 1, "TITLE": "a", "\u0073tate": "open", "htmlUrl": "b"}]', malformed: true}}]
    expect: {output: [{state: open}]}
