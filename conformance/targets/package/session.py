"""An opened package: its files, and its component if that can be run."""

from collections.abc import Iterable
from contextlib import closing, suppress
from functools import cached_property

from conformance.contract.requirements import package as req
from conformance.core.cases import Case
from conformance.core.errors import ImplementationFault, NotApplicable, Obstructed
from conformance.core.findings import Finding
from conformance.core.guest import Guest, description_of
from conformance.core.jsonvalue import parse
from conformance.core.messages import Description, Outcome, Provider
from conformance.engine.session import GuestSession
from conformance.targets.package.contents import Digests, Flaw, Package
from conformance.targets.validator import Validator
from conformance.targets.wasm import WasmTarget
from conformance.targets.wasm.binary import UnusableComponent, read_component, why_ironclaw_refuses_abi


class _Component:
    """A package's component. It is compiled on first use, since the checks of the files do not need it."""

    def __init__(self, package: Package, sandbox: bool, timeout: float) -> None:
        self._package = package
        self._sandbox = sandbox
        self._timeout = timeout
        self._opened: Guest | None = None

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        return self.require().execute(params, context, provider)

    def describe(self) -> Description:
        return description_of(self.require())

    def close(self) -> None:
        if self._opened is not None:
            self._opened.close()

    def require(self) -> Guest:
        if self._guest is None:
            raise Obstructed("the package has no component that can be run")
        return self._guest

    def findings(self) -> list[Finding]:
        """Loads the component as IronClaw does before a first call, always with the sandbox's limits."""
        try:
            refusal = self._refusal()
        except UnusableComponent as error:
            if self._guest is None:
                detail = f"{error.path.relative_to(self._package.folder)}: {error.detail}".removesuffix(": ")
                return [Finding(req.COMPONENT, f"the module: {error.cause}", detail=detail)]
            refusal = Finding(
                req.LOADS, "the component uses a feature that IronClaw lacks", detail=error.detail
            )
        return [refusal] if refusal else []

    def _refusal(self) -> Finding | None:
        path = self._package.component()
        with closing(WasmTarget(path, True, self._timeout).open()) as sandboxed:
            if why := why_ironclaw_refuses_abi(read_component(path)):
                return Finding(req.LOADS, "the component has an ABI that IronClaw does not load", detail=why)
            try:
                schema = description_of(sandboxed.guest).schema
            except ImplementationFault as fault:
                cause = "the component does not start in IronClaw's sandbox"
                return Finding(req.LOADS, cause, detail=fault.detail or fault.cause, log=fault.log)
        if not isinstance(parse(schema), dict):
            return Finding(req.LOADS, "the component's schema() is no JSON object")
        return None

    @cached_property
    def _guest(self) -> Guest | None:
        with suppress(Flaw, NotApplicable, UnusableComponent):  # `findings` reports these.
            self._opened = WasmTarget(self._package.component(), self._sandbox, self._timeout).open().guest
        return self._opened


class PackageSession(GuestSession):
    def __init__(self, package: Package, digests: Digests | None, sandbox: bool, timeout: float) -> None:
        self.package = package
        self.digests = digests
        self.validator = Validator()
        self._component = _Component(package, sandbox, timeout)
        super().__init__(self._component)

    def component_findings(self) -> list[Finding]:
        return self._component.findings()

    def judge_all(self, cases: Iterable[Case]) -> list[Finding]:
        self._component.require()  # Failing here avoids building the cases.
        return super().judge_all(cases)

    def close(self) -> None:
        self.validator.close()
        super().close()
