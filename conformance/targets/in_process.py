"""Loads a Python guest by name, and calls it directly."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any, Final, NoReturn

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json
from conformance.core.messages import Description, Outcome, Provider
from conformance.targets import wire
from conformance.targets.connection_watch import watched
from conformance.targets.probes import operands
from conformance.targets.probes.recorder import RECORDER
from conformance.targets.socket_guard import GUARD

METHODS: Final = ("schema", "description", "execute")
LOG_TAIL_CHARACTERS: Final = 4096


def split_spec(spec: str) -> tuple[str, str]:
    """Splits MODULE:ATTR. The attribute is empty where the module itself is the guest."""
    module, colon, attribute = spec.partition(":")
    names = [*module.replace("-", "_").split("."), *(attribute.split(".") if colon else [])]
    if module.endswith(".py") or not all(name.isidentifier() for name in names):
        raise CannotRun(
            f"{spec!r} is not MODULE:ATTR. Name a module as `import` would, not by its file: "
            "my_package.github:guest"
        )
    return module, attribute


def load_guest(spec: str) -> Any:
    """Imports a guest. If that fails because it tried to connect, returns a guest that fails every call."""
    refusals_before = GUARD.refusals
    try:
        with GUARD.guarding(), RECORDER.loading(split_spec(spec)[0]):
            return _load(spec)
    except CannotRun as error:
        if GUARD.refusals > refusals_before:
            return _FailedToLoad(str(error))
        raise


class _FailedToLoad:
    """Stands in for a guest whose import used the network, so that the attempt becomes a finding."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _fail(self, *arguments: object) -> NoReturn:
        raise ImportError(self._reason)

    schema = description = execute = _fail


def _load(spec: str) -> Any:
    module, attribute = split_spec(spec)
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    found = _import(module)
    try:
        found = attrgetter(attribute)(found) if attribute else found
    except AttributeError:
        raise CannotRun(f"cannot load {spec}: the module {module} has no attribute {attribute!r}") from None
    if inspect.isclass(found) or (callable(found) and not hasattr(found, "execute")):
        try:
            found = found()
        except (Exception, SystemExit) as error:
            raise CannotRun(
                f"cannot load {spec}: called with no arguments, it raised\n{_trace(error)}"
            ) from None
    if missing := [name for name in METHODS if not callable(getattr(found, name, None))]:
        raise CannotRun(
            f"{spec} is not a guest: it lacks {', '.join(missing)}. A guest has schema(), description() "
            "and execute(params, context, http)."
        )
    return found


def _import(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise CannotRun(
                f"there is no module {module!r}. Install it beside ghconform, or run from the folder that "
                f"holds it (this is {Path.cwd()})."
            ) from None
        raise CannotRun(f"importing {module} failed:\n{_trace(error)}") from None


def _trace(error: BaseException) -> str:
    """Formats the traceback without the frames of the harness and of the import system."""
    report = traceback.TracebackException.from_exception(error)
    machinery = (__file__, str(Path(operands.__file__).parent), importlib.__file__, "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(machinery)]
    return _printable("".join(report.format())[-LOG_TAIL_CHARACTERS:].rstrip())


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


class _CallEnded(BaseException):
    """Unwinds the guest's stack. It is no `Exception`, so that a retry loop does not catch it."""


class InProcessGuest:
    """Calls a Python guest directly. It sets no time limit and cannot survive an interpreter crash."""

    def __init__(self, guest: Any) -> None:
        self._guest = guest
        self._running: object = None
        """It identifies the call that is under way."""
        self._stopped_by: BaseException | None = None

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        return watched(lambda: self._execute(params, context, provider), GUARD.take_attempt)

    def describe(self) -> Description:
        return watched(self._describe, GUARD.take_attempt)

    def close(self) -> None:
        """There is nothing to release."""

    def _execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        this_call = self._running = object()

        def http(request: Json) -> Json:
            if self._running is not this_call:
                self._stopped_by = ImplementationFault("makes a request after the end of its call")
            if self._stopped_by is None:
                try:
                    return wire.answer_as_dict(provider(wire.read_request(request)))
                except BaseException as error:
                    self._stopped_by = error
            raise _CallEnded

        try:
            return wire.read_outcome(self._call(self._guest.execute, params, context, http))
        finally:
            self._running = None

    def _describe(self) -> Description:
        schema, description = self._call(self._guest.schema), self._call(self._guest.description)
        return wire.read_description({"type": "describe", "schema": schema, "description": description})

    def _call(self, method: Callable[..., Json], *arguments: object) -> Json:
        RECORDER.is_in_guest = True
        try:
            with GUARD.guarding():
                result = method(*arguments)
        except KeyboardInterrupt:
            self._stopped_by = None
            raise
        except BaseException as error:
            trace = _trace(error)
            summary = _printable(traceback.format_exception_only(error)[-1].strip()[:300])
            self._stopped_by = self._stopped_by or ImplementationFault(
                f"raises {type(error).__name__}", summary, trace
            )
        finally:
            RECORDER.is_in_guest = False
        # The error that stopped the call counts even if the guest caught it and went on.
        stopped_by, self._stopped_by = self._stopped_by, None
        if stopped_by is not None:
            raise stopped_by
        return result
