"""Turns settings into a target, its suite, and the checks to run."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance import __version__
from conformance.app.build import build_target
from conformance.app.identity import target_info
from conformance.app.literals import fresh_searches
from conformance.contract import Contract, load
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun
from conformance.core.secrets import without_secrets
from conformance.core.settings import TARGET_OPTIONS, TARGETS, Settings, key_of
from conformance.engine.checks import CaseCheck, Check
from conformance.engine.groups import flag
from conformance.engine.known_failures import read_known_failures
from conformance.engine.plan import Plan
from conformance.engine.results import ContractInfo, Run, Selection, SuiteInfo
from conformance.engine.selection import select, shard
from conformance.suites.cases.files import load_cases
from conformance.suites.guest import DEFAULT_EXAMPLES, DEFAULT_SEED, for_a_component, guest_suite

Announce = Callable[[str], None]

TARGET_SETTINGS = (*TARGETS, *(name for name in TARGET_OPTIONS if name != "digest_of"), "timeout", "contract")
_RERUN_SETTINGS = (
    *TARGET_SETTINGS,
    "recorded",
    "sources",
    "cases",
    "seed",
    "examples",
    "accept_gap",
    "strict",
)
_AUDIT_SETTINGS = (
    "mcp",
    "mcp_config",
    "server",
    "mcp_url",
    "package",
    "env",
    "token_env",
    "mount",
    "unconfined",
    "accept_gap",
    "timeout",
    "contract",
    "audience",
    "skip_tools",
    "arguments",
    "expect_read_only",
    "expect_scope",
    "seed",
    "examples",
    "strict",
)


def make_plan(
    settings: Settings, announce: Announce, *, share: tuple[int, int] = (1, 1), has_file: bool = False
) -> Plan:
    """Builds the plan of a run.

    `share` is the number of this shard and the count of shards. `has_file` says that a settings file exists,
    which the printed rerun command must then switch off.
    """
    contract = load(settings.contract)
    if settings.audit:
        from conformance.app.audit import prepare_audit

        target, suite, settings = prepare_audit(settings, contract, announce)
    else:
        target, suite = build_target(settings, contract, announce), build_suite(settings, contract, announce)
    checks = _chosen(suite, settings, share)
    known = settings.known_failures
    tools = Counter(check.tool for check in suite if check.tool)
    run = Run(
        suite=SuiteInfo(__version__, _digest(suite, settings), len(suite), len(tools), dict(tools)),
        target=target_info(target, settings),
        contract=None if settings.audit else _contract_info(contract),
        seed=_seed(settings),
        selection=_selection(settings, *share),
        command=whole_command(settings, has_file),
        skipped_requirements=dict(target.skipped_requirements()),
        known_failures=read_known_failures(Path(known), suite) if known else (),
    )
    return Plan(settings, target, suite, checks, run, _rebuild)


def _contract_info(contract: Contract) -> ContractInfo:
    if not contract.files:
        return ContractInfo(contract.name, contract.digest)
    from conformance.authoring.comparison import unchecked_tools

    return ContractInfo(contract.name, contract.digest, contract.files, unchecked_tools(contract))


def _rebuild(settings: Settings, run: Run) -> Plan:
    """Makes the same plan again in a worker process."""
    share = run.selection.shards[0], run.selection.shard_count
    return replace(make_plan(settings, lambda line: None, share=share), run=run)


def _chosen(suite: Sequence[Check], settings: Settings, share: tuple[int, int]) -> list[Check]:
    return shard(select(suite, settings.only, settings.tools), *share)


class _UserCheck(CaseCheck):
    """A case from `--cases`. The suite's version does not identify it, so the digest covers its content."""


def build_suite(settings: Settings, contract: Contract, announce: Announce) -> list[Check]:
    own = [case for folder in dict.fromkeys(settings.cases) for case in load_cases(contract, Path(folder))]
    seed, examples = _seed(settings), settings.examples or DEFAULT_EXAMPLES
    suite = guest_suite(contract, seed, examples, fresh_searches(contract, settings))
    if settings.wasm or settings.package:
        suite = for_a_component(suite, settings.sandbox)
    if contract.files:
        from conformance.suites.described import described_checks

        suite = described_checks(contract) + suite
    suite += map(_UserCheck.of, own)
    if settings.recorded:
        from conformance.suites.recordings import SOURCES, recorded_checks

        suite += recorded_checks(contract, settings.sources or tuple(SOURCES), announce)
    if settings.package:
        from conformance.suites.package import package_checks

        suite = package_checks(contract, suite, with_digests=bool(settings.digests)) + suite
    if settings.names_a_server:
        from conformance.suites.safety import host_checks

        # Cases that cannot be run on an MCP server stay in, to be counted as not run with the reason.
        suite += host_checks(contract)
    for check_id, count in Counter(check.id for check in suite).items():
        if count > 1:
            raise CannotRun(f"{count} checks have the id `{check_id}`; each case in --cases needs its own")
    return suite


def _seed(settings: Settings) -> int:
    return DEFAULT_SEED if settings.seed is None else settings.seed


def _selection(settings: Settings, index: int, count: int) -> Selection:
    return Selection(
        examples=settings.examples or DEFAULT_EXAMPLES,
        default_examples=DEFAULT_EXAMPLES,
        only=settings.only,
        tools=settings.tools,
        sources=settings.sources if settings.recorded else None,
        cases=settings.cases,
        strict=settings.strict,
        shards=(index,),
        shard_count=count,
        accepted_gaps=settings.accept_gap,
    )


def _digest(suite: Sequence[Check], settings: Settings) -> str:
    names: list[object] = [
        list(check.cases()) if isinstance(check, _UserCheck) else check.id for check in suite
    ]
    # These files change what the checks do but not their ids, and `merge` must notice that.
    for file, syntax in ((settings.arguments, None), (settings.digests, ".toml")):
        if file and Path(file).is_file():
            names.append(read_document(Path(file), object, syntax=syntax))
    return f"sha256:{hashlib.sha256(ascii(names).encode()).hexdigest()}"


def whole_command(settings: Settings, has_file: bool) -> tuple[str, ...]:
    """Returns the command line that runs the same suite on the same target, with no filter."""
    name, flags = ("audit", _AUDIT_SETTINGS) if settings.audit else ("certify", _RERUN_SETTINGS)
    return "ghconform", name, *(["--no-config"] if has_file else []), *rerun_flags(settings, flags)


def rerun_flags(settings: Settings, names: Sequence[str] = _RERUN_SETTINGS) -> list[str]:
    """Returns the flags that repeat these settings, without any secret that the user has passed in."""
    settings, words = without_secrets(settings), []
    for name in names:
        value = getattr(settings, name)
        if value is True:
            words.append(f"--{key_of(name)}")
        elif value is not None and value is not False:
            for each in value if isinstance(value, tuple) else (value,):
                words += flag(key_of(name), str(each))
    return words
