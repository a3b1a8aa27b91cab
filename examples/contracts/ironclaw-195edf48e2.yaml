# Upstream's component at 195edf48e2, the last release that passed every listing on whole.
version: 1
name: ironclaw-195edf48e2
tools:
  list_pull_requests: {keeps: null}
  search_issues_pull_requests: {keeps: null, envelope: null}  # its alias search_issues follows
