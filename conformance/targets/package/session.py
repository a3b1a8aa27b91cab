"""An opened package: its files, and its component if that can be run."""

from collections.abc import Iterable
from contextlib import suppress

from conformance.contract.requirements import package as req
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.guest import Guest
from conformance.core.messages import Description, Outcome, Provider
from conformance.engine.session import Session
from conformance.targets.package.contents import Digests, Flaw, Package
from conformance.targets.validator import Validator
from conformance.targets.wasm import WasmTarget
from conformance.targets.wasm.binary import UnusableComponent

_NO_COMPONENT = "the package has no component that can be run"


class _NoGuest:
    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        raise NotApplicable(_NO_COMPONENT)

    def describe(self) -> Description:
        raise NotApplicable(_NO_COMPONENT)

    def close(self) -> None:
        pass


class PackageSession(Session):
    def __init__(self, package: Package, digests: Digests | None, sandbox: bool, timeout: float) -> None:
        self.package = package
        self.digests = digests
        self.validator = Validator()
        self._component_findings: list[Finding] = []
        super().__init__(self._open_component(sandbox, timeout))

    def component_findings(self) -> list[Finding]:
        self.package.component()  # it raises where the manifest names none, or names it badly
        return self._component_findings

    def judge_all(self, cases: Iterable[Case]) -> list[Finding]:
        if isinstance(self.guest, _NoGuest):  # spares building the cases
            raise NotApplicable(_NO_COMPONENT)
        return super().judge_all(cases)

    def close(self) -> None:
        self.validator.close()
        super().close()

    def _open_component(self, sandbox: bool, timeout: float) -> Guest:
        with suppress(Flaw, NotApplicable):  # `component_findings` meets these again
            try:
                return WasmTarget(self.package.component(), sandbox, timeout).open().guest
            except UnusableComponent as error:
                detail = f"{error.path.relative_to(self.package.folder)}: {error.detail}".removesuffix(": ")
                self._component_findings = [
                    Finding(req.COMPONENT, f"the module: {error.cause}", detail=detail)
                ]
        return _NoGuest()
