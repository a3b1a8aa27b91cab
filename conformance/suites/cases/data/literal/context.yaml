# Contract section 1: the context, and the spelling of the params.
version: 1
cases:
  - {id: dispatch/context/absent, context: null, expect: {code: missing_invocation_context, kind: input}}
  - {id: dispatch/context/absent-before-params, context: null, params_text: "{", expect: {code: missing_invocation_context}}
  - id: dispatch/context/absent-with-action
    context: null
    params: {action: get_authenticated_user}
    expect: {code: missing_invocation_context}

  - {id: dispatch/context/empty, context: "", expect: &shape {code: invalid_invocation_context, kind: input}}
  - {id: dispatch/context/not-json, context: "{", expect: *shape}
  - {id: dispatch/context/null, context: "null", expect: *shape}
  - {id: dispatch/context/bare-id, context: github.get_authenticated_user, expect: *shape}
  - {id: dispatch/context/string, context: '"github.get_authenticated_user"', expect: *shape}
  - {id: dispatch/context/no-id, context: "{}", expect: *shape}
  - {id: dispatch/context/null-id, context: '{"capability_id":null}', expect: *shape}
  - {id: dispatch/context/number-id, context: '{"capability_id":7}', expect: *shape}
  - {id: dispatch/context/list-id, context: '{"capability_id":["github.get_authenticated_user"]}', expect: *shape}
  - {id: dispatch/context/camel-case, context: '{"capabilityId":"github.get_authenticated_user"}', expect: *shape}
  - {id: dispatch/context/upper-case-key, context: '{"Capability_ID":"github.get_authenticated_user"}', expect: *shape}
  - {id: dispatch/context/surplus-key, context: '{"capability_id":"github.get_authenticated_user","a":1}', expect: *shape}
  - {id: dispatch/context/surplus-null, context: '{"capability_id":"github.get_authenticated_user","a":null}', expect: *shape}
  - {id: dispatch/context/trailing-text, context: '{"capability_id":"github.get_authenticated_user"}x', expect: *shape}
  - {id: dispatch/context/shape-before-id, context: '{"capability_id":"github.nothing","a":1}', expect: *shape}
  - {id: dispatch/context/shape-before-params, context: "{}", params_text: "{", expect: *shape}

  - id: dispatch/context/unknown-tool
    context: '{"capability_id":"github.delete_repo"}'
    expect: &unsupported {code: unsupported_github_capability, kind: input}
  - {id: dispatch/context/empty-id, context: '{"capability_id":""}', expect: *unsupported}
  - {id: dispatch/context/prefix-alone, context: '{"capability_id":"github."}', expect: *unsupported}
  - {id: dispatch/context/no-prefix, context: '{"capability_id":"get_authenticated_user"}', expect: *unsupported}
  - {id: dispatch/context/other-prefix, context: '{"capability_id":"gitlab.get_authenticated_user"}', expect: *unsupported}
  - {id: dispatch/context/other-separator, context: '{"capability_id":"github_get_authenticated_user"}', expect: *unsupported}
  - {id: dispatch/context/prefix-twice, context: '{"capability_id":"github.github.get_authenticated_user"}', expect: *unsupported}
  - {id: dispatch/context/prefix-last, context: '{"capability_id":"get_authenticated_usergithub."}', expect: *unsupported}
  - {id: dispatch/context/third-part, context: '{"capability_id":"github.get_authenticated_user.a"}', expect: *unsupported}
  - {id: dispatch/context/upper-case-prefix, context: '{"capability_id":"GitHub.get_authenticated_user"}', expect: *unsupported}
  - {id: dispatch/context/upper-case-name, context: '{"capability_id":"github.GET_AUTHENTICATED_USER"}', expect: *unsupported}
  - {id: dispatch/context/dashes, context: '{"capability_id":"github.get-authenticated-user"}', expect: *unsupported}
  - {id: dispatch/context/padded-id, context: '{"capability_id":" github.get_authenticated_user\n"}', expect: *unsupported}
  - {id: dispatch/context/start-of-a-name, context: '{"capability_id":"github.get_authenticated"}', expect: *unsupported}
  - {id: dispatch/context/constructor, context: '{"capability_id":"github.constructor"}', expect: *unsupported}
  - {id: dispatch/context/dunder, context: '{"capability_id":"github.__class__"}', expect: *unsupported}
  - {id: dispatch/context/id-before-params, context: '{"capability_id":"github.a"}', params_text: "{", expect: *unsupported}

  - id: dispatch/context/spaced-and-escaped
    context: "\r\n{ \"\\u0063apability_id\"\t: \"github\\u002eget_authenticated_user\" } "
    exchanges: [{request: {method: GET, path: /user}}]

  - id: dispatch/get_issue/spaced-and-escaped
    tool: get_issue
    params_text: "\r\n{ \"\\u006fwner\"\t: \"\\u00e9\", \"repo\" : \"\\ud83d\\ude00\",\n\"issue_number\": 1 }\n"
    exchanges: [{request: {method: GET, path: /repos/%C3%A9/%F0%9F%98%80/issues/1}}]
  - id: dispatch/get_file_content/escaped-slash
    tool: get_file_content
    params_text: '{"owner":"o","repo":"r","path":"a\/b"}'
    exchanges: [{request: {method: GET, path: /repos/o/r/contents/a/b}}]
  - id: dispatch/get_repo/escaped-dots
    tool: get_repo
    params_text: '{"owner":"\u002e\u002E","repo":"r"}'
    twin: {owner: o, repo: r}
    expect: {code: Invalid owner or repo name, kind: input}

  - id: dispatch/get_repo/repeated-key
    tool: get_repo
    params_text: '{"owner":"first","repo":"r","owner":"last"}'
    requirement: DISP-11
    exchanges: [{request: {method: GET, path: /repos/last/r}}]
  - id: dispatch/get_repo/repeated-key/first-breaks-a-rule
    tool: get_repo
    params_text: '{"owner":"..","repo":"r","owner":"last"}'
    requirement: DISP-11
    exchanges: [{request: {method: GET, path: /repos/last/r}}]
  - id: dispatch/get_repo/repeated-key/first-has-a-wrong-type
    tool: get_repo
    params_text: '{"owner":7,"repo":"r","owner":"last"}'
    requirement: DISP-11
    exchanges: [{request: {method: GET, path: /repos/last/r}}]
  - id: dispatch/get_repo/repeated-key/last-breaks-a-rule
    tool: get_repo
    params_text: '{"owner":"first","repo":"r","owner":".."}'
    twin: {owner: first, repo: r}
    expect: {code: Invalid owner or repo name}
  - id: dispatch/list_repos/repeated-key/last-is-null
    tool: list_repos
    params_text: '{"page":2,"page":null}'
    requirement: DISP-11
    exchanges: [{request: {method: GET, path: /user/repos, query: {per_page: 30}}}]
  - id: dispatch/delete_file/repeated-key/objects-do-not-merge
    tool: delete_file
    params_text: '{"owner":"o","repo":"r","path":"a","message":"m","sha":"1","author":{"name":"a"},"author":{"email":"e"}}'
    twin: {owner: o, repo: r, path: a, message: m, sha: "1", author: {name: a, email: e}}
    expect: &malformed {code: invalid_parameters, kind: input}

  - {id: dispatch/list_repos/nan, tool: list_repos, params_text: '{"page":NaN}', twin: {page: 1}, expect: *malformed}
  - {id: dispatch/list_repos/leading-zero, tool: list_repos, params_text: '{"page":01}', twin: {page: 1}, expect: *malformed}
  - {id: dispatch/list_repos/comment, tool: list_repos, params_text: '{"page":1/**/}', twin: {page: 1}, expect: *malformed}
  - id: dispatch/list_repos/thirty-digits
    tool: list_repos
    params_text: '{"page":100000000000000000000000000001}'
    twin: {page: 1}
    expect: *malformed
  - id: dispatch/search_code/raw-line-break
    tool: search_code
    params_text: "{\"query\":\"a\nb\"}"
    twin: {query: "a\nb"}
    expect: *malformed
  - id: dispatch/search_code/lone-low-surrogate
    tool: search_code
    params_text: '{"query":"a\udc00"}'
    twin: {query: a}
    expect: *malformed
  - id: dispatch/trigger_workflow/inputs/infinity
    tool: trigger_workflow
    params_text: '{"owner":"o","repo":"r","workflow_id":"1","ref":"a","inputs":{"a":Infinity}}'
    twin: &dispatch {owner: o, repo: r, workflow_id: "1", ref: a, inputs: {a: "1"}}
    expect: *malformed
  - id: dispatch/trigger_workflow/inputs/lone-surrogate
    tool: trigger_workflow
    params_text: '{"owner":"o","repo":"r","workflow_id":"1","ref":"a","inputs":{"a":["\ud800"]}}'
    twin: *dispatch
    expect: *malformed
  - id: dispatch/trigger_workflow/inputs/lone-surrogate-in-a-key
    tool: trigger_workflow
    params_text: '{"owner":"o","repo":"r","workflow_id":"1","ref":"a","inputs":{"\ud800":"1"}}'
    twin: *dispatch
    expect: *malformed
