# The subject of each field of a reply: its pool in cases/data/real-values.yaml. With that, a field can agree with
# a param or differ from it. A key is a field, or `holder.field`, where the holder is a field or a name of
# GitHub's schemas. The `name` of an object with a `full_name` is a repository's.
fields:
  account: [login]
  full-name: [full_name]
  repository-url: [repository_url]
  ref: [ref, ref.from, head_branch, default_branch, tag_name, target_commitish, short-branch.name]
  head-label: [head.label, base.label]
  label: [labels, labels.name, label.name]
  path: [path, filename, previous_filename]
  workflow: [workflow-run.path]
  commit: [sha, head_sha, merge_commit_sha, commit_id, original_commit_id]
  title: [title, display_title, name, context, workflow_name]
  prose: [body, message, description]
  file: [content]
  event: [event]
  email: [email]
  node: [id, endCursor]
  artifact: [artifact.name]

# What GitHub and its bots write, beside what people give.
more:
  account: ["renovate[bot]", "github-actions[bot]", web-flow]
  ref: [gh-readonly-queue/main/pr-7-4f1c9a7b, renovate/tides-2.x, release-please--branches--main, changeset-release/main,
        copilot/fix-12, octocat-patch-1, backport/12-to-1.x, l10n_main]
  label: [dependencies, stale, duplicate, wontfix, do-not-merge, automerge, security]
  title: ["Bump tides from 1.2.0 to 1.10.0", Dependency Dashboard, "chore(main): release 1.2.0", "Merge pull request #12 from a/b"]
  path: [package-lock.json, dist/app.min.js, vendor/a.pb.go, tests/a.snap]
  prose:
    - "Bumps [tides](https://example.com/tides) from 1.2.0 to 1.10.0.\n<details>\n<summary>Release notes</summary>\n<ul>\n<li>Faster</li>\n</ul>\n</details>\n<br />\n\n[![Score](https://example.com/badge.svg)](https://example.com)\n\n[//]: # (dependabot-automerge-start)\n\n---\n\n<details>\n<summary>Dependabot commands and options</summary>\n\n- `@dependabot rebase`\n</details>"
    - "## What's Changed\r\n* Add a guide by @octocat in https://github.com/octo-org/hello/pull/42\r\n\r\n## New Contributors\r\n* @hubot\r\n\r\n**Full Changelog**: https://github.com/octo-org/hello/compare/v1.0.0...v1.2.0"
    - "### What happened?\n\nIt is late.\n\n### Logs\n\n_No response_\n\n### Terms\n\n- [x] I agree"
    - "<!-- sticky-comment: coverage -->\n## Coverage report\n| File | Lines |\n|---|---|\n| a.py | 91% |\n\nThis issue has been automatically marked as stale."
    - "Duplicate of #12"

# Names that have an order of their own, which is neither this one nor that of the alphabet.
series:
  - [v1.9.4, v2.0.0, v1.10.0, v1.2.0]
  - [1.9.4, 2.0.0-rc.1, 2.0.0, 1.10.0]
  - ["9", "100", "10", "2"]
  - [nightly-2026-02-01, nightly-2026-03-01, nightly-2025-12-31, nightly-2026-01-15]
  - [test (3.9), test (3.13), test (3.10), test (3.11)]
  - [develop, master, main, Main]
