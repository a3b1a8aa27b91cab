"""Names a target for the reports: its digest, and what that covers."""

from pathlib import Path

from conformance.core.settings import Settings
from conformance.engine.results import TargetInfo
from conformance.engine.target import Target
from conformance.reports.text import listed, plural
from conformance.targets.digest import digest_of, files_in

_NAMED_FILES = 4


def target_info(target: Target, settings: Settings) -> TargetInfo:
    digest, covers = target.digest(), _covered(settings)
    if settings.digest_of:
        named = files_in(map(Path, settings.digest_of))
        digest = digest_of(digest, named)
        covers += f", and {plural(len(named), 'file')} at {listed(settings.digest_of)}"
    if settings.exec or settings.mcp:
        covers += "; not its variables, secrets, runtime or installed dependencies"
        covers += "" if settings.digest_of else "; --digest-of adds files"
    return TargetInfo(target.label, digest, target.profile, dict(target.facts()), covers)


def _covered(settings: Settings) -> str:
    if command := settings.exec or settings.mcp:
        from conformance.targets.command import split_command
        from conformance.targets.program import Program
        from conformance.targets.program_source import source_files

        names = [key.partition("/")[2] for key in source_files(Program(split_command(command)))]
        if not names:
            return "the command's words alone, since no file of the program was found"
        rest = f" and {len(names) - _NAMED_FILES:,} more" if len(names) > _NAMED_FILES else ""
        return (
            f"the command's words and {plural(len(names), 'file')} ({', '.join(names[:_NAMED_FILES])}{rest})"
        )
    if settings.package:
        return "the manifest and the files that it names"
    return "the component" if settings.wasm else "the source of its top-level Python package or module"
