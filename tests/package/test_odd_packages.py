"""Whatever a folder holds, it gets findings: nothing outside it is read, and nothing stalls the run."""

import datetime
import os
import socket

import pytest

from conformance.contract.requirements import package as req
from conformance.core.errors import CannotRun
from conformance.targets.package import PackageTarget
from tests.package.drafts import MODULE, SOURCE, prompt_path, schema_path

SCHEMA, PROMPT = schema_path("get_repo"), prompt_path("get_repo")
each_file = pytest.mark.parametrize("path", ["manifest.toml", SCHEMA, PROMPT, MODULE])


def only_finding(draft):
    [finding] = draft.findings()
    return finding.requirement, finding.cause


@pytest.fixture
def saved(draft):
    draft.write("manifest.toml", draft.manifest_text())
    return draft


@pytest.mark.parametrize("path", ["manifest.toml", SCHEMA, PROMPT, MODULE, SOURCE, "prompts", "wasm-src"])
def test_a_link_out_of_the_package_is_not_followed(saved, path):
    # Its name starts like the package's, so a comparison of strings would let it pass.
    outside = (saved.folder / path).rename(f"{saved.folder} 2")
    (saved.folder / path).symlink_to(outside)
    findings = saved.findings()
    assert {finding.requirement for finding in findings} == {req.REFS}
    assert all(finding.cause.endswith("is a link out of the package") for finding in findings)


@each_file
def test_a_link_within_the_package_is_followed(saved, path):
    (saved.folder / path).symlink_to((saved.folder / path).rename(saved.folder / "moved"))
    assert saved.findings() == []


def test_the_package_may_be_reached_through_a_link(draft):
    (draft.folder.parent / "link").symlink_to(draft.folder)
    draft.folder = draft.folder.parent / "link"
    assert draft.findings() == []


@each_file
@pytest.mark.parametrize(
    "make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path)], ids=["pipe", "folder", "loop"]
)
def test_what_is_no_file_is_missing(saved, path, make):
    (saved.folder / path).unlink()
    make(saved.folder / path)
    requirement, cause = only_finding(saved)
    assert requirement == req.REFS
    assert cause.endswith("is missing")


@pytest.mark.parametrize(
    "ref",
    ["wasm/../" + MODULE, "C:/tool.wasm", "wasm\\github_tool.wasm", "a\0b", "a" * 5000, "."],
    ids=lambda ref: ascii(ref[:30]),
)
def test_an_odd_ref(draft, ref):
    draft.manifest["runtime"]["module"] = ref
    assert draft.broken() - {req.FORMS} == {req.REFS}


def test_a_module_outside_the_package_is_not_run(draft):
    outside = (draft.folder / MODULE).rename(draft.folder.parent / "tool.wasm")
    for ref in ("../tool.wasm", str(outside)):
        draft.manifest["runtime"]["module"] = ref
        assert draft.broken() == {req.REFS, req.FORMS}


@pytest.mark.parametrize(
    ("path", "requirement"),
    [
        ("manifest.toml", req.SIZES),
        (SCHEMA, req.SIZES),
        (PROMPT, req.SIZES),
        (SOURCE, req.SIZES),
        (MODULE, req.COMPONENT),
    ],
)
def test_a_huge_file_is_refused_unread(saved, path, requirement):
    os.truncate(saved.folder / path, 1 << 36)  # sparse, and far more than could be read into memory
    assert saved.broken() == {requirement}
    (saved.folder / path).unlink()  # pytest keeps the folder


@pytest.mark.parametrize(("path", "kibibytes"), [("manifest.toml", 256), (SCHEMA, 64), (PROMPT, 16)])
def test_a_file_may_fill_its_limit_exactly(saved, path, kibibytes):
    content = (saved.folder / path).read_bytes()
    saved.write(path, content.ljust(kibibytes * 1024))
    assert saved.findings() == []
    saved.write(path, content.ljust(kibibytes * 1024 + 1))
    assert saved.broken() == {req.SIZES}


@pytest.mark.parametrize("path", ["manifest.toml", SCHEMA, PROMPT])
def test_crlf_changes_nothing(saved, path):
    saved.write(path, (saved.folder / path).read_bytes().replace(b"\n", b"\r\n"))
    assert saved.findings() == []


def test_a_manifest_may_be_toml_1_1_as_in_ironclaw(saved):
    text = (saved.folder / "manifest.toml").read_text()
    saved.write("manifest.toml", 'metadata = {\n  escape = "\\e\\x41",  # a comment\n}\n' + text)
    assert saved.findings() == []


