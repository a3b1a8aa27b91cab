# Upstream's component at 85b11d4515, where the host's failures got kinds, so that a denial by the host's policy
# reads as one. The built-in contract describes this release, so the file only states what that commit changed.
version: 1
name: ironclaw-85b11d4515
failures:
  - {host: network-denied, code: github_api_egress_denied, kind: network-denied}
