"""Small flawed guests, each named for its flaw and listed under the requirement that it breaks.

Try one: ghconform certify --python tests.mutants.flawed:guests.drops_a_false_flag
"""

# ruff: noqa: E501 (one flaw a line)

import json
from types import SimpleNamespace

from conformance.contract.params import context_for
from conformance.contract.requirements import guest as req
from reference_impl.guest import guest as reference
from tests.mutants.wrappers import (
    DROP,
    Wrapped,
    cuts,
    distorts,
    edit_at,
    edits_answer,
    edits_body,
    edits_failure,
    edits_headers,
    edits_output,
    edits_reply,
    edits_reply_json,
    edits_request,
    edits_url,
    forgives,
    on,
    refuses,
    repairs,
    retries,
    substitutes,
    swap,
)

PAYLOAD = "emit_events.*.payload"
SEARCH = "search_issues_pull_requests"


def skip_a_byte_order_mark(reply):
    return {"body": reply["body"][3:]} if reply["body"][0] == 0xEF else {}


def default_the_context(call):
    return call.run(context=context_for("get_repo") if call.context is None else call.context)


def ignore_other_context_keys(call):
    return call.run(
        context=context_for(call.tool) if call.tool and "github." in call.context else call.context
    )


def default_the_prefix(call):
    return call.run(context=context_for(call.tool) if call.tool else call.context)


def read_anything_as_no_params(call):
    return call.run(params=call.params if call.values else "{}")


