"""Names a target for the reports: its digest, and what that covers."""

from pathlib import Path

from conformance.core.settings import Settings
from conformance.engine.results import TargetInfo
from conformance.engine.target import Target
from conformance.reports.text import listed, plural
from conformance.targets.digest import digest_of, files_in


def target_info(target: Target, settings: Settings) -> TargetInfo:
    digest, covers = target.digest(), _covered(settings)
    if settings.digest_of:
        named = files_in(map(Path, settings.digest_of))
        digest = digest_of(digest, named)
        covers += f", and {plural(len(named), 'file')} at {listed(settings.digest_of)}"
    elif settings.exec or settings.mcp:
        covers += ", but nothing that it loads; --digest-of adds files"
    return TargetInfo(target.label, digest, target.profile, dict(target.facts()), covers)


def _covered(settings: Settings) -> str:
    if command := settings.exec or settings.mcp:
        from conformance.targets.command import files_named_by

        files = list(files_named_by(command))
        return f"the command with {listed(files)}" if files else "the command"
    if settings.package:
        return "the manifest and the files that it names"
    return "the component" if settings.wasm else "the source of its top-level Python package or module"
