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
  rerun_latest:
    access: write
    groups: [repo]
    fields:
      mode: {type: enum, values: [all, failed], default: all}
      offset: {type: integer, min: -5, max: 5}
      wide: {type: integer, bits: 64, min: -9}
      weight: {type: number, max: 1}
      tag: {rule: segment, pattern: "^v[0-9]+$", example: v1, sent_as: meta.tag}
      notes: {type: objects, min: 0, max: 3, fields: {by: {type: object, fields: {id: {type: integer}}}, to: {type: names}}}
    steps:
      - paths: ["/repos/{owner}/{repo}/actions/runs"]
        query: {per_page: 1, q: "repo:{owner}/{repo}"}
        takes: {run: {at: workflow_runs.0.id, type: integer, code: no_run}}
      - graphql: "query($owner: String!) { user(login: $owner) { id } }"
        takes: {user: data.user.id}
      - method: POST
        chosen_by: mode
        body: {meta: {by: "user {user}"}}
        choices:
          all: {paths: ["/repos/{owner}/{repo}/actions/runs/{run}/rerun"]}
          failed: {paths: ["/repos/{owner}/{repo}/actions/runs/{run}/rerun-failed-jobs"]}
    failures:
      - {headers: {Retry-After: "*"}, code: try_later}
  list_notifications:
    access: read
    paths: ["/repos/{owner}/{repo}/notifications", /notifications]
    fields:
      owner: {rule: segment, max: 100}
      repo: {rule: segment, max: 100}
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
