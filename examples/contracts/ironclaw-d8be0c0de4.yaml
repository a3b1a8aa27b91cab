# Upstream's component at d8be0c0de4, the last release in which a 401 carried no message.
version: 1
name: ironclaw-d8be0c0de4
failures:
  - {status: 401, shows_message: false}
  - {host: network-denied, code: github_api_request_failed, kind: operation-failed}
