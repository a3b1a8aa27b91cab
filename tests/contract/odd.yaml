# Every word of the format, in uses that the built-in contract has not.
version: 1
name: odd
api_root: https://git.example.com:8443/github
headers: {X-GitHub-Api-Version: "2022-11-28"}
extra_headers: [X-Team]
groups:
  paging:
    limit: {default: 20, max: 50}
tools:
  compare:
    access: read
    paths: ["/repos/{owner}/{repo}/compare/{base}...{head}"]
    groups: [repo]
    keeps: [status, "commits[].commit.author?.name", "commits[].sha"]
    fields:
      base: {required: true, rule: ref, max: 255, aliases: [from]}
      head: {required: true, rule: ref, max: 255, encoding: slashes}
      content: {min: 5, max: 8}
      path: {}
      depth: {type: integer, min: 0, max: 3, default: 1}
      since: {form: date-time}
  get_archive:
    access: read
    paths: ["/repos/{owner}/{repo}/{format}/{file}"]
    groups: [repo]
    reply: text
    downloads_from: [codeload.example.com]
    fields:
      format: {type: enum, values: [tarball, zipball], default: tarball}
      file: {required: true, rule: path}
  create_gist:
    access: write
    method: POST
    paths: [/gists]
    fixture: {status: 201, json: {id: abc}}
    fields:
      text: {required: true, encoding: base64, sent_as: blob}
      readers: {type: names, min: 2, max: 3}
      one: {type: names, max: 1}
      state: {type: enum, values: [a, b], sends_null: true}
      owner: {type: object, fields: {name: {required: true}, age: {type: integer}}}
      extra: {type: any}
  delete_cache:
    access: write
    method: DELETE
    sends_body: false
    paths: ["/repos/{owner}/{repo}/actions/caches"]
    groups: [repo]
    fixture: {status: 204, text: ""}
    fields:
      key: {required: true}
  list_discussions:
    access: read
    groups: [repo]
    graphql: "query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { discussions(first: 5) { totalCount } } }"
  get_workflow_runs:
    envelope: {items: workflow_runs, keeps: [total_count]}
    keeps: [id, "actor?.login"]
  get_repo: {keeps: [full_name]}
  search_issues_pull_requests:
    drops: [score, user]
    needs_one_of: [query, repository, repo, author, assignee]
    fields: {involves: null}
  list_pull_requests: {keeps: null}
  list_branches:
    fields: {page: null}
  create_branch:
    fields: {force: {type: boolean}}
  create_pr_review:
    fields:
      comments: {fields: {subject_type: {type: enum, values: [line, file]}}}
  get_authenticated_user: null
  get_job_logs: null
