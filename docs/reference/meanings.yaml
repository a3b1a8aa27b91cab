# The prose of the reference. docs/make_reference.py joins it with the names, types and defaults in the code,
# and stops if a key of a file has no meaning here, or if a meaning has no key.
commands:
  introduction: |
    The package installs two commands. `ghconform` tests implementations and audits servers, and `ghtools` runs the
    reference implementation's tools. `--help` after any command prints the same descriptions as this page.

    A *target* is the thing under test. A *guest* is a target that holds the tools' logic and asks the harness for each
    request. A *host* is an MCP server that holds the token and sends its own requests. A *check* is one test, and the
    *contract* says what each tool must do. `--[no-]strict` stands for `--strict` and its opposite, `--no-strict`, which
    overrides a [setting](#settings-and-pytest-options).
  settings: |
    `ghconform` and [the pytest plugin](../pytest.md) read defaults from the nearest `pyproject.toml`, at or above the
    current folder, that has this table:

    ```toml
    [tool.ghconform]
    python = "my_package.github:guest"
    known-failures = "known-failures.toml"
    cases = ["my-cases"]
    ```

    Each key means what the flag of the same name means for `certify` or `audit`, and a flag wins over its key. Two keys
    have no flag: `version` is the version of this format, and `audit = true` runs the audit in place of the certification.
    An unknown key is an error. Paths count from the file's folder, and commands and Python modules from the current one.
    A flag that names a target sets aside the file's target and that target's options.

    Write the value of a pytest option after `=`, because pytest may otherwise take it for a path.
  variables:
    GHCONFORM_CACHE: The folder in which `ghconform` keeps what it downloads.
    GHCONFORM_SHARE_NETWORK: With `1`, a guest keeps the machine's network, and the report says that it was not watched.
    GH_TOKEN: The token of `ghtools` and `ghconform record`.
    GH_HOST: The GitHub host of those two commands, if it is not github.com. See [ghtools](../ghtools.md).
    GH_ENTERPRISE_TOKEN: Their token for a GitHub Enterprise Server.

requirements:
  introduction: |
    Every finding names the requirement that it breaks. Breaking a MUST fails the run. Breaking a SHOULD gives a warning,
    which fails the run only with `--strict`. An audit also [only warns](../audit.md) of a breach from which nobody gains.
    An id never changes its meaning.

    `ghconform explain VAL-04` shows a requirement with its checks, and `ghconform certify --only VAL-04` runs those checks.
    [The contract](../contract.md) gives the rules in full. RUN to HOOK are about a *guest*, which is the tools' logic. A *host*
    runs a guest, adds the token and sends the requests. The *provider* is the API that answers them, such as GitHub.
  groups:
    RUN: running a call
    DISP: choosing the tool and reading its params
    VAL: validating values
    REQ: requests
    REP: replies
    ERR: failures
    HOOK: webhooks
    HOST: hosts
    PKG: packages
    SPEC: contract files
    AUD: audits of any server or package

formats:
  introduction: |
    Every format is at version 1, and later releases go on reading it. In a file that you write, an unknown or repeated key
    is an error, and a mistake ends the command with exit code 2. A byte order mark and CRLF line ends are harmless.

    In YAML, `true`, `false` and `null` may also be capitalized or in capitals, and `~` is null. A number is written in plain
    decimal digits. Everything else is text, including `yes`, `no`, `010`, `1e3` and `2026-03-10`. In TOML, an unquoted date
    or time stands for its text.

    [Settings](commands.md#settings-and-pytest-options) and [the line protocol](../line-protocol.md) are described elsewhere.

  contract:
    title: Contract files
    introduction: |
      A contract file says how a fork differs from the built-in contract, and is given with `--contract`. It is YAML, JSON or
      TOML, and [has a JSON Schema](../schemas/contract.v1.json). Tools, groups, fields and headers are merged by name, and
      `null` removes one. `keeps`, `extra_headers` and `failures` are added to, and any other value is replaced.
      [Change the contract](../change-the-contract.md) has examples.
    types:
      ContractFile:
        keys:
          version: The version of the format.
          name: The name that reports give the contract. By default it is the file's name.
          api_root: The URL under which requests, and the token, are sent.
          headers: The headers that every request must have, with their values.
          extra_headers: The names of further headers that a request may have.
          graphql_schema: A GraphQL schema, which validates the operations that it covers.
          failures: Rules for errors, which hold for every tool.
          differences: The places where every tool is [meant to differ from GitHub](../github-spec.md), each with its reason.
          groups: Named sets of fields that tools share. The built-in ones include `repo` and `paging`.
          tools: The tools to add, change or remove.
      ToolEntry:
        title: Tool
        keys:
          access: Whether the tool reads, writes, or makes no request. A new tool must say this.
          always_asks: Whether a read needs the user's approval, as every write does.
          alias_of: The name of another tool that this one equals.
          groups: The groups whose fields the tool takes as params.
          fields: The tool's own params. One that no path, `query` or `body` names goes into the body, or into the query if there is no body.
          needs_one_of: Fields of which a call must give at least one.
          method: The request's method.
          paths: Templates such as `/repos/{owner}/{repo}`. The first one for which the call gives every value is used.
          sends_body: With `false`, the request has no body. A `GET` never has one.
          query: Fixed or composed query values. `{name}` stands for a param.
          body: A fixed or composed body. A string that is only `{name}` keeps that param's type.
          graphql: A GraphQL operation, in place of a method and paths. Its variables are the fields.
          chosen_by: The name of an enum field whose value picks one of the `choices`.
          choices: For each value of that enum, the parts of the request that it replaces.
          steps: The requests, in order, of a tool that makes several. There may be up to 20.
          headers: Headers that replace the contract's, such as another `Accept`.
          failures: The tool's own rules for errors, which come before the contract's.
          reply: The shape of a successful reply; `text` is for a log. By default it follows from the fixture, or is `list` if the tool pages.
          fixture: The usual reply, or the path of a `.json` file with its body or of [a `.yaml` fixture](../../fixtures/README.md). By default it is GitHub's example.
          keeps: The parts of a reply that the tool's shortened output keeps, such as `title`, `head.ref`, `labels[].name`, or `user?.login` where `user` may be null.
          drops: The parts that the output no longer keeps.
          envelope: Where the listing is, if the reply wraps it in an object.
          downloads_from: The hosts to which a redirect may lead, without the token. `*.` stands for one label.
          differences: The places where the tool is [meant to differ from GitHub](../github-spec.md), such as `query.sort`, each with its reason.
          external: Whose endpoint this is, if it is not GitHub's.
          behaviour: Built-in logic that data cannot state. `branch_from_ref` is short for the steps of `create_branch`.
      Field:
        title: Field
        keys:
          type: "`number` allows fractions, `names` is a list of short strings, `objects` is a list of objects, `comments` is a list of review comments, and `any` is a free object."
          required: Whether a call without the field is rejected.
          schema_requires: Whether the input schema lists the field as required, although a guest need not reject a call without it.
          default: The value that is sent when the call gives none.
          aliases: Other names under which a call may give the field.
          example: A valid value. One is made up if you give none, but a `pattern` needs one.
          values: The values of an `enum`.
          fields: The keys inside an `object`, or inside each item of `objects` or `comments`.
          fixed: Keys that are always sent in that object, beside its fields.
          bits: The size of an `integer`.
          min: The schema's lower limit on the length, the number of items or the value. For a `number` it is 0 by default. A negative one allows negative values.
          max: The schema's upper limit. By default it is 65,536 characters or 100 items.
          pattern: A regular expression that the schema states and the guest enforces. Anchor it with `^` and `$`.
          form: A form that the schema demands of a string. `unbounded` lifts the limits on length.
          rule: The [validation rule](../contract.md) that the guest applies. A string in a path needs one that keeps it there, such as `segment`.
          also_text: Whether the guest also rejects a string of over 65,536 bytes. With the rule `segment`, for example, it then checks both.
          code: The failure's code for a bad segment, a value outside the enum, or a mismatch with the pattern.
          sent_as: GitHub's name for the field. In a body, `source.branch` nests it; in a query, the dot is part of the key.
          encoding: How the value is sent. `slashes` keeps a ref's slashes in a path. `short_ref` also turns `main` into `heads/main`, and `full_ref` into `refs/heads/main`.
          sends_null: Whether a `null` is sent on to GitHub. Otherwise it counts as leaving the field out.
          empty_counts: Whether an empty value is enough for the tool's `needs_one_of`.
      RequestOverride:
        title: Choice
        keys:
          method: Replaces the tool's method.
          paths: Replaces its paths.
          sends_body: Replaces its `sends_body`.
          query: Replaces its query.
          body: Replaces its body.
      StepEntry:
        title: Step
        extends: ToolEntry
        keys:
          name: The step's name, which ends the ids of its checks.
          takes: Values of the reply that later steps use as they use params. The short form is a place, such as `object.sha`.
      Capture:
        title: Taken value
        keys:
          at: The place in the reply. A number is an index into a list, as in `workflow_runs.0.id`.
          type: The type that the value must have.
          code: The failure's code if the value is missing or has another type, or if it would put an empty or dot segment into a path.
          not_json_code: The failure's code if the reply is not JSON.
      FailureRule:
        title: Failure rule
        keys:
          status: The rule applies if the reply has this status.
          headers: It applies if the reply has these headers with these values. `"*"` is any value.
          message: It applies if the `message` in GitHub's JSON contains this text, in the same letter case.
          host: It applies if there is no reply, because the host failed the request with this kind.
          code: The code with which the call then fails. The first rule whose conditions all hold decides.
          kind: The kind with which it fails.
          shows_message: Whether the failure carries GitHub's message. By default only that of a 401 does.
      Fixture:
        title: Fixture
        keys:
          status: The reply's status.
          headers: Its headers.
          json: Its body, as a JSON value.
          text: Its body, as text.
      Envelope:
        title: Envelope
        keys:
          items: The key that holds the listing, such as `workflow_runs`.
          keeps: The other keys that the output keeps, such as `total_count`.

  cases:
    title: Case files
    introduction: |
      A case file adds your own tests to the suite, and is given with `--cases`. It is YAML, JSON or TOML. Whatever a case
      leaves out follows from the contract. [Your own cases](../cases.md) has examples.
    types:
      CaseFile:
        keys:
          version: The version of the format, which is 1.
          cases: The cases.
      CaseEntry:
        title: Case
        extends: StepEntry
        keys:
          id: A name that is unique in the file. Every case needs one.
          steps: Up to 1,000 calls in order, in place of the case's own call.
      StepEntry:
        title: Call
        keys:
          id: The name by which a later step refers to this one.
          tool: The tool to call. Give this or `context`.
          context: The raw context, as text or `null`, to test how a guest chooses the tool.
          params: "The params, by default `{}`. In a step, `{$from: STEP.key.0}` stands for that part of an earlier step's right output."
          params_text: The params as raw text, to test a repeated key or broken JSON.
          exchanges: One entry for each request, in order. An empty list says that no request is made.
          expect: How the call must end.
          twin: Valid params that are close to the rejected ones. The rejection counts only if these are accepted.
          latitude: How much freedom the guest has. `should-reject` only warns if the call is accepted, and `unspecified` checks only the endpoint. With `expect` it is `exact` by default.
          requirement: The id to report if the input is refused or the outcome is wrong.
          note: A remark for readers of the file.
      ExchangeEntry:
        title: Exchange
        keys:
          request: The request that the guest must make.
          reply: The reply that it gets.
          host_failure: The failure that it gets in place of a reply.
      RequestEntry:
        title: Request
        keys:
          method: The method.
          path: The path, percent-encoded as it is sent.
          query: The query, decoded.
          body: The body, as a JSON value.
      ReplyEntry:
        title: Reply
        keys:
          status: The status, by default 200 or the fixture's.
          headers: The headers.
          json: The body as a JSON value. Give at most one of `json`, `text`, `base64` and `fixture`.
          text: The body as text.
          base64: The body in base64.
          fixture: The name of one of [the built-in replies](../../fixtures/README.md), such as `error_404`.
          provenance: How the reply was made. Reports count replies by this.
          source: Where the reply comes from.
          malformed: Whether it is a reply that GitHub would not send.
      HostFailureEntry:
        title: Host failure
        keys:
          kind: The kind of the host's failure.
          code: Its code.
          message: Its message.
          request_sent: Whether the request had already left.
      OutcomeEntry:
        title: Outcome
        keys:
          output: The output of a success, as a JSON value.
          output_text: The output of a success, as text.
          code: "The code of a failure. A code that ends in a colon and a space matches any detail after it."
          kind: The kind of that failure. By default it follows from the code.
          message: The message of that failure.

  known-failures:
    title: Known-failures files
    introduction: |
      This TOML file lists failures that do not fail the run. `--write-known-failures` writes it, and `--known-failures`
      reads it. [In CI](../ci.md) explains how to keep it.
    types:
      KnownFailuresFile:
        keys:
          version: The version of the format, which is 1.
          failure: The entries, each written as a `[[failure]]` table.
      Entry:
        title: Known failure
        keys:
          ids: The ids of the checks that may fail, or globs with `*` and `?`.
          reason: Why the failure is accepted. It may not be empty.
          requirement: If given, only findings of this requirement are excused.
          cause: If given, only findings with this cause are excused.
          fingerprints: For an id, digests of the findings that were recorded. Any other finding of that check still fails the run.
          calls: For an id, the most calls of its check that may fail. Writing the file again turns these into fingerprints.

  arguments:
    title: Arguments files
    introduction: |
      This YAML, JSON or TOML file gives [an audit](../audit.md) valid arguments that it could not guess, and is given with
      `--arguments`. An audit that needs one writes `ghconform-arguments.yaml` for you to fill in.
    types:
      ArgumentsFile:
        keys:
          version: The version of the format, which is 1.
          tools: For each tool, one example of its arguments, or a list of examples.

  allow-list:
    title: Allow lists
    introduction: "`--write-allow-list` writes this JSON file at the end of an audit."
    types:
      AllowList:
        keys:
          version: The version of the format, which is 1.
          target: The server or package that was audited.
          digest: A hash of its code. The list holds only for the target with this digest.
          tools: The tools that are safe to enable. If there are none, remove the server, since a client may read an empty list as no restriction.

  report:
    title: JSON reports
    introduction: |
      `--json` writes this file, and `ghconform merge` reads it. Version 1 may gain optional keys. These are the main parts, and
      [the JSON Schema](../schemas/report.v1.json) has every key.
    types:
      Report:
        keys:
          version: The version of the format.
          verdict: The result of the run. Only `certified` is a certificate.
          decision: Which tools to enable. Only an audit has this key.
          findings: What went wrong, with one entry for each cause.
          results: One entry for each check.
          counts: The number of checks with each status.
          filtered_out: The number of checks that a filter or a shard left out.
          progress: For a half-written guest, a sentence that names its finished tools.
          not_covered: What the run did not examine.
          incomplete_because: Why the run was not a whole one.
          skipped_requirements: The requirements that could not be checked, each with the reason.
          stops: Whatever kept checks from running, such as an interruption.
          known_failures: Each pattern of the known-failures file, with its `state`.
          target: What was tested, with its `digest`.
          suite: The release of the suite, its tools, and a `digest` of its checks' ids and your cases.
          contract: The contract's `name` and `digest`.
          seed: The seed of the generated inputs.
          selection: The filters and shards that were asked for.
          command: The words of a command that runs the same suite with no filter.
          started: The start of the run, in UTC.
          seconds: The time that it took, summed over shards.
          replies: The number of replies that were served, by how they were made.
          coverage: For a Python guest, [the lines and branches](../coverage.md) of each file that were and were not reached.
      Decision:
        title: Decision
        keys:
          summary: The decision in one sentence.
          safe: The tools that were examined in full and have no failure.
          switch_off: The tools that have a failure, each with the worst one.
          not_examined: The tools that were not examined in full, each with the reason.
          whole_target: The failures and gaps that no choice of tools avoids. While there is one, no tool is safe.
      FindingGroup:
        title: Finding
        keys:
          requirement: The id of [the requirement](requirements.md) that is broken.
          level: Its level, MUST or SHOULD.
          text: Its text.
          cause: What went wrong, in a few words.
          status: Whether the finding fails the run, only warns, or is known.
          count: The number of checks that show it.
          tools: The tools that show it.
          symptoms: The different ways in which this one mistake shows.
          example_id: The check that shows it best.
          example: That check's input, and the differences between what was expected and what happened.
          rerun: A command that runs that check again.
          reasons: For a known failure, the reasons that the file gives.
      CheckResult:
        title: Result of a check
        keys:
          id: The check's id.
          tool: The tool that it is about, or null.
          requirements: The requirements that it checks.
          status: How it ended.
          findings: What it found.
          known: What it found that the known-failures file excuses.
          reason: Why it did not run.
          applicable: Whether it applies to this kind of target.
          gaps: What it could not examine.