def keep_the_first_key(call):
    if not call.is_valid:
        return call.run()
    values = json.loads(call.params, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    return call.with_values(values).run()


def schema_without_the_last_tool():
    return json.dumps(edit_at(json.loads(reference.schema()), "oneOf", cuts(list, -1)))


def look_up_before_checking_the_branch(call):
    if not call.is_valid:
        lookup_only = call.with_values(call.values | {"branch": "valid"})
        lookup_only.run(http=lambda request: call.http(request) | {"status": 404})
    return call.run()


def give_up_on_a_large_reply(answer):
    too_large = len(answer.get("body", b"")) > 10 << 20
    return {"type": "http_failure", "kind": "output-too-large", "code": None} if too_large else {}


def count_a_body_in_characters(call):
    body = call.values.get("body")
    if not (isinstance(body, str) and len(body) <= 65_536 < len(body.encode(errors="ignore"))):
        return call.run()
    return edits_body("body", lambda _: body)(call.with_values(call.values | {"body": "short"}))


# fmt: off
FLAWS = {
    req.ANSWERS: {
        "crashes_on_an_empty_reply": Wrapped(edits_reply(skip_a_byte_order_mark), "get_repo"),
        "invents_an_error_kind": Wrapped(edits_failure(lambda failed: {"kind": failed["kind"].replace("-", "_")}), "get_repo"),
    },
    req.CONTEXT_PRESENT: {"defaults_the_context": Wrapped(default_the_context)},
    req.CONTEXT_SHAPE: {"ignores_other_context_keys": Wrapped(ignore_other_context_keys)},
    req.CAPABILITY: {"takes_an_id_without_its_prefix": Wrapped(default_the_prefix)},
    req.PARAMS_OBJECT: {"reads_anything_as_no_params": Wrapped(read_anything_as_no_params, "get_authenticated_user")},
    req.KNOWN_FIELDS: {"ignores_action": Wrapped(repairs("action", lambda _: DROP), "list_releases")},
    req.REQUIRED_FIELDS: {"defaults_the_review_event": Wrapped(repairs("", lambda given: {"event": "COMMENT"} | given), "create_pr_review")},
    req.TYPES: {
        "takes_a_whole_float_as_an_integer": Wrapped(repairs("issue_number", on(float, lambda number: int(number) if number.is_integer() else number)), "get_issue"),
        "replaces_a_lone_surrogate": Wrapped(repairs("body", substitutes("[\ud800-\udfff]", "\ufffd")), "create_issue"),
    },
    req.INTEGER_RANGE: {"wraps_a_number_at_32_bits": Wrapped(repairs("pr_number", on(int, lambda number: number % 2**32)), "get_pull_request")},
    req.NULL_IS_ABSENT: {"refuses_a_null_page": Wrapped(refuses("page", lambda page: page is None), "list_branches")},
    req.ALIASES: {"lacks_the_pull_number_alias": Wrapped(refuses("pull_number", lambda _: True), "merge_pull_request")},
    req.LAST_KEY: {"keeps_the_first_of_a_repeated_key": Wrapped(keep_the_first_key)},
    req.DESCRIBES: {
        "describes_48_tools": Wrapped(schema=schema_without_the_last_tool),
        "has_an_empty_description": Wrapped(description=str),
    },

    req.NO_REQUEST: {"looks_up_before_it_checks_the_branch": Wrapped(look_up_before_checking_the_branch, "create_branch")},
    req.ACCEPTS: {"refuses_a_limit_of_100": Wrapped(refuses("limit", lambda limit: limit == 100), "list_repos")},
    req.SEGMENT: {"knows_only_ascii_whitespace": Wrapped(repairs("repo", substitutes("[\xa0\u2003\u3000]", "x")), "fork_repo")},
    req.DOT_SEGMENT: {"removes_the_label_dot": Wrapped(repairs("name", swap(".", "dot")), "remove_issue_label")},
    req.TEXT: {"allows_one_character_too_many": Wrapped(repairs("commit_message", cuts(str, 65_536)), "merge_pull_request")},
    req.PATH: {"allows_a_leading_slash": Wrapped(repairs("path", substitutes("^/", "")), "delete_file")},
    req.REF: {"allows_a_lock_ref": Wrapped(repairs("tag_name", substitutes(r"\.lock$", "")), "create_release")},
    req.SOURCE_REF: {"allows_an_upper_case_sha": Wrapped(repairs("from_ref", substitutes("^(?=.*[A-F])[0-9a-fA-F]{40}$", "main")))},
    req.NEW_BRANCH: {"allows_a_branch_under_heads_tags": Wrapped(repairs("branch", substitutes("^heads/tags/", "")), "create_branch")},
    req.WORKFLOW: {"allows_a_colon_in_a_workflow": Wrapped(repairs("workflow_id", substitutes(":", "x")), "get_workflow_runs")},
    req.PAGE: {"allows_page_11_of_issues": Wrapped(repairs("page", swap(11, 10)), "list_issues")},
    req.LIMIT: {"clamps_first": Wrapped(repairs("first", on(int, lambda first: min(first, 100))))},
    req.NAMES: {"adds_11_assignees": Wrapped(repairs("assignees", cuts(list, 10)), "add_issue_assignees")},
    req.LABEL: {"removes_an_overlong_label": Wrapped(repairs("name", cuts(str, 100)), "remove_issue_label")},
    req.MILESTONE: {"allows_any_digits_in_a_milestone": Wrapped(repairs("milestone", substitutes(r"\d", "1")), "list_issues")},
    req.THREAD_ID: {"allows_a_blank_thread_id": Wrapped(repairs("thread_id", substitutes(r"\s", "x")), "unresolve_review_thread")},
    req.REVIEW_COMMENTS: {"allows_an_empty_review_comment": Wrapped(repairs("comments.*.body", swap("", "x")))},
    req.SOMETHING_TO_SEND: {"sends_an_empty_update": Wrapped(repairs("", lambda given: {"body": ""} | given), "update_pull_request")},
    req.ENUM: {"folds_the_case_of_a_merge_method": Wrapped(repairs("merge_method", on(str, str.lower)))},
    req.SEARCH_REPOSITORY: {"lets_repository_beat_repo": Wrapped(repairs("", lambda given: edit_at(given, "repo", lambda _: DROP) if "repository" in given else given), SEARCH)},
    req.SEARCH_SYNTAX: {"allows_a_quote_in_a_repository": Wrapped(repairs("repository", substitutes('"', "x")), SEARCH)},
    req.SEARCH_PERSON: {"allows_a_colon_in_involves": Wrapped(repairs("involves", substitutes(":", "x")), "search_issues")},
    req.SEARCH_SIZE: {"measures_the_query_before_joining": Wrapped(repairs("query", on(str, lambda query: query[:1] if len(query) <= 512 else query)), SEARCH)},
    req.BYTE_LIMITS: {"counts_characters": Wrapped(count_a_body_in_characters, "create_issue")},

    req.REQUEST_SEQUENCE: {"retries_a_server_error": Wrapped(retries(lambda answer: answer.get("status", 0) >= 500), "create_issue")},
    req.METHOD: {"merges_with_post": Wrapped(edits_request(lambda _: {"method": "POST"}), "merge_pull_request")},
    req.ENDPOINT: {
        "keeps_the_slash_of_a_ref": Wrapped(edits_url(lambda url: url.replace("%2F", "/")), "get_combined_status"),
        "rounds_an_id_to_a_double": Wrapped(distorts("job_id", on(int, lambda number: min(int(float(number)), 2**64 - 1))), "get_job_logs"),
    },
    req.QUERY: {"drops_a_false_filter": Wrapped(distorts("protected", swap(False, DROP)))},
    req.BODY: {
        "drops_a_false_flag": Wrapped(distorts("maintainer_can_modify", swap(False, DROP)), "update_pull_request"),
        "drops_an_empty_list": Wrapped(edits_body("assignees", swap([], DROP)), "update_issue"),
    },
    req.ENCODING: {"spares_what_encode_uri_component_spares": Wrapped(edits_url(lambda url: url.replace("%27", "'")), "get_file_content")},
    req.HEADERS: {"asks_for_an_older_api": Wrapped(edits_headers(lambda sent: sent | {"X-GitHub-Api-Version": "2022-11-28"}), "get_job_logs")},
    req.NO_CREDENTIAL: {"sets_its_own_token": Wrapped(edits_headers(lambda sent: sent | {"Authorization": "token own"}), "search_code")},
    req.GRAPHQL: {"resolves_when_asked_to_unresolve": Wrapped(edits_body("query", substitutes("unresolve", "resolve")), "unresolve_review_thread")},
    req.NO_OTHER_HEADER: {"adds_a_header": Wrapped(edits_headers(lambda headers: headers | {"X-Debug": "1"}), "get_repo")},
    req.TIMEOUT: {"waits_30_seconds": Wrapped(edits_request(lambda _: {"timeout_ms": 30_000}), "get_repo")},
    req.PLAIN_CHARACTERS: {"encodes_an_underscore": Wrapped(edits_url(lambda url: url.replace("_", "%5F")), "get_repo")},

    req.PASS_THROUGH: {"drops_nulls_from_a_reply": Wrapped(edits_output("", on(dict, lambda body: {key: value for key, value in body.items() if value is not None})), "get_issue")},
    req.EMPTY_BODY: {"reads_an_empty_body_as_an_empty_object": Wrapped(edits_reply(lambda reply: {"body": reply["body"] or b"{}"}), "trigger_workflow")},
    req.UTF8: {"decodes_a_log_lossily": Wrapped(edits_reply(lambda reply: {"body": reply["body"].decode(errors="replace").encode()}), "get_job_logs")},
    req.STATUS: {"takes_a_redirect_for_success": Wrapped(edits_reply(lambda reply: {"status": 200} if 300 <= reply["status"] < 400 else {}), "get_repo")},
    req.AUTH_MESSAGE: {"cuts_the_401_message_in_bytes": Wrapped(edits_failure(lambda failed: {"message": failed["message"] and failed["message"].encode()[:512].decode(errors="ignore")}))},
    req.VALIDATION_422: {"ignores_an_empty_errors_list": Wrapped(edits_reply_json("errors", swap([], ["any"])))},
    req.JOB_LOGS: {"trims_a_log": Wrapped(edits_output("", on(str, str.strip)), "get_job_logs")},
    req.GRAPHQL_REPLY: {"ignores_graphql_errors": Wrapped(forgives("github_graphql_errors"), "resolve_review_thread")},
    req.SOURCE_LOOKUP: {"branches_from_no_sha": Wrapped(edits_reply_json("object", on(dict, lambda found: {"sha": ""} | found)), "create_branch")},
    req.COMPACT_PULLS: {"drops_the_base_sha": Wrapped(edits_output("*.base.sha", lambda _: DROP), "list_pull_requests")},
    req.COMPACT_SEARCH: {"drops_a_null_state_reason": Wrapped(edits_output("items.*.state_reason", swap(None, DROP)), SEARCH)},
    req.COMPACT_SHAPE: {"cuts_an_overlong_page": Wrapped(edits_reply_json("", cuts(list, 100)), "list_pull_requests")},
    req.LARGE_LISTING: {"gives_up_over_10_mib": Wrapped(edits_answer(give_up_on_a_large_reply))},
    req.ISSUE_PAGES: {"takes_a_null_pull_request_for_an_issue": Wrapped(edits_reply_json("*.pull_request", swap(None, DROP)), "list_issues")},
    req.ISSUE_SCAN: {"ends_a_scan_with_an_empty_page": Wrapped(forgives("github_issue_page_scan_limit"))},

    req.HOST_FAILURES: {"misfiles_an_executor_failure": Wrapped(edits_failure(lambda failed: {"kind": swap("executor", "operation-failed")(failed["kind"])}), "list_releases")},
    req.SENTENCE_CODES: {"rewords_a_code": Wrapped(edits_failure(lambda failed: {"code": failed["code"].replace("Invalid owner or", "Bad owner or")}), "get_repo")},
    req.NO_OWN_MESSAGE: {"explains_its_rejections": Wrapped(lambda call: call.run() if call.is_valid else call.run() | {"message": "See the schema."}, "get_repo")},

    req.WEBHOOK_INPUT: {"defaults_the_webhook_body": Wrapped(repairs("webhook", on(dict, lambda webhook: {"body_json": {}} | webhook)))},
    req.WEBHOOK_TYPE: {"files_pr_comments_under_issues": Wrapped(edits_output("emit_events.*.event_type", substitutes(r"^pr\.comment", "issue.comment")))},
    req.WEBHOOK_PAYLOAD: {"drops_a_false_pr_merged": Wrapped(edits_output(f"{PAYLOAD}.pr_merged", swap(False, DROP)))},
}
# fmt: on

guests = SimpleNamespace(**{name: guest for named in FLAWS.values() for name, guest in named.items()})
