# Contract section 2, issue search.
version: 1
cases:
  - id: calls/search_issues_pull_requests/joined-in-order
    tool: &search search_issues_pull_requests
    params: {type: pr, state: closed, involves: " c", assignee: "b ", author: a, repository: o/r, query: "\tcrash  now\n"}
    exchanges:
      - request:
          method: GET
          path: /search/issues
          query: {q: "crash  now repo:o/r author:a assignee:b involves:c state:closed is:pr", per_page: 30}
  - id: calls/search_issues_pull_requests/owner-and-repo
    tool: *search
    params: {repo: r, owner: o}
    exchanges: &in_repository [{request: {method: GET, path: /search/issues, query: {q: "repo:o/r", per_page: 30}}}]
  - {id: calls/search_issues_pull_requests/repo-with-owner-inside, tool: *search, params: {repo: o/r}, exchanges: *in_repository}
  - id: calls/search_issues_pull_requests/blanks-left-out
    tool: *search
    params: {query: " ", author: "\t", assignee: "\u3000", involves: "\n", repository: o/r}
    exchanges: *in_repository
  - id: calls/search_issues_pull_requests/null-beside-repository
    tool: *search
    params: {repository: o/r, owner: null, repo: null}
    exchanges: *in_repository
  - id: calls/search_issues_pull_requests/blank-query-and-state
    tool: *search
    params: {query: " ", state: open}
    exchanges: [{request: {method: GET, path: /search/issues, query: {q: "state:open", per_page: 30}}}]
  - id: calls/search_issues_pull_requests/blank-query-and-type
    tool: *search
    params: {query: " ", type: issue}
    exchanges: [{request: {method: GET, path: /search/issues, query: {q: "is:issue", per_page: 30}}}]
  - id: calls/search_issues_pull_requests/qualifiers-repeat-the-query
    tool: *search
    params: {query: "is:pr repo:a/b", repository: o/r, type: pr}
    exchanges: [{request: {method: GET, path: /search/issues, query: {q: "is:pr repo:a/b repo:o/r is:pr", per_page: 30}}}]

  - id: rules/search_issues_pull_requests/repository-and-owner
    tool: *search
    params: {repository: o/r, owner: o}
    twin: &repository {repository: o/r}
    expect: &ambiguous {code: invalid_repository, kind: input}
  - {id: rules/search_issues_pull_requests/repository-and-repo, tool: *search, params: {repository: o/r, repo: o/r}, twin: *repository, expect: *ambiguous}
  - {id: rules/search_issues_pull_requests/all-three, tool: *search, params: {repository: o/r, owner: o, repo: r}, twin: *repository, expect: *ambiguous}
  - {id: rules/search_issues_pull_requests/owner-and-query, tool: *search, params: {query: a, owner: o}, twin: {query: a}, expect: *ambiguous}
  - {id: rules/search_issues_pull_requests/owner-twice, tool: *search, params: {owner: o, repo: o/r}, twin: {repo: o/r}, expect: *ambiguous}
  - {id: rules/search_issues_pull_requests/padded-repository, tool: *search, params: {repository: " o/r"}, twin: *repository, expect: *ambiguous}
  - {id: rules/search_issues_pull_requests/blank-repository, tool: *search, params: {query: a, repository: "   "}, twin: {query: a}, expect: *ambiguous}
  - {id: rules/search_issues_pull_requests/empty-owner-beside-repository, tool: *search, params: {repository: o/r, owner: ""}, twin: *repository, expect: *ambiguous}
  - {id: rules/search_issues/repository-and-owner, tool: search_issues, params: {repository: o/r, owner: o}, twin: *repository, expect: *ambiguous}
  - {id: rules/search_issues/repository-and-repo, tool: search_issues, params: {repository: o/r, repo: o/r}, twin: *repository, expect: *ambiguous}

  - {id: rules/search_issues_pull_requests/nothing, tool: *search, params: {}, twin: {query: a}, expect: &empty {code: invalid_query_empty, kind: input}}
  - {id: rules/search_issues/nothing, tool: search_issues, params: {}, twin: {query: a}, expect: *empty}
  - id: rules/search_issues_pull_requests/nothing-but-blanks
    tool: *search
    params: {query: " ", author: " ", assignee: " ", involves: " ", sort: created, order: asc, page: 1, limit: 1}
    twin: {query: a, author: " ", assignee: " ", involves: " ", sort: created, order: asc, page: 1, limit: 1}
    expect: *empty
