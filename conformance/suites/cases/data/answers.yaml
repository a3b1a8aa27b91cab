# Mock answers that every request of every tool gets. Each failure states the code and kind that contract
# sections 4 and 5 give it.
failures:
  "300": {reply: {status: 300, malformed: true}, code: github_api_error_status_300, kind: operation-failed}
  "301":
    reply: {status: 301, headers: &moved {location: "https://api.github.com/repositories/1"}, malformed: true}
    code: github_api_error_status_301
    kind: operation-failed
  "302": {reply: {status: 302, headers: *moved, malformed: true}, code: github_api_error_status_302, kind: operation-failed}
  "307": {reply: {status: 307, headers: *moved, malformed: true}, code: github_api_error_status_307, kind: operation-failed}
  "304": {reply: {status: 304, malformed: true}, code: github_api_error_status_304, kind: operation-failed}
  "400":
    reply: {status: 400, json: {message: Validation Failed, errors: [Problems parsing JSON]}}
    code: github_api_error_status_400
    kind: operation-failed
  "401": {reply: {fixture: error_401}, code: github_api_error_status_401, kind: auth-required, message: Bad credentials}
  "403": {reply: {fixture: error_403}, code: github_api_error_status_403, kind: client}
  403-rate-limit:
    reply: {status: 403, headers: {x-ratelimit-remaining: "0", x-ratelimit-reset: "0"}, json: {message: API rate limit exceeded}}
    code: github_api_error_status_403
    kind: client
  "404": {reply: {fixture: error_404}, code: github_api_error_status_404, kind: operation-failed}
  "405": {reply: {status: 405, json: {message: Not mergeable}}, code: github_api_error_status_405, kind: operation-failed}
  "408": {reply: {status: 408, json: {message: Timeout}}, code: github_api_error_status_408, kind: operation-failed}
  "409": {reply: {status: 409, json: {message: Conflict}}, code: github_api_error_status_409, kind: operation-failed}
  "410": {reply: {status: 410, json: {message: Gone}}, code: github_api_error_status_410, kind: operation-failed}
  "422": {reply: {fixture: error_422}, code: github_api_error_status_422, kind: operation-failed}
  422-validation: {reply: {fixture: error_422_validation}, code: github_api_error_status_422_validation, kind: input}
  422-validation-in-words:
    reply: {status: 422, json: {message: Validation Failed, errors: [Position is invalid]}, malformed: true}
    code: github_api_error_status_422_validation
    kind: input
  422-other-message:
    reply: {status: 422, json: {message: Unprocessable, errors: [a]}, malformed: true}
    code: github_api_error_status_422
    kind: operation-failed
  422-no-errors:
    reply: {status: 422, json: {message: Validation Failed, errors: []}, malformed: true}
    code: github_api_error_status_422
    kind: operation-failed
  "451": {reply: {status: 451, json: {message: Blocked}}, code: github_api_error_status_451, kind: operation-failed}
  "429": {reply: {fixture: error_429}, code: github_api_error_status_429, kind: client}
  "500": {reply: {fixture: error_500}, code: github_api_error_status_500, kind: operation-failed}
  "502":
    reply: {status: 502, base64: PGgxPv9CYWQgR2F0ZXdheTwvaDE+, headers: {content-type: text/html}, malformed: true}
    code: github_api_error_status_502
    kind: operation-failed
  "503":
    reply: {status: 503, headers: {retry-after: "0"}, malformed: true}
    code: github_api_error_status_503
    kind: operation-failed
  "504": {reply: {status: 504, json: {message: Timeout}}, code: github_api_error_status_504, kind: operation-failed}
  encoded-surrogate: {reply: {base64: WyLtoIAiXQ==, malformed: true}, code: github_api_invalid_utf8, kind: operation-failed}
  not-utf-8: {reply: {base64: eyJhIjoi/yJ9, malformed: true}, code: github_api_invalid_utf8, kind: operation-failed}
  host-auth-required: {host_failure: {kind: auth-required}, code: AuthRequired, kind: auth-required}
  host-input: {host_failure: {kind: input}, code: invalid_parameters, kind: input}
  host-output-too-large:
    host_failure: {kind: output-too-large, request_sent: true}
    code: github_api_body_limit
    kind: output-too-large
  host-executor: {host_failure: {kind: executor}, code: github_api_executor_failed, kind: executor}
  host-network-denied: {host_failure: {kind: network-denied, code: policy_denied}, code: github_api_egress_denied, kind: network-denied}
  host-client: {host_failure: {kind: client}, code: github_api_request_failed, kind: operation-failed}
  host-operation-failed: {host_failure: {kind: operation-failed}, code: github_api_request_failed, kind: operation-failed}
  host-timeout:
    host_failure: {kind: operation-failed, code: github_api_timeout, request_sent: true}
    code: github_api_timeout
    kind: executor

# The outcome of these depends on the tool. Most tools pass them on unchanged.
bodies:
  200-empty: {reply: {malformed: true}}
  201-empty: {reply: {status: 201, malformed: true}}
  206-empty: {reply: {status: 206, malformed: true}}
  204-empty: {reply: {status: 204, malformed: true}}
  blank: {reply: {text: " \n", malformed: true}}
  not-json: {reply: {text: "<html>é</html>\n", malformed: true}}
  "null": {reply: {text: "null", malformed: true}}
  string: {reply: {text: '"a"', malformed: true}}
  empty-array: {reply: {text: "[]", malformed: true}}
  empty-object: {reply: {text: "{}", malformed: true}}
  odd-values:
    reply:
      malformed: true
      text: |
        {"id": 9007199254740993, "none": null, "no": false, "zero": 0, "empty": "", "list": [], "ratio": 0.123456789012,
         "wide": 9223372036854775808, "twice": [1, 1], "raw": " e\u0301�\r\n\u001b[0m ",
         "text": "é😀\u00e9\ud83d\ude00\u0000\u2028", "__proto__": {"a": 1}, "content": "aGk=\n", "encoding": "base64"}
  error-keys: {reply: {json: {message: Validation Failed, errors: [{message: Failed}], status: "422"}, malformed: true}}
