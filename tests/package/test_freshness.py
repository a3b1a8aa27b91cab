"""The digest of wasm-src/, against a digests file."""

import hashlib
import shutil

import pytest

from conformance.contract.requirements import package as req
from conformance.core.errors import CannotRun
from conformance.targets.package import PackageTarget
from tests.built_in import package_checks
from tests.package.drafts import SOURCE, SOURCE_DIGEST


def test_paths_are_sorted_as_strings(draft):
    for name in ("src.rs", "src-é", "Z", ".hidden"):
        draft.write(f"wasm-src/{name}", name[0])
    # By parts, `src/lib.rs` would come before `src-é` and `src.rs`.
    stream = ".hidden\0.\0Z\0Z\0src-é\0s\0src.rs\0s\0src/lib.rs\0fn main() {}\n\0"
    draft.record(hashlib.sha256(stream.encode()).hexdigest())
    assert draft.findings() == []


@pytest.mark.parametrize(
    "path", ["Cargo.lock", "target/debug/a", "src/target/a", "src/Cargo.lock", "src/target"]
)
def test_build_products_do_not_count(draft, path):
    draft.write(f"wasm-src/{path}", "built")
    assert draft.findings() == []


def test_a_package_may_itself_lie_under_a_folder_named_target(draft):
    (draft.folder.parent / "target").mkdir()
    draft.folder = draft.folder.rename(draft.folder.parent / "target" / "package")
    assert draft.findings() == []


@pytest.mark.parametrize("path", ["empty", "targets/a", "src/target.rs", "Cargo.toml"])
def test_any_other_new_file_counts(draft, path):
    draft.write(f"wasm-src/{path}", "")
    assert draft.broken() == {req.FRESH}


def test_a_renamed_file_counts(draft):
    (draft.folder / SOURCE).rename(draft.folder / "wasm-src/lib.rs")
    [finding] = draft.findings()
    assert SOURCE_DIGEST in finding.differences[0].expected


def test_a_checkout_with_crlf_is_named_as_the_cause(draft):
    draft.write(SOURCE, "fn main() {}\r\n")
    [finding] = draft.findings()
    assert finding.requirement == req.FRESH
    assert "Only CRLF line ends differ" in finding.detail


def test_a_package_without_source_is_not_fresh(draft):
    shutil.rmtree(draft.folder / "wasm-src")
    assert [finding.cause for finding in draft.findings()] == ["the source is missing"]


def test_a_digests_file_saved_on_windows(draft):
    draft.digests.write_bytes(b"\xef\xbb\xbf" + draft.digests.read_bytes().replace(b"\n", b"\r\n"))
    assert draft.findings() == []


@pytest.mark.parametrize(
    ("text", "words"),
    [("[packages", "line|end of document"), ("", "packages"), ("packages.github = 1", "str")],
)
def test_a_mistake_in_the_digests_file_is_the_users(draft, text, words):
    draft.digests.write_text(text)
    with pytest.raises(CannotRun, match=rf"digests\.toml: .*({words})"):
        draft.findings()


def test_without_a_digests_file_freshness_is_listed_as_skipped(draft):
    target = PackageTarget(draft.folder, None, sandbox=False, timeout=30)
    assert "--digests" in target.skipped_requirements()[req.FRESH]
    assert not any(req.FRESH in check.requirements for check in package_checks(with_digests=False))
