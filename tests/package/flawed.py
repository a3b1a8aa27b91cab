"""Packages with one flaw each, by the requirement that it breaks. Each is an edit to a correct package."""

from wasmtime import wat2wasm

from conformance.contract.requirements import package as req
from tests.package.drafts import MODULE, SOURCE, prompt_path, schema_path
from tests.wasm.components import component, instances, wat

KIB = 1024
OUTPUT_SCHEMA = "schemas/github/raw_output.v1.json"
BLOB_STORAGE = {"scheme": "https", "host_pattern": "*.blob.core.windows.net"}


def _auth(draft):
    return draft.manifest["auth"]["github"]


def _rewrite_manifest(draft, edit):
    draft.write("manifest.toml", edit(draft.manifest_text()))


def _no_manifest(draft):
    draft.manifest_text()
    (draft.folder / "manifest.toml").unlink()


def _later_credential(draft):
    draft.write_for(later=True)
    return draft.credential("get_repo")


def _describing_itself_with(text):
    return bytes(wat2wasm(wat().replace("POST{}", f"POST{text}")))


def _nested(levels):
    return {"not": _nested(levels - 1)} if levels else {}


FLAWS = {
    req.MANIFEST: {
        "no_manifest": _no_manifest,
        "unclosed_string": lambda d: _rewrite_manifest(d, lambda text: text + 'a = "'),
        "repeated_key": lambda d: _rewrite_manifest(d, lambda text: 'id = "github"\n' + text),
    },
    req.IDENTITY: {
        "older_schema_version": lambda d: d.manifest.update(schema_version="reborn.extension_manifest.v2"),
        "another_id": lambda d: d.manifest.update(id="GitHub"),
        "blank_name": lambda d: d.manifest.update(name=" "),
        "version_as_a_number": lambda d: d.manifest.update(version=0.2),
        "no_description": lambda d: d.manifest.pop("description"),
        "unknown_trust_class": lambda d: d.manifest.update(trust="full"),
    },
    req.RUNTIME: {
        "native_runtime": lambda d: d.manifest["runtime"].update(kind="native"),
        "no_module": lambda d: d.manifest["runtime"].pop("module"),
        "no_runtime": lambda d: d.manifest.pop("runtime"),
    },
    req.TOOL_SET: {
        "lacks_an_alias": lambda d: d.manifest["tools"].remove(d.entry("comment_issue")),
        "declares_a_tool_twice": lambda d: d.manifest["tools"].append(d.entry("get_repo")),
        "a_fiftieth_tool": lambda d: d.manifest["tools"].append({"id": "github.delete_repo"}),
        "no_tools": lambda d: d.manifest.pop("tools"),
    },
    req.TOOL_ENTRY: {
        "hidden_from_the_model": lambda d: d.entry("get_repo").update(visibility="host_internal"),
        "empty_description": lambda d: d.entry("fork_repo").update(description=""),
        "another_tools_prompt": lambda d: d.entry("get_repo").update(prompt_doc_ref=prompt_path("get_issue")),
        "no_input_schema": lambda d: d.entry("get_repo").pop("input_schema_ref"),
    },
    req.ORIGIN_GATES: {
        "open_to_automation": lambda d: d.entry("get_repo")["origin_gate_matrix"].update(
            automation="ungated"
        ),
        "ungated_loop": lambda d: d.entry("delete_file")["origin_gate_matrix"].update(loop_run="ungated"),
        "no_gates": lambda d: d.entry("handle_webhook").pop("origin_gate_matrix"),
    },
    req.EFFECTS: {
        "a_write_declared_as_a_read": lambda d: d.entry("delete_file")["effects"].remove("external_write"),
        "a_read_declared_as_a_write": lambda d: d.entry("search_code")["effects"].append("external_write"),
        "webhook_with_network": lambda d: d.entry("handle_webhook").update(effects=["network"]),
    },
    req.PERMISSION: {
        "merges_unasked": lambda d: d.entry("merge_pull_request").update(default_permission="allow"),
        "searches_code_unasked": lambda d: d.entry("search_code").update(default_permission="allow"),
        "asks_for_a_read": lambda d: d.entry("get_repo").update(default_permission="ask"),
    },
    req.CREDENTIAL: {
        "token_for_another_host": lambda d: d.credential("get_repo")["audience"].update(host="github.com"),
        "token_over_http": lambda d: d.credential("get_repo")["audience"].update(scheme="http"),
        "token_for_another_port": lambda d: d.credential("get_repo")["audience"].update(port=8443),
        "prefix_without_its_space": lambda d: d.credential("get_repo")["injection"].update(prefix="token"),
        "optional_token": lambda d: d.credential("get_repo").update(required=False),
        "no_credential": lambda d: d.entry("get_repo").pop("credentials"),
        "second_credential": lambda d: d.entry("get_job_logs")["credentials"].append(
            d.credential("get_repo")
        ),
        "webhook_with_a_token": lambda d: d.entry("handle_webhook").update(
            credentials=[d.credential("get_repo")]
        ),
    },
    req.TOKEN_PREFIX: {
        "bearer_prefix": lambda d: _later_credential(d)["injection"].update(prefix="Bearer "),
    },
    req.PLACEHOLDER: {
        "one_without_a_placeholder": lambda d: _later_credential(d).pop("placeholder_env"),
        "another_variable": lambda d: _later_credential(d).update(placeholder_env="GITHUB_TOKEN"),
    },
    req.NETWORK_TARGETS: {
        "logs_cannot_reach_storage": lambda d: d.entry("get_job_logs").pop("network_targets"),
        "logs_reach_all_of_azure": lambda d: d.entry("get_job_logs")["network_targets"][0].update(
            host_pattern="*.windows.net"
        ),
        "another_tool_reaches_storage": lambda d: d.entry("get_repo").update(network_targets=[BLOB_STORAGE]),
    },
    req.OUTPUT_SCHEMA: {
        "logs_without_an_output_schema": lambda d: d.entry("get_job_logs").pop("output_schema_ref"),
        "another_tool_with_one": lambda d: d.entry("get_repo").update(output_schema_ref=OUTPUT_SCHEMA),
        "output_must_be_an_object": lambda d: d.write(OUTPUT_SCHEMA, '{"type": "object"}'),
    },
    req.AUTH: {
        "no_auth": lambda d: d.manifest.pop("auth"),
        "token_is_not_secret": lambda d: _auth(d)["fields"][0].update(secret=False),
        "another_handle": lambda d: _auth(d)["fields"][0].update(handle="token"),
        "validates_elsewhere": lambda d: _auth(d)["validation"].update(url="https://api.github.com/zen"),
        "takes_401_for_valid": lambda d: _auth(d)["validation"]["success_status"].append(401),
        "validates_with_token_prefix": lambda d: _auth(d)["validation"]["inject"].update(prefix="token "),
    },
    req.KNOWN_KEYS: {
        "unknown_at_the_top": lambda d: d.manifest.update(homepage="x"),
        "unknown_in_a_tool": lambda d: d.entry("get_repo").update(effect=[]),
        "unknown_in_an_audience": lambda d: d.credential("get_repo")["audience"].update(path="/"),
        "unknown_in_a_resource_profile": lambda d: d.entry("get_repo").update(
            resource_profile={"default_estimate": {"wall_ms": 1}}
        ),
        "second_auth_vendor": lambda d: d.manifest["auth"].update(gitlab={}),
    },
    req.REFS: {
        "missing_schema": lambda d: (d.folder / schema_path("get_repo")).unlink(),
        "missing_prompt": lambda d: (d.folder / prompt_path("get_repo")).unlink(),
        "missing_output_schema": lambda d: (d.folder / OUTPUT_SCHEMA).unlink(),
        "missing_module": lambda d: (d.folder / MODULE).unlink(),
    },
    req.SIZES: {
        "long_manifest": lambda d: _rewrite_manifest(d, lambda text: text.ljust(256 * KIB + 1)),
        "long_schema": lambda d: d.schema("get_repo").update(description="a" * 64 * KIB),
        "prompt_long_in_bytes": lambda d: d.write(prompt_path("get_repo"), "é" * 8 * KIB + "a"),
    },
    req.SCHEMA_VALID: {
        "schema_is_not_json": lambda d: d.write(schema_path("get_repo"), "{,}"),
        "bracket_in_a_class": lambda d: d.field("get_repo", "owner").update(pattern=r"[^[\]]"),
        "git_ref_characters": lambda d: d.field("get_repo", "owner").update(pattern=r"[~^:?*[\\]"),
        "range_from_a_class": lambda d: d.field("get_repo", "owner").update(pattern=r"[\w-.]"),
        "unknown_type": lambda d: d.field("get_repo", "owner").update(type="text"),
        "broken_pattern": lambda d: d.field("get_repo", "owner").update(pattern="("),
        "ref_by_its_own_id": lambda d: d.schema("get_repo").update(
            {"$defs": {"any": {"$id": "urn:any"}}, "$ref": "urn:any"}
        ),
        "nested_33_deep": lambda d: d.schema("get_repo").update({"$defs": {"unused": _nested(31)}}),
        "dangling_ref": lambda d: d.field("get_repo", "owner").update({"$ref": "#/$defs/name"}),
    },
    req.SCHEMA_ACCEPTS: {
        "requires_an_optional_field": lambda d: d.schema("create_issue")["required"].append("body"),
        "forgets_a_field": lambda d: d.schema("merge_pull_request")["properties"].pop("sha"),
        "ascii_owners_only": lambda d: d.field("get_repo", "owner").update(pattern="^[A-Za-z0-9_.-]+$"),
        "job_id_of_32_bits": lambda d: d.field("get_job_logs", "job_id").update(maximum=2**32 - 1),
    },
    req.SCHEMA_REJECTS: {
        "open_to_unknown_fields": lambda d: d.schema("get_repo").pop("additionalProperties"),
        "accepts_anything": lambda d: d.write(schema_path("get_repo"), "true"),
        "number_for_integer": lambda d: d.field("get_issue", "issue_number").update(type="number"),
        "a_new_param": lambda d: d.schema("get_repo")["properties"].update(depth={"type": "integer"}),
        "a_new_param_of_a_rare_form": lambda d: d.schema("get_repo")["properties"].update(
            tag={"type": "string", "pattern": "^v[0-9]{9}$"}
        ),
        "a_new_nested_param": lambda d: d.field("handle_webhook", "webhook")["properties"].update(
            source={"enum": ["app"]}
        ),
        "names_an_alias": lambda d: d.schema("get_pull_request")["properties"].update(pull_number={}),
    },
    req.PROMPT: {
        "prompt_in_latin_1": lambda d: d.write(prompt_path("get_repo"), "café".encode("latin-1")),
    },
    req.COMPONENT: {
        "core_module": lambda d: d.write(MODULE, bytes(wat2wasm("(module)"))),
        "component_of_another_world": lambda d: d.write(MODULE, bytes(wat2wasm("(component)"))),
        "git_lfs_pointer": lambda d: d.write(MODULE, "version https://git-lfs.github.com/spec/v1\n"),
    },
    req.FORMS: {
        "egress_in_words": lambda d: d.entry("get_repo").update(max_egress_bytes="lots"),
        "profile_as_a_number": lambda d: d.entry("get_repo").update(resource_profile=7),
        "scopes_as_a_text": lambda d: d.credential("get_repo").update(scopes="repo"),
        "setup_over_http": lambda d: _auth(d).update(setup_url="http://x"),
        "module_from_the_dot": lambda d: d.manifest["runtime"].update(module=f"./{MODULE}"),
    },
    req.LOADS: {
        "old_abi": lambda d: d.write(MODULE, component("0.3.0")),
        "too_much_memory": lambda d: d.write(MODULE, component(beside=instances(3, "(memory 150)"))),
        "too_many_instances": lambda d: d.write(MODULE, component(beside=instances(12))),
        "too_large_a_table": lambda d: d.write(MODULE, component(extra="(table 20000 funcref)")),
        "threads": lambda d: d.write(MODULE, component(execute="(i32.atomic.load (i32.const 0))")),
        "schema_is_a_list": lambda d: d.write(MODULE, _describing_itself_with("[]")),
    },
    req.USABLE: {
        "description_long_in_bytes": lambda d: d.entry("get_repo").update(description="é" * 2048 + "a"),
        "description_with_an_escape": lambda d: d.entry("get_repo").update(description="\x1b[1mGet"),
        "zero_for_no_limit": lambda d: d.entry("get_repo").update(max_egress_bytes=0),
    },
    req.FRESH: {
        "source_edited_since_the_build": lambda d: d.write(SOURCE, "fn main() { }\n"),
        "no_recorded_digest": lambda d: d.digests.write_text('[packages]\ngitlab = "0"\n'),
    },
}
