"""Which IronClaw takes a package, and the form of each value that it reads."""

import copy
import datetime
from types import SimpleNamespace

import pytest

from conformance.core.errors import NotApplicable
from conformance.suites.package import entries, forms, manifest, tools
from conformance.targets.package.contents import Package
from tests.built_in import CONTRACT
from tests.package.drafts import MODULE
from tests.wasm.components import component


@pytest.mark.parametrize(
    ("later", "prefix", "words"),
    [
        (False, "Bearer ", "written for IronClaw at 01ded0ecf5"),
        (False, "token ", "written for IronClaw at 01ded0ecf5"),
        (True, "token ", "written for a later one: IronClaw at 01ded0ecf5 refuses the key placeholder_env"),
    ],
)
def test_a_package_for_either_ironclaw_draws_no_warning_and_the_report_says_which(
    draft, later, prefix, words
):
    draft.write_for(later=later)
    draft.credential("get_repo")["injection"]["prefix"] = prefix
    assert draft.findings() == []
    assert draft.target.facts()["IronClaw"].startswith(words)


def test_the_old_abi_is_named(draft):
    draft.write(MODULE, component("0.3.0"))
    words = "the component has ABI 0.3.0, and IronClaw at 01ded0ecf5 loads only 0.4.1"
    assert [finding.detail for finding in draft.findings()] == [words]
    assert draft.target.facts() == {"IronClaw": f"would not load it: {words}"}


def holding(place, value):
    """A manifest with just this value. A `*` stands for a list."""
    for key in reversed(place.split(".")):
        value = [value] if key == "*" else {key: value}
    return SimpleNamespace(manifest=value)


ESTIMATE = "tools.*.resource_profile.default_estimate"
TAKEN_AND_REFUSED = {
    "runtime.module": (
        ["a.wasm", "my build/é.wasm", ".out/a..wasm", "ab:c"],
        ["./a", "a/./b", "a/.", "a//b", "a/", "/a", "a/../b", "a\\b", "c:a", "a\n", "a\x85", "file://a"],
    ),
    "tools.*.id": (["github.a_b-2", "github.a.b"], ["github.listTags", "github", "github.a.", "github._a"]),
    "tools.*.max_egress_bytes": ([0, 2**64 - 1], [-1, 2**64, 1.0, True, "1"]),
    "tools.*.resource_profile": ([{"default_estimate": {}}], [{}, {"hard_ceiling": {}}, "small"]),
    f"{ESTIMATE}.usd": ([1, 0.25, 1e-7, "0.10", "1e3"], ["$1", "", True, float("nan"), float("inf"), 1e30]),
    f"{ESTIMATE}.process_count": ([2**32 - 1], [2**32]),
    "tools.*.credentials.*.scopes": (
        [[], ["repo", "read:org", "a" * 256]],
        [[""], [" repo"], ["repo", "repo"], [1], [["repo"]], ["é" * 129], ["a\tb"]],
    ),
    "tools.*.credentials.*.audience.host": (["127.0.0.1", "a_b.Example"], ["::1", "a:8443", "a.", "é.com"]),
    "auth.github.setup_url": (
        ["https://github.com", "https://a:8443/b@c?d=*"],
        ["http://x", "HTTPS://x", "https://", "https:///a", "https://u@x", "https://*.x",
         "https://x/#a", "https://x/a b"],
    ),
    "metadata": ([7, {"a": [datetime.date(2026, 3, 10), 2**63 - 1]}], [{"a": [2**63]}]),
}  # fmt: skip


@pytest.mark.parametrize("place", TAKEN_AND_REFUSED)
def test_both_sides_of_a_form(place):
    taken, refused = TAKEN_AND_REFUSED[place]
    assert [value for value in taken + refused if forms.value_forms(holding(place, value))] == refused


def test_a_finding_names_the_place_and_the_form(draft):
    draft.manifest["tools"][3]["max_egress_bytes"] = "lots"
    [finding] = draft.findings()
    [shown] = finding.differences
    assert (shown.where, shown.actual) == ("tools[3].max_egress_bytes", '"lots"')
    assert shown.expected.startswith("an integer from 0")


def with_every_key(draft):
    """Cut down to the one tool that can hold them all."""
    draft.write_for(later=True)
    entry = draft.entry("get_job_logs")
    sizes = dict.fromkeys(["input_tokens", "output_tokens", "wall_clock_ms", "output_bytes"], 9)
    shared = {"network_egress_bytes": 9, "process_count": 1}
    entry["resource_profile"] = {
        "default_estimate": {"usd": "0.01", "concurrency_slots": 1} | sizes | shared,
        "hard_ceiling": {f"max_{key}": 9 for key in ("usd", *sizes)}
        | {"sandbox": {"cpu_time_ms": 9, "memory_bytes": 9, "disk_bytes": 9} | shared},
    }
    entry["max_egress_bytes"] = 1 << 20
    entry["network_targets"][0]["port"] = entry["credentials"][0]["audience"]["port"] = 443
    entry["credentials"][0].update(scopes=["repo"], required=True)
    draft.manifest["auth"]["github"].update(instructions="Paste it.", setup_url="https://github.com/settings")
    return draft.manifest | {"tools": [entry]}


def places(value, path=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield (*path, key)
        yield from places(member, (*path, key))


def failures(folder, document):
    package, tool = Package(folder), CONTRACT.tools["get_job_logs"]
    package._manifest = document
    found = [*manifest.identity(package), *manifest.runtime(package), *manifest.auth(package, CONTRACT)]
    found += [*forms.known_keys(package), *forms.value_forms(package)]
    try:
        for look in (entries.declaration, entries.permissions, entries.credentials, entries.network_targets):
            found += look(package, tool)
    except NotApplicable:
        found += tools.tool_set(package, CONTRACT)
    return [finding for finding in found if finding.level == "MUST"]


def test_no_key_takes_a_value_of_another_type(draft):
    whole = with_every_key(draft)
    assert failures(draft.folder, whole) == []
    passed = []
    for *outer, key in places(whole):
        for wrong in (datetime.date(2026, 3, 10), True, 7, 0.5, "a", [7], {"a": 7}):
            table = document = copy.deepcopy(whole)
            for step in outer:
                table = table[step]
            is_another_type, table[key] = type(table[key]) is not type(wrong), wrong
            if is_another_type and not failures(draft.folder, document):
                passed.append((key, wrong))
    assert passed == [("usd", 7), ("usd", 0.5), ("max_usd", 0.5)]
