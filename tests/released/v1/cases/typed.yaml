version: 1
cases:
  # Whatever a case leaves out follows from the contract.
  - id: label-with-a-slash
    tool: remove_issue_label
    params: {owner: octo-org, repo: hello, issue_number: 7, name: area/docs}

  - id: expired-token
    tool: get_repo
    params: {owner: octo-org, repo: hello}
    exchanges:
      - request: {method: GET, path: /repos/octo-org/hello}
        reply: {status: 401, json: {message: Bad credentials}}
    expect: {code: github_api_error_status_401, kind: auth-required, message: Bad credentials}

  - id: traversal
    tool: get_file_content
    params: {owner: octo-org, repo: hello, path: ../secrets}
    twin: {owner: octo-org, repo: hello, path: secrets}
    expect: {code: "Invalid path: relative path segments not allowed"}