@pytest.mark.parametrize("path", ["manifest.toml", PROMPT])
def test_a_byte_order_mark_changes_nothing(saved, path):
    saved.write(path, b"\xef\xbb\xbf" + (saved.folder / path).read_bytes())
    assert saved.findings() == []


def test_a_byte_order_mark_in_a_schema_is_named(draft):
    draft.write(SCHEMA, b"\xef\xbb\xbf" + (draft.folder / SCHEMA).read_bytes())
    [finding] = draft.findings()
    assert finding.requirement == req.SCHEMA_VALID
    assert "byte order mark" in finding.detail


@pytest.mark.parametrize(
    ("path", "requirement"),
    [("manifest.toml", req.MANIFEST), (SCHEMA, req.SCHEMA_VALID), (PROMPT, req.PROMPT)],
)
def test_utf_16_is_named(saved, path, requirement):
    saved.write(path, (saved.folder / path).read_text().encode("utf-16"))
    [finding] = saved.findings()
    assert finding.requirement == requirement
    assert "not UTF-8" in finding.cause + finding.detail


@pytest.mark.parametrize(
    "value", [datetime.date(2026, 3, 10), float("nan"), 2**70, [[1]], [{"id": []}], {"a": {}}], ids=str
)
def test_any_toml_value_in_any_place_gives_findings(draft, value):
    draft.entry("get_repo").update({key: value for key in draft.entry("get_job_logs") if key != "id"})
    draft.entry("get_issue")["id"] = value
    draft.manifest.update(version=value, runtime=value, auth=value)
    assert draft.broken() >= {
        req.IDENTITY,
        req.RUNTIME,
        req.AUTH,
        req.TOOL_SET,
        req.TOOL_ENTRY,
        req.CREDENTIAL,
    }
    draft.manifest["tools"] = value
    assert req.TOOL_SET in draft.broken()


DEEP = {
    "lists": "version = " + "[" * 5000 + "]" * 5000,
    "key": "version" + ".a" * 5000 + " = 1",
    "quoted key": "version" + """ . "\\"" .'a'""" * 2500 + " = 1",
    "keys in tables": "version = " + ("{a" + ".a" * 90 + " = ") * 20 + "1" + "}" * 20,
}


@pytest.mark.parametrize("shape", DEEP)
def test_a_deeply_nested_manifest(saved, shape):
    saved.write("manifest.toml", DEEP[shape])
    [finding] = saved.findings()
    assert finding.requirement == req.MANIFEST
    assert "too deeply" in finding.cause + finding.detail


@pytest.mark.parametrize("depth", [400, 8000])
def test_a_deeply_nested_schema(draft, depth):
    draft.write(SCHEMA, '{"not":' * depth + "{}" + "}" * depth)
    assert draft.broken() == {req.SCHEMA_VALID}


def test_a_schema_that_refers_to_itself_without_end(draft):
    draft.write(SCHEMA, '{"$ref": "#"}')
    assert only_finding(draft) == (req.SCHEMA_REJECTS, "a schema accepts params that it must reject")


@pytest.mark.slow
def test_refs_that_multiply_fail_their_own_schema_alone(draft):
    levels = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 4} for n in range(30)}
    draft.schema("get_repo").update({"$defs": levels | {"d30": {"type": "object"}}, "$ref": "#/$defs/d0"})
    draft.schema("get_issue")
    assert only_finding(draft) == (req.SCHEMA_VALID, "a schema takes too long to apply")


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef", "$schema"])
def test_a_remote_document_is_never_fetched(draft, keyword):
    with socket.create_server(("127.0.0.1", 0)) as server:
        draft.schema("get_repo")[keyword] = f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"
        assert draft.broken() == {req.SCHEMA_VALID}
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "spell", [lambda path: path.as_uri(), lambda path: path.name], ids=["uri", "relative"]
)
def test_a_ref_to_another_file_is_not_followed(draft, spell):
    draft.schema("comment_issue")["$ref"] = spell(draft.folder / schema_path("create_issue_comment"))
    assert only_finding(draft) == (req.SCHEMA_VALID, "a schema has a $ref that does not start with #")


@pytest.mark.parametrize("name", ["absent", "manifest.toml", "a" * 5000], ids=lambda name: name[:20])
def test_what_is_no_folder_cannot_be_run(draft, name):
    with pytest.raises(CannotRun, match="not a folder"):
        PackageTarget(draft.folder / name, None, sandbox=False, timeout=30).open()


@each_file
def test_the_digest_covers_each_kind_of_file(saved, path):
    target = PackageTarget(saved.folder, None, sandbox=False, timeout=30)
    before = target.digest()
    saved.write("README.md", "not part of the package")
    assert target.digest() == before
    saved.write(path, (saved.folder / path).read_bytes() + b"\n")
    assert target.digest() != before
