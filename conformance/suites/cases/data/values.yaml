# Values for each kind of slot, under the verdict that contract section 2 gives them. Each goes into every
# slot of its kind in every tool. `either` is what section 9 leaves to the guest.
rules:
  segment:
    - &segment
      accept:
        dots: .a.b.
        encoded-dots: "%2e%2E%2F"
        backslash: 'a\b'
        look-alikes: "a．．／？＃b"
      reject:
        dot: "."
        two-dots: ".."
        inner-dots: a..b
        leading-dots: ..a
        trailing-dots: a..
        slash: a/b
        leading-slash: /a
        trailing-slash: a/
        query: a?b=c
        fragment: "a#b"
        space: " "
        leading-space: " a"
        trailing-space: "a "
        trailing-newline: "a\n"
    - accept: {search-syntax: 'a:"(b)'}

  path:
    - accept:
        deep: a/b/c/d/e.txt
        dotfiles: .github/.a/b.
        dots-in-names: a..b/..c/d../...
        encoded-dots: "%2e%2e/%2F/a"
        backslashes: '..\..\a'
        url-syntax: "a?ref=b/c#d"
        spaces: " / . /.. "
        dots-and-newline: "a/..\n"
        scheme: "https:/example.com"
      reject:
        dot: "."
        two-dots: ".."
        leading-dot: ./a
        leading-dots: ../a
        inner-dot: a/./b
        inner-dots: a/../b
        trailing-dot: a/.
        trailing-dots: a/..
        deep-dots: a/b/c/d/../e
        dots-after-newline: "a\nb/../c"
        slash: /
        leading-slash: /a
        trailing-slash: a/
        double-slash: a//b

  ref:
    - &ref
      accept:
        slashes: a/b/c
        at-and-braces: a@b{c}]
        inner-lock: a.lock.b
        lock-without-dot: a/block
        upper-case-lock: a.LOCK
        dot-before-slash: a./b
        url-syntax: "a#b&c=d+e%2Ff&amp;"
        like-a-remote: origin/a
        wide-spaces: "\u3000a\xa0b\u2003"
        full-branch: refs/heads/main
        short-branch: heads/main
      either:
        star: a*b*c
        hidden-part: a/.b
        locked-part: a.lock/b
        at: "@"
      reject:
        dot: "."
        two-dots: a..b
        traversal: a/../b
        parent: ".."
        leading-dot-segment: ./a
        leading-parent: ../a
        trailing-dot-segment: a/.
        trailing-parent: a/..
        space: " "
        dot-segment: a/./b
        reflog: a@{1}
        leading-reflog: "@{a"
        double-slash: a//b
        slash: /
        leading-slash: /a
        trailing-slash: a/
        leading-dot: .a
        trailing-dot: a.
        lock: a.lock
        deep-lock: a/b.lock
        leading-space: " a"
        trailing-space: "a "
        trailing-newline: "a\n"
        leading-caret: ^a
        trailing-tilde: a~
        bad-full-branch: refs/heads/a..b
        bare-prefix: refs/heads/
        bare-short-prefix: heads/
    - accept:
        sha: 6dcb09b5b57875f334f61aebed695e2e4193db5e
        full-tag: refs/tags/v1
        short-tag: tags/v1
        pull: refs/pull/1/head

  source_ref:
    - *ref
    - &prefixes
      accept:
        heads-alone: heads
        tags-alone: tags
        refs-alone: refs
        like-heads: headsup/a
        like-tags: tagsale/a
        like-refs: refsnes/a
        upper-case-prefix: Refs/Tags/a
        heads-twice: heads/heads/a
        refs-twice: refs/heads/refs/heads/a
        refs-under-heads: heads/refs/heads/a
        tags-under-full-heads: refs/heads/tags/a
        inner-prefix: a/refs/heads/b
        inner-tags: a/tags/b
      reject:
        pull: refs/pull/1/head
        remote: refs/remotes/origin/main
        heads-without-name: refs/heads
        tags-without-name: refs/tags
        like-full-heads: refs/headsup/a
        like-full-tags: refs/tagsale/a
    - accept:
        full-tag: refs/tags/v1
        short-tag: tags/v1/rc
        tags-under-heads: heads/tags/a
        heads-under-tags: refs/tags/heads/a
        39-hex: 6dcb09b5b57875f334f61aebed695e2e4193db5
        41-hex: 6dcb09b5b57875f334f61aebed695e2e4193db5e0
        64-hex: 6dcb09b5b57875f334f61aebed695e2e4193db5e6dcb09b5b57875f334f61aeb
        40-not-hex: 6dcb09b5b57875f334f61aebed695e2e4193db5g
        40-with-0x: 0xcb09b5b57875f334f61aebed695e2e4193db5e
        40-with-other-digit: 6dcb09b5b57875f334f61aebed695e2e4193db5٣
        sha-as-branch: heads/6dcb09b5b57875f334f61aebed695e2e4193db5e
      reject:
        sha: 0123456789abcdef0123456789abcdef01234567
        upper-case-sha: 0123456789ABCDEF0123456789ABCDEF01234567
        mixed-case-sha: 0123456789abcdef0123456789ABCDEF01234567

  new_branch:
    - *ref
    - *prefixes
    - accept:
        sha: 6dcb09b5b57875f334f61aebed695e2e4193db5e
      reject:
        full-tag: refs/tags/v1
        short-tag: tags/v1
        tags-under-heads: heads/tags/a

  workflow:
    - accept:
        numeric: "161335"
        space: " "
        blanks: "\xa0a  b\x1f"
        dots: .a.b.
        url-syntax: "a b?c#d.yml"
        backslash: 'a\b.yml'
        encoded-dots: "%2e%2e%2F"
      reject:
        dot: "."
        two-dots: ".."
        inner-dots: a..yml
        leading-dots: ..a
        trailing-dots: a..
        path: .github/workflows/ci.yml
        leading-slash: /a
        trailing-slash: a/
        trailing-colon: "a:"

  label:
    - accept:
        slash: area/docs
        traversal: ../../x
        three-dots: "..."
        inner-dots: a..b
        padded-dot: " . "
        encoded-dot: "%2e"
        space: " "
      reject:
        dot: "."
        two-dots: ".."

  name:
    - accept: {space: " ", dot: ".", two-dots: "..", comma: "a,b"}

  milestone_filter:
    - accept: {none: none, any: "*", zero: "0", every-digit: "0123456789", past-64-bits: "99999999999999999999"}
      reject:
        title: v1
        negative: "-1"
        plus: "+1"
        fraction: "1.0"
        exponent: "1e3"
        underscore: "1_0"
        padded: " 1"
        trailing-newline: "1\n"
        none-and-newline: "none\n"
        upper-case: NONE
        like-none: nonex
        ends-in-none: xnone
        two-stars: "**"
        digit-and-star: "1*"
        arabic-digit: "٣"
        superscript: "²"
        second-pair: 1&state=all
        before-zero: /
        after-nine: ":"

  thread_id:
    - accept:
        padded: " PRRT_a "
        graphql-syntax: '"}) { x } # $id'
        zero-width: "\u200b"
        byte-order-mark: "\ufeff"
      reject: {spaces: " \t\r\n\u3000"}

  search_part:
    - *segment
    - reject:
        colon: is:private
        quote: a"b
        opening-bracket: a(b
        closing-bracket: a)b
        qualifier: a user:b

  search_repository:
    - accept: {like-a-remote: origin/a}
      reject: {no-slash: octo-org, two-slashes: a/b/c, no-owner: /hello, no-name: octo-org/, syntax: 'a"b/c(d)'}

  search_person:
    - accept: {me: "@me", app: app/dependabot, bot: "dependabot[bot]", dots: "..", blank: "  ", negated: -a}
      reject: {qualifier: a is:private, leading-colon: ":a", quoted: '"a"', separator-around: "\x1fa\x1c"}
    - accept: {dot: ".", slashes: /a/../b//c/, remote: origin/a, full-tag: refs/tags/a}

  search_query:
    - accept:
        qualifiers: 'repo:a/b "two  words" (a OR b) -label:c'
        inner-blanks: "a \t\n b"
        not-whitespace: "\x1c\ufeff a \u200b\x1f"

# Strings that tempt a guest to trim, fold, decode, convert or expand. Each goes into every string slot;
# the slot's rule decides whether it is accepted there.
spellings:
  - "%41%2F%2e%20%zz%"
  - "a+b&c=d;e,f"
  - " padded "
  - "\tline\r\nbreaks\n"
  - "\ufeffMiXeD\u200b"
  - "e\u0301éﬁ①İıßK"
  - "007"
  - "0"
  - "null"
  - "false"
  - "{owner}{repo}{0}$&$1%s"
  - '<b>&amp;\n\u0041'
  - "@-a.git"
  - "aGVsbG8="
  - "__proto__"
  - "refs/heads/a"
  - "v1.0-"
  - "-a@{b.lock"
  - '"a"'
  - "#a"
  - "6DCB09B5B57875F334F61AEBED695E2E4193DB5E"

# More such strings, for the slots that forbid no character. Each breaks the rule of some other field.
free_spellings: [".", "..", " ", ".a  b.", "/a/../b://c/", "\xa0a\x1f", "octo:a", "origin/a", "refs/tags/a"]

# Fields that a guest or a schema may know from another tool. They are written out, so that no check's input
# depends on which tools a contract has.
enum_words: [
  APPROVE, COMMENT, LEFT, PENDING, REQUEST_CHANGES, RIGHT, action_required, all, asc, cancelled, closed, comments,
  completed, created, desc, failure, in_progress, interactions, issue, latest, long-running, member, merge, merged,
  neutral, open, owner, pending, popularity, pr, private, public, pull-request, queued, reactions, reactions-+1,
  reactions--1, reactions-eyes, reactions-heart, reactions-smile, reactions-tada, reactions-thinking_face, rebase,
  requested, skipped, squash, stale, success, timed_out, updated, waiting]
stray_fields: {
  owner: "a", repo: "a", name: "a", description: "a", private: true, auto_init: true, gitignore_template: "a",
  license_template: "a", org: "a", state: "closed", labels: ["a"], assignee: "a", milestone: 1, page: 1, limit: 1,
  title: "a", body: "a", assignees: ["a"], issue_number: 1, head: "a", base: "a", sort: "interactions",
  direction: "desc", issue: 1, head_repo: "a", maintainer_can_modify: true, draft: true, pr_number: 1, event: "a",
  commit_id: "a", comments: [], path: "a", position: 1, line: 1, side: "RIGHT", start_line: 1, start_side: "RIGHT",
  since: "a", comment_id: 1, first: 1, after: "a", thread_id: "a", ref: "a", commit_title: "a", commit_message: "a",
  merge_method: "rebase", sha: "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", type: "pr", order: "desc", query: "a",
  repository: "a", author: {"name": "Docs Bot", "email": "docs@example.com"}, involves: "a", protected: true,
  branch: "a", from_ref: "a", message: "a", committer: {"name": "a", "email": "b"}, email: "a", content: "a",
  tag_name: "a", target_commitish: "a", prerelease: true, generate_release_notes: true, workflow_id: "a",
  inputs: {}, actor: "a", status: "pending", created: "a", exclude_pull_requests: true, check_suite_id: 1,
  head_sha: "a", run_id: 1, filter: "all", job_id: 1, enable_debug_logging: true, enable_debugger: true,
  organization: "a", default_branch_only: true, webhook: {}, headers: {}, body_json: {}, number: 1, pull_number: 1}
