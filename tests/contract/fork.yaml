version: 1
name: my-fork
api_root: https://ghe.example.com/api/v3    # GraphQL is then /api/graphql; under any other root, <root>/graphql
tools:
  list_tags:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/tags"]
    groups: [repo, paging]
  list_issues:
    fields:
      creator: {max: 100, example: octocat}
  list_pull_requests:
    keeps: [node_id]
  fork_repo: null
