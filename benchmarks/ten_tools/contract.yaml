# A fork with ten more tools, of the kinds that GitHub's own MCP server has. guest.py implements it.
version: 1
name: ten-tools
tools:
  list_tags: {access: read, paths: ["/repos/{owner}/{repo}/tags"], groups: [repo, paging]}
  list_labels: {access: read, paths: ["/repos/{owner}/{repo}/labels"], groups: [repo, paging]}
  list_workflows: {access: read, paths: ["/repos/{owner}/{repo}/actions/workflows"], groups: [repo, paging]}
  get_latest_release: {access: read, paths: ["/repos/{owner}/{repo}/releases/latest"], groups: [repo]}
  list_commits:
    access: read
    paths: ["/repos/{owner}/{repo}/commits"]
    groups: [repo, paging]
    fields: {sha: {max: 255, rule: ref}, author: {max: 100}}
  get_commit:
    access: read
    paths: ["/repos/{owner}/{repo}/commits/{ref}"]
    groups: [repo]
    fields: {ref: {required: true, max: 255, rule: ref}}
  list_notifications:
    access: read
    paths: [/notifications]
    groups: [paging]
    fields: {all: {type: boolean}}
  create_label:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/labels"]
    groups: [repo]
    fields: {name: {required: true, max: 100}, color: {max: 100}}
  cancel_workflow_run:
    access: write
    method: POST
    sends_body: false
    paths: ["/repos/{owner}/{repo}/actions/runs/{run_id}/cancel"]
    groups: [repo, run]
  list_discussions:
    access: read
    groups: [repo]
    graphql: >-
      query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) {
      discussions(first: 30) { nodes { number title } pageInfo { hasNextPage endCursor } } } }
