# Upstream's component at b597ecf33a: it cannot fetch a job's log yet, and passes every listing on whole.
version: 1
name: ironclaw-b597ecf33a
tools:
  get_job_logs: null
  list_pull_requests: {keeps: null}
  search_issues_pull_requests: {keeps: null, envelope: null}  # its alias search_issues follows
