"""Lists the checks of a package: the id of each, its requirements, and the function that it runs."""

from collections.abc import Callable, Iterator, Sequence

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import package as req
from conformance.core.findings import Finding
from conformance.engine.checks import Check
from conformance.engine.session import GuestSession
from conformance.suites.package import entries, forms, manifest, schemas, tools
from conformance.suites.package.freshness import freshness
from conformance.targets.package.contents import Flaw, Package
from conformance.targets.package.session import PackageSession

Inspection = Callable[[PackageSession], list[Finding]]

_FILE_REQUIREMENTS = (req.REFS, req.SIZES)


class PackageCheck(Check):
    def __init__(self, id: str, tool: str | None, requirements: tuple[str, ...], inspect: Inspection) -> None:
        self.id = id
        self.tool = tool
        self._requirements = requirements
        self._inspect = inspect

    @property
    def requirements(self) -> tuple[str, ...]:
        return self._requirements

    def run(self, session: GuestSession) -> list[Finding]:
        assert isinstance(session, PackageSession)
        try:
            return self._inspect(session)
        except Flaw as flaw:
            return [flaw.finding]


def package_checks(contract: Contract, suite: Sequence[Check] = (), with_digests: bool = True) -> list[Check]:
    """Returns the checks of a package. Its schemas are also tried on the params of the cases in `suite`."""
    checks: list[Check] = [*_manifest_checks(contract, with_digests)]
    # This id starts differently, so that `package/*` selects only what can be checked before a build.
    loads = PackageSession.component_findings
    checks.append(PackageCheck("component/manifest/loads", None, (req.COMPONENT, req.LOADS, req.REFS), loads))
    for tool in contract.tools.values():
        checks += _tool_checks(contract, tool, suite)
    return checks


def _manifest_checks(contract: Contract, with_digests: bool) -> Iterator[PackageCheck]:
    def check(name: str, requirements: tuple[str, ...], inspect: Inspection) -> PackageCheck:
        return PackageCheck(f"package/manifest/{name}", None, requirements, inspect)

    yield check("readable", (req.MANIFEST, *_FILE_REQUIREMENTS), _readable)
    yield check("identity", (req.IDENTITY,), lambda session: manifest.identity(session.package))
    yield check("runtime", (req.RUNTIME,), lambda session: manifest.runtime(session.package))
    yield check("tools", (req.TOOL_SET,), lambda session: tools.tool_set(session.package, contract))
    yield check(
        "extra-tools",
        (req.CREDENTIAL, req.NETWORK_TARGETS),
        lambda session: tools.extra_tools(session.package, contract),
    )
    yield check("auth", (req.AUTH,), lambda session: manifest.auth(session.package, contract))
    yield check("known-keys", (req.KNOWN_KEYS,), lambda session: forms.known_keys(session.package))
    yield check("forms", (req.FORMS,), lambda session: forms.value_forms(session.package))
    if with_digests:
        yield check("fresh", (req.FRESH, *_FILE_REQUIREMENTS), _fresh)


def _readable(session: PackageSession) -> list[Finding]:
    session.package.read_manifest()
    return []


def _fresh(session: PackageSession) -> list[Finding]:
    assert session.digests is not None
    return freshness(session.package, session.digests)


def _tool_checks(contract: Contract, tool: Tool, suite: Sequence[Check]) -> Iterator[PackageCheck]:
    def check(name: str, requirements: tuple[str, ...], inspect: Inspection) -> PackageCheck:
        return PackageCheck(f"package/{tool.name}/{name}", tool.name, requirements, inspect)

    def of_entry(inspect: Callable[[Package, Tool], list[Finding]]) -> Inspection:
        return lambda session: inspect(session.package, tool)

    def input_schema(session: PackageSession) -> list[Finding]:
        calls = (case.params for each in suite if each.tool == tool.name for case in each.cases())
        return schemas.input_schema(session.package, session.validator, tool, calls, contract)

    def output_schema(session: PackageSession) -> list[Finding]:
        return schemas.output_schema(session.package, session.validator, tool)

    yield check("entry", (req.TOOL_ENTRY, req.OUTPUT_SCHEMA, req.USABLE), of_entry(entries.declaration))
    yield check("permissions", (req.ORIGIN_GATES, req.EFFECTS, req.PERMISSION), of_entry(entries.permissions))
    yield check(
        "credentials", (req.CREDENTIAL, req.TOKEN_PREFIX, req.PLACEHOLDER), of_entry(entries.credentials)
    )
    yield check("network-targets", (req.NETWORK_TARGETS,), of_entry(entries.network_targets))
    yield check("prompt", (req.PROMPT, *_FILE_REQUIREMENTS), of_entry(entries.prompt))
    yield check(
        "input-schema",
        (req.SCHEMA_VALID, req.SCHEMA_ACCEPTS, req.SCHEMA_REJECTS, *_FILE_REQUIREMENTS),
        input_schema,
    )
    if tool.reply == "text":
        yield check(
            "output-schema", (req.OUTPUT_SCHEMA, req.SCHEMA_VALID, *_FILE_REQUIREMENTS), output_schema
        )
