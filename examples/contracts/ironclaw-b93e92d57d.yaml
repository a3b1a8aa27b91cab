# Upstream's component at b93e92d57d, where a 401 began to carry GitHub's message.
# A denial by the host's policy still reads as a failed request.
version: 1
name: ironclaw-b93e92d57d
failures:
  - {status: 401, shows_message: true}
  - {host: network-denied, code: github_api_request_failed, kind: operation-failed}
