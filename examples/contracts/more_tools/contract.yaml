# A fork with seven more tools, each of which shows one thing that a contract file can state.
# guest.py implements it, and flawed.py holds copies of that guest with one mistake each.
version: 1
name: more-tools

# These rules hold for every tool. The first rule that matches a reply decides the failure.
failures:
  - {status: 403, headers: {x-ratelimit-remaining: "0"}, code: github_rate_limited}
  - {status: 403, message: secondary rate limit, code: github_secondary_rate_limit, shows_message: true}

tools:
  # Several requests, with values from earlier replies; and an array of objects.
  push_files:
    access: write
    groups: [repo]
    fields:
      branch: {required: true, max: 255, rule: new_branch, encoding: short_ref, example: feature/guide}
      message: {required: true, example: Add a guide}
      files:
        type: objects
        required: true
        max: 20
        fixed: {mode: "100644", type: blob}
        fields:
          path: {required: true, rule: path}
          content: {required: true, min: 0}
        example:
          - {path: docs/guide.md, content: "# Guide\n"}
          - {path: README.md, content: See the guide.}
    steps:
      - name: head
        paths: ["/repos/{owner}/{repo}/git/ref/{branch}"]
        takes: {parent: object.sha}
      - name: parent
        paths: ["/repos/{owner}/{repo}/git/commits/{parent}"]
        takes: {base_tree: tree.sha}
      - name: tree
        method: POST
        paths: ["/repos/{owner}/{repo}/git/trees"]
        body: {base_tree: "{base_tree}", tree: "{files}"}
        takes: {tree: sha}
      - name: commit
        method: POST
        paths: ["/repos/{owner}/{repo}/git/commits"]
        body: {message: "{message}", tree: "{tree}", parents: ["{parent}"]}
        takes: {commit: sha}
      - name: move
        method: PATCH
        paths: ["/repos/{owner}/{repo}/git/refs/{branch}"]
        body: {sha: "{commit}", force: false}
    failures:
      - {status: 422, message: not a fast forward, code: branch_has_moved}

  # Nested body fields.
  create_pages_site:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/pages"]
    groups: [repo]
    fields:
      branch: {required: true, max: 255, rule: ref, sent_as: source.branch, example: gh-pages}
      folder: {type: enum, values: [/, /docs], sent_as: source.path}

  # A method that an enum chooses.
  set_star:
    access: write
    paths: ["/user/starred/{owner}/{repo}"]
    sends_body: false
    chosen_by: operation
    choices:
      star: {method: PUT}
      unstar: {method: DELETE}
    groups: [repo]
    fields:
      operation: {type: enum, required: true, values: [star, unstar]}

  # A path that an enum chooses. Each choice needs the fields of its own path.
  list_reactions:
    access: read
    chosen_by: subject
    choices:
      issue: {paths: ["/repos/{owner}/{repo}/issues/{issue_number}/reactions"]}
      comment: {paths: ["/repos/{owner}/{repo}/issues/comments/{comment_id}/reactions"]}
    groups: [repo, paging]
    fields:
      subject: {type: enum, values: [issue, comment], default: issue}
      issue_number: {type: integer, example: 17}
      comment_id: {type: integer, bits: 64, example: 5123456789}

  # A pattern.
  create_label:
    access: write
    method: POST
    paths: ["/repos/{owner}/{repo}/labels"]
    groups: [repo]
    fields:
      name: {required: true, max: 50, example: needs triage}
      color: {pattern: "^[0-9a-fA-F]{6}$", code: invalid_color, example: d73a4a}

  # A fixed query value, and a failure that the status alone decides.
  get_tree:
    access: read
    paths: ["/repos/{owner}/{repo}/git/trees/{tree_sha}"]
    query: {recursive: "1"}
    groups: [repo]
    fields:
      tree_sha: {required: true, max: 255, rule: ref, example: main}
    failures:
      - {status: 409, code: repository_is_empty, kind: input}

  # A number that may be negative or have a fraction.
  set_project_number:
    access: write
    graphql: >-
      mutation($project_id: ID!, $item_id: ID!, $field_id: ID!, $value: Float!) {
      updateProjectV2ItemFieldValue(input: {projectId: $project_id, itemId: $item_id, fieldId: $field_id,
      value: {number: $value}}) { projectV2Item { id } } }
    fields:
      project_id: {required: true, max: 100, example: PVT_kwDOAbc123}
      item_id: {required: true, max: 100, example: PVTI_lADOAbc123}
      field_id: {required: true, max: 100, example: PVTF_lADOAbc123}
      value: {type: number, required: true, min: -1000000, max: 1000000, example: -2.5}
