"""Names a target for the reports: its digest, and what that covers."""

from pathlib import Path

from conformance.core.inputs import noting_inputs
from conformance.core.settings import Settings
from conformance.engine.results import TargetInfo
from conformance.engine.target import Target
from conformance.reports.text import listed, plural
from conformance.targets.digest import digest_of, files_in


def target_info(target: Target, settings: Settings) -> TargetInfo:
    with noting_inputs() as read:
        digest = target.digest()
    covers = _covered(settings, read)
    if settings.digest_of:
        named = files_in(map(Path, settings.digest_of))
        digest = digest_of(digest, named)
        covers += f", and {plural(len(named), 'file')} at {listed(settings.digest_of)}"
    elif settings.exec or settings.mcp:
        covers += ", but nothing that it loads; --digest-of adds files"
    return TargetInfo(target.label, digest, target.profile, dict(target.facts()), covers)


def _covered(settings: Settings, read: set[Path]) -> str:
    if settings.exec or settings.mcp:
        return "the command" + (f" with {listed(sorted(map(str, read)))}" if read else "")
    if settings.wasm:
        return "the component"
    whose = "the package" if settings.package else "its top-level Python package or module"
    return f"{plural(len(read), 'file')} of {whose}"
